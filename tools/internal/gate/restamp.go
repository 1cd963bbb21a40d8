package gate

import (
	"slices"
	"strings"

	"nightshift/tools/internal/defuse"
	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/lazy"
)

// A session's commit is marked twice, because a rebase keeps only the message, and an amend with a
// new message only the header. A mark can deny an exemption but never give one, so forging it is no use.
const (
	markTrailer = "Written-by: " + Committer
	markHeader  = "written-by " + Committer
)

var (
	hasMarkTrailer = lazy.Regexp(`(?m)^[ \t]*` + markTrailer + `[ \t\r]*$`)
	endsInTrailers = lazy.Regexp(`\n(?:\n[\w-]+: .*(?:\n[ \t].*)*)+$`)
)

func marked(commit gitobj.Commit) bool {
	return slices.Contains(commit.Headers, markHeader) || hasMarkTrailer.Matches(commit.Message)
}

// withMark joins the trailers that are there, since git and GitHub read only the last paragraph.
func withMark(message string) string {
	if hasMarkTrailer.Matches(message) {
		return message
	}
	if message = strings.TrimRight(message, " \t\r\n"); !endsInTrailers.Matches(message) {
		message += "\n"
	}
	return message + "\n" + markTrailer + "\n"
}

// isCleanMerge reports whether git alone would make this merge. It then holds no session's work, and
// needs no mark: the loop knows its own merges by their ids.
func isCleanMerge(repo *gitobj.Repo, commit gitobj.Commit) bool {
	if len(commit.Parents) != 2 {
		return false
	}
	tree, err := repo.Git("", "merge-tree", "--write-tree", commit.Parents[0], commit.Parents[1])
	return err == nil && strings.TrimSpace(tree) == commit.Tree
}

// Restamp gives a head with the same trees, authors and merges, whose commits outside the kept
// revisions are the loop's own: under its name, marked, unsigned, and with inert messages. It moves
// no ref.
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
		if marked(commit) || !isCleanMerge(repo, commit) {
			headers, message = append(headers, markHeader), withMark(message)
		}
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
		case "tree", "author", "encoding":
			stamped = append(stamped, header)
		case "parent":
			stamped = append(stamped, "parent "+current(value))
		case "committer":
			_, rest, _ := strings.Cut(value, "<")
			stamped = append(stamped, "committer "+Committer+" <"+rest)
		}
	}
	return stamped
}
