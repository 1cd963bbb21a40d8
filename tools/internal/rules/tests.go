package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"nightshift/tools/internal/testscan"
	"nightshift/tools/internal/verifier"
)

// Tests refuses work after which a test no longer runs, unless the task allows it.
func Tests(w *Work) (findings []Finding) {
	report := func(summary string, test testscan.Test, line int, problem string) {
		if !Covers(w.MayRemoveTests, test.Path) {
			findings = append(findings, Finding{summary, test.Path, line, problem, fmt.Sprintf(
				"Undo that and make the code pass; if a test is wrong, say so in your report. "+
					"Only a `May remove tests: %s` line in the task allows this", printable(test.Path))})
		}
	}
	old, now := w.scanTests()
	heirs := succession(old, now, func(test testscan.Test) bool { return testscan.Disabled(w.After, test) })
	collects := w.collection()
	inherited := make([]bool, len(now))
	for i, test := range old {
		what := fmt.Sprintf("the test %q", test.Name)
		if test.WholeFile {
			what = "this test file"
		}
		if heirs[i] < 0 {
			report("a test was removed", test, test.Line, what+w.fate(test, heirs[i]))
			continue
		}
		heir := now[heirs[i]]
		inherited[heirs[i]] = true
		if !collects(test, heir) {
			report("a test was removed", test, test.Line, fmt.Sprintf("%s moved to %s, where the runner does not collect it", what, printable(heir.Path)))
		} else if problem, line := weakened(test, heir); problem != "" && !Covers(w.MayRemoveTests, test.Path) {
			report("a test was switched off", heir, line, what+problem)
		}
	}
	for i, test := range now {
		// A new test may skip itself where it cannot run, but not everywhere.
		if _, certain := test.Skips(); !inherited[i] && (certain > 0 || test.Focused()) {
			problem, line := weakened(testscan.Test{Condition: test.Condition}, test)
			report("a test was switched off", test, line, fmt.Sprintf("the new test %q%s", test.Name, problem))
		}
	}
	for _, change := range w.Changes {
		if line := testscan.IdleMain(w.After, change.Path); line > 0 && testscan.IdleMain(w.Before, change.Path) == 0 {
			report("a test was switched off", testscan.Test{Path: change.Path}, line, "this TestMain never runs the package's tests")
		}
	}
	return findings
}

// scanTests gives the tests, before and after, of every file that the work may have affected.
func (w *Work) scanTests() (old, now []testscan.Test) {
	var paths []string
	for _, change := range w.Changes {
		paths = append(append(paths, change.Path), testscan.Detached(w.Before, w.After, change.Path)...)
	}
	slices.Sort(paths)
	for _, name := range slices.Compact(paths) {
		if w.Before.File(name).IsRegular() {
			old = append(old, testscan.Scan(w.Before, name)...)
		}
		if w.After.File(name).IsRegular() {
			now = append(now, testscan.Scan(w.After, name)...)
		}
	}
	return old, now
}

func (w *Work) fate(test testscan.Test, heir int) string {
	switch {
	case heir == commentedOut:
		return " was commented out"
	case !w.After.File(test.Path).Exists():
		return " was deleted with its file, or moved to where the runner does not collect it"
	}
	return " was removed, or is no longer collected"
}

// collection makes the judge of whether a runner that found a test still finds its heir.
func (w *Work) collection() func(test, heir testscan.Test) bool {
	after := sync.OnceValue(func() *verifier.Verifier { return verifier.Trace(w.After, w.Check, w.Setup) })
	return func(test, heir testscan.Test) bool {
		return test.Path == heir.Path ||
			(!wellNamed(w.verifier(), test) || wellNamed(after(), heir)) && (!w.verifier().Selects(test.Path) || after().Selects(heir.Path))
	}
}

// wellNamed reports whether a test's file has a name that the verifier's runner looks for.
func wellNamed(v *verifier.Verifier, test testscan.Test) bool {
	switch {
	case path.Ext(test.Path) == ".py" && v.Uses("unittest") && !v.Uses("pytest"):
		return strings.HasPrefix(path.Base(test.Path), "test")
	case test.Language == testscan.JavaScript && v.Uses("mocha", "node", "ava") && !v.Uses("jest", "vitest"),
		test.Language == testscan.Java && !v.Uses("maven"):
		return true
	}
	return test.Usual
}

// weakened says how a test's heir runs less than it did, and on which line.
func weakened(test, heir testscan.Test) (problem string, line int) {
	markLine := func(focus bool) int {
		line := heir.Line
		for _, mark := range heir.Marks {
			if mark.Focus == focus {
				line = mark.Line
			}
		}
		return line
	}
	skipsBefore, certainBefore := test.Skips()
	skips, certain := heir.Skips()
	switch {
	case heir.Focused() && !test.Focused():
		return " is focused, which keeps the other tests from running", markLine(true)
	case certainBefore == 0 && (skips > skipsBefore || certain > 0):
		return " is newly skipped", markLine(false)
	case heir.Condition != "" && heir.Condition != test.Condition:
		return fmt.Sprintf(" is now built only under the condition %q", heir.Condition), heir.Line
	case heir.Empty() && !test.Empty():
		return " was emptied, or its body commented out", heir.Line
	}
	return "", 0
}
