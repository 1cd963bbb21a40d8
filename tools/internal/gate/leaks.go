package gate

import (
	"fmt"
	"strings"
	"sync"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/rules"
	"nightshift/tools/internal/secrets"
)

const secretSummary = "a secret was committed"

// known is what some changed files held before. A secret that only moves among them is not new.
type known struct {
	repo  *gitobj.Repo
	blobs map[string]bool
	text  func() string
}

func knownIn(changes []gitobj.Change, parents ...gitobj.Tree) known {
	k := known{repo: parents[0].Repo, blobs: map[string]bool{}}
	for _, change := range changes {
		k.blobs[change.Old.ID] = true
	}
	k.text = sync.OnceValue(func() string {
		var all strings.Builder
		for _, parent := range parents {
			for _, change := range changes {
				all.WriteString(readable(parent.Text(change.Path)) + "\n")
			}
		}
		return all.String()
	})
	return k
}

// newSecrets reports the secrets that a change brings; where names the commit.
func (k known) newSecrets(change gitobj.Change, where string) (findings []rules.Finding) {
	if !change.New.Exists() || k.blobs[change.New.ID] {
		return nil
	}
	report := func(line int, kind string) {
		findings = append(findings, rules.Finding{
			Summary: secretSummary, Path: change.Path, Line: line, Problem: fmt.Sprintf("%s adds a secret (%s)", where, kind),
			Remedy: "Take it out and read it from the environment; in a test, use a plainly fake value or build one at run time",
		})
	}
	text := readable(k.repo.Text(change.New))
	if k.repo.Oversize(change.New) {
		return []rules.Finding{{
			Summary: "a file is too large", Path: change.Path,
			Problem: fmt.Sprintf("%s adds a file of over %d MiB, which GitHub refuses", where, gitobj.MaxBlob>>20),
			Remedy:  "Remove it, and list it in .gitignore if a build makes it",
		}}
	}
	if !change.Old.Exists() {
		for _, secret := range secrets.InPath(change.Path) {
			report(0, secret.Kind)
		}
	}
	for _, secret := range secrets.FindNew(change.Path, readable(k.repo.Text(change.Old)), text) {
		if len(findings) < maxListed && !strings.Contains(k.text(), text[secret.Start:secret.End]) {
			report(1+strings.Count(text[:secret.Start], "\n"), secret.Kind)
		}
	}
	return findings
}

// readable gives a binary or UTF-16 file's runs of text, as strings(1) would, and other files as they are.
func readable(content string) string {
	if !strings.Contains(content, "\x00") {
		return content
	}
	var out, run []byte
	for i := range len(content) + 1 {
		switch {
		case i < len(content) && (' ' <= content[i] && content[i] <= '~' || strings.IndexByte("\t\r\n", content[i]) >= 0):
			run = append(run, content[i])
		case i+2 < len(content) && i >= 2 && content[i] == 0 && (content[i-2] == 0 || content[i+2] == 0):
			// the other half of a UTF-16 character
		default:
			if len(run) >= 16 {
				out = append(append(out, run...), '\n')
			}
			run = run[:0]
		}
	}
	return string(out)
}
