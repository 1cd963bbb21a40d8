package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/lazy"
)

const (
	workflowFolder = ".github/workflows"
	sayInReport    = "If the task cannot be done without that change, say so in your report"
)

var localUse = lazy.Regexp(`\buses["']?\s*:\s*["']?\./([^\s"',}#]*)`)

// localActions gives the paths of the actions in this repository that its workflows use.
func localActions(tree gitobj.Tree) (actions []string) {
	for files := tree.List(workflowFolder); len(files) > 0; files = files[1:] {
		text := tree.Text(files[0])
		if !strings.Contains(text, "./") {
			continue
		}
		for _, m := range localUse.All(text) {
			folder := path.Clean(text[m[2]:m[3]])
			manifests := []string{path.Join(folder, "action.yml"), path.Join(folder, "action.yaml")}
			if slices.Contains(actions, manifests[0]) {
				continue
			}
			files, actions = append(files, manifests...), append(actions, manifests...)
			// An action at the root is the product itself.
			if folder != "." {
				actions = append(actions, tree.Links(folder)...)
			}
		}
	}
	return actions
}

// IsWorkflow reports whether a path holds code that GitHub runs, with secrets, once it is pushed.
func (w *Work) IsWorkflow(name string) bool {
	within := func(folder string) bool { return inside(folder, name) }
	return within(workflowFolder) || within(".github/actions") || slices.ContainsFunc(w.actions(), within)
}

// Workflows refuses a change to CI.
func Workflows(w *Work) (findings []Finding) {
	for _, change := range w.Changes {
		if w.IsWorkflow(change.Path) {
			findings = append(findings, w.WorkflowFinding(change))
		}
	}
	return findings
}

// WorkflowFinding reports one change to CI.
func (w *Work) WorkflowFinding(change gitobj.Change) Finding {
	return w.untouchable("a workflow was changed", "part of CI", change)
}

// ProtectedPaths refuses a change to the loop's own files, the plan and PROTECTED.
func ProtectedPaths(w *Work) (findings []Finding) {
	for _, change := range w.Changes {
		if what := w.protection(change.Path); what != "" && !w.IsWorkflow(change.Path) {
			findings = append(findings, w.untouchable("a protected file was changed", what, change))
		}
	}
	return findings
}

func (w *Work) protection(name string) string {
	switch {
	case inside("loop", name), inside(".claude", name):
		return "one of the loop's own files"
	case inside("quality/config", name):
		return "the quality gate's configuration"
	case w.Plan != "" && inside(path.Clean(w.Plan), name):
		return "the plan"
	case Covers(w.Protected, name):
		return "listed in PROTECTED"
	case slices.ContainsFunc(w.linked(), func(target string) bool { return inside(target, name) }):
		return "what a protected symlink leads to"
	}
	return ""
}

func (w *Work) linkTargets() (targets []string) {
	names := slices.Concat([]string{"loop", ".claude", "quality/config", path.Clean(w.Plan)}, w.Before.List("loop"), w.Before.List(".claude"))
	for _, name := range names {
		targets = append(targets, w.Before.Links(name)[1:]...)
	}
	return targets
}

func (w *Work) untouchable(summary, what string, change gitobj.Change) Finding {
	verb, line := w.describe(change)
	return Finding{
		summary, change.Path, line,
		fmt.Sprintf("this file was %s, but it is %s and only a person may change it", verb, what),
		w.undo(change) + ". " + sayInReport,
	}
}

// Locked says why no change at all to a path can pass, or "" if some can.
func (w *Work) Locked(name string) string {
	if w.IsWorkflow(name) {
		return "part of CI"
	}
	if what := w.protection(name); what != "" || Covers(w.MayChange, name) {
		return what
	}
	for _, part := range w.verifier().Parts(name) {
		if part.Piece == nil {
			return part.What
		}
	}
	return ""
}

// VerifierParts refuses a change to what the verifier runs, unless the task allows it.
func VerifierParts(w *Work) (findings []Finding) {
	const summary = "the verifier was changed"
	for _, change := range w.Changes {
		if Covers(w.MayChange, change.Path) || w.protection(change.Path) != "" || w.IsWorkflow(change.Path) {
			continue
		}
		lift := fmt.Sprintf(" and make the code pass as it is checked. Only a `May change: %s` line in the task allows this", printable(change.Path))
		report := func(line int, problem, remedy string) {
			if finding := (Finding{summary, change.Path, line, problem, remedy + lift}); !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
		for _, part := range w.verifier().Parts(change.Path) {
			if part.Piece == nil {
				verb, line := w.describe(change)
				report(line, fmt.Sprintf("this file was %s, but it is %s", verb, part.What), w.undo(change))
				continue
			}
			old, now := w.Before.Text(change.Path), w.After.Text(change.Path)
			if part.Piece(old) != part.Piece(now) || change.New.Mode == gitobj.Symlink {
				report(lineOf(now, part.Anchor), "this changes "+part.What, "Undo that part")
			}
		}
		if dropped := w.verifier().Dropped(change.Path, w.After); dropped != "" {
			report(0, fmt.Sprintf("this hides the tests of %q from the verifier", dropped), "Undo that part")
		}
	}
	return findings
}

// lineOf prefers a line that starts with anchor to one that only holds it.
func lineOf(text, anchor string) int {
	i := strings.Index("\n"+text, "\n"+anchor)
	if i < 0 {
		i = strings.Index(text, anchor)
	}
	if i < 0 || anchor == "" {
		return 0
	}
	return 1 + strings.Count(text[:i], "\n")
}
