package gate

import (
	"slices"
	"strings"

	"nightshift/tools/internal/defuse"
	"nightshift/tools/internal/gitobj"
)

// ours reports whether the loop or a session wrote a commit. A person's rebase or amend changes the
// committer but keeps the author. The name can only deny an exemption, so forging it is no use.
func ours(commit gitobj.Commit) bool {
	return commit.Committer == Committer || slices.ContainsFunc(commit.Headers, func(h string) bool { return strings.HasPrefix(h, "author "+Committer+" <") })
}

// Restamp gives a head with the same trees and merges, whose commits outside the kept revisions are
// the loop's own: under its name, unsigned, and with inert messages. It moves no ref.
func Restamp(dir, head string, keep []string) (string, error) {
	repo := gitobj.Open(dir)
	renamed := map[string]string{}
	current := func(id string) string {
		if to, ok := renamed[id]; ok {
			return to
		}
		return id
	}
	head = repo.Commit(head).ID
	for _, commit := range repo.Range(head, keep...) {
		headers, message := stamp(commit.Headers, current), defuse.Message(commit.Message)
		if slices.Equal(headers, commit.Headers) && message == commit.Message {
			continue
		}
		id, err := repo.Git(strings.Join(headers, "\n")+"\n\n"+message, "hash-object", "-t", "commit", "-w", "--stdin")
		repo.Fail(err)
		renamed[commit.ID] = strings.TrimSpace(id)
	}
	return current(head), repo.Close()
}

func stamp(headers []string, current func(id string) string) (stamped []string) {
	for _, header := range headers {
		switch key, value, _ := strings.Cut(header, " "); key {
		case "tree", "encoding":
			stamped = append(stamped, header)
		case "parent":
			stamped = append(stamped, "parent "+current(value))
		case "author", "committer":
			_, rest, _ := strings.Cut(value, "<")
			stamped = append(stamped, key+" "+Committer+" <"+rest)
		}
	}
	return stamped
}
