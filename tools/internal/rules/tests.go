package rules

import (
	"fmt"
	"path"
	"slices"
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
		if kept := collects(test, heir); !kept && test.Path == heir.Path {
			report("a test was removed", test, heir.Line, what+" is no longer collected by the runner")
		} else if !kept {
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
	for _, stop := range w.newStops() {
		report("a test was switched off", testscan.Test{Path: stop.Path}, stop.Line, stop.Problem)
	}
	return findings
}

// newStops gives the code that ends a run early, unless it has only moved.
func (w *Work) newStops() (stops []testscan.Stop) {
	for _, change := range w.Changes {
		for _, stop := range testscan.Stops(w.After, change.Path) {
			// A new file may skip itself where it cannot run.
			if !stop.Conditional || change.Old.Exists() {
				stops = append(stops, stop)
			}
		}
	}
	for i := 0; i < len(w.Changes) && len(stops) > 0; i++ {
		for _, old := range testscan.Stops(w.Before, w.Changes[i].Path) {
			if j := slices.IndexFunc(stops, func(s testscan.Stop) bool { return s.Code == old.Code }); j >= 0 {
				stops = slices.Delete(stops, j, j+1)
			}
		}
	}
	return stops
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
	files := map[[2]string]bool{}
	return func(test, heir testscan.Test) bool {
		if heir.Plain && !test.Plain && after().Uses("unittest") && !after().Uses("pytest") {
			return false
		}
		// Only Python's runner can lose a file that stays where it is, by a folder ceasing to be a package.
		if test.Path == heir.Path && path.Ext(test.Path) != ".py" {
			return true
		}
		move := [2]string{test.Path, heir.Path}
		if _, known := files[move]; !known {
			files[move] = w.verifier().StillCollects(test.Path, after(), heir.Path)
		}
		return files[move]
	}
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
