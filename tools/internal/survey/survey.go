// Package survey reads the reports of the Architect and Security Passes, and keeps on GitHub what they found.
package survey

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/clone"
	"nightshift/tools/internal/compose"
	"nightshift/tools/internal/github"
	"nightshift/tools/internal/job"
	"nightshift/tools/internal/markdown"
	"nightshift/tools/internal/textfile"
)

const (
	reportLimit = 1 << 20
	titleRunes  = 120
)

// Survey is a repository, as the two Passes see it.
type Survey struct {
	GitHub *github.Client
	Clone  *clone.Clone
}

// block is a fenced code block outside any list or quote, and the heading that it stands under.
type block struct{ heading, language, text string }

func blocks(text string) (found []block) {
	source := []byte(text)
	root, _ := markdown.Blocks(source)
	if root == nil {
		return nil
	}
	heading := ""
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			heading = string(node.Lines().Value(source))
		case *ast.FencedCodeBlock:
			found = append(found, block{heading, string(node.Language(source)), string(node.Lines().Value(source))})
		}
	}
	return found
}

// decode reads the last JSON block of a report, or a report that is nothing but JSON.
func decode(report string, into any) error {
	text := report
	for _, b := range blocks(report) {
		if strings.EqualFold(b.language, "json") || b.language == "" && strings.HasPrefix(b.text, "{") {
			text = b.text
		}
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return fmt.Errorf("it has no JSON block")
	}
	return json.Unmarshal([]byte(text), into)
}

func reportPath(j job.Dir) string { return j.Path(j.Fact("session") + ".md") }

// readReport decodes the report of the job's last session.
func readReport(j job.Dir, into any) error {
	if outcome := j.Fact("outcome"); outcome != "finished" {
		return unusable(j, "its session ended early (%s)", outcome)
	}
	text, err := textfile.Read(reportPath(j), reportLimit)
	if err == nil {
		err = decode(text, into)
	}
	if err != nil {
		return unusable(j, "%v", err)
	}
	return nil
}

func unusable(j job.Dir, format string, args ...any) error {
	return cli.Errorf(cli.Refused, "the report cannot be used: "+format, args...).Hint("it is in %s", reportPath(j))
}

// Place is a line of the repository, and what it shows.
type Place struct {
	File string
	Line int
	Note string
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// check refuses a place that the surveyed commit does not have.
func (s Survey) check(ctx context.Context, j job.Dir, p Place) error {
	if p.File == "" || strings.ContainsFunc(p.File, unicode.IsControl) || strings.HasPrefix(p.File, "./") || strings.HasPrefix(p.File, "../") {
		return unusable(j, "%q is not a path from the root of the repository", p.File)
	}
	text, found, err := s.Clone.File(ctx, j.Fact("base"), p.File)
	if err == nil && (!found || p.Line < 1 || p.Line > strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1) {
		return unusable(j, "it cites %s, and there is no such line", p)
	}
	return err
}

func oneLine(text string) string { return strings.Join(strings.Fields(compose.Public(text)), " ") }

func title(text string) string {
	runes := []rune(oneLine(text))
	return string(runes[:min(len(runes), titleRunes)])
}

// sameWords compares two titles, letter case and punctuation apart.
func sameWords(a, b string) bool {
	letters := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return strings.Map(letters, a) == strings.Map(letters, b)
}

// ours drops the issues of people who cannot write: an issue form can give anyone's issue our labels.
func (s Survey) ours(ctx context.Context, all []github.Issue, err error) (kept []github.Issue, _ error) {
	for i := 0; err == nil && i < len(all); i++ {
		var writes bool
		if writes, err = s.GitHub.CanWrite(ctx, all[i].Author.Login); writes {
			kept = append(kept, all[i])
		}
	}
	return kept, err
}

func (s Survey) labelled(ctx context.Context, states []string, labels ...string) ([]github.Issue, error) {
	all, err := s.GitHub.IssuesLabelled(ctx, states, labels...)
	return s.ours(ctx, all, err)
}

var anyState = []string{"OPEN", "CLOSED"}

func declined(issue github.Issue) bool {
	return issue.Has("wontfix") || issue.State == "CLOSED" && (issue.StateReason == "NOT_PLANNED" || issue.StateReason == "DUPLICATE")
}

// writeKnown writes a brief that lists what a session must not report again.
func writeKnown(j job.Dir, lines []string) error {
	text := "# Already filed\n\nNothing yet.\n"
	if len(lines) > 0 {
		text = "# Already filed\n\n" + compose.Fence(strings.Join(lines, "\n")) + "\n"
	}
	return os.WriteFile(j.Path("brief.md"), []byte(text), 0o600)
}
