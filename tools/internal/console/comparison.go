package console

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/evals"
)

// A scale runs from minus its value to its value. All intervals of a page share one, so the eye can compare them.
type scale float64

func scaleOf(view evals.View) scale {
	most := max(0.2, -2*view.Bar.Margin)
	for _, suite := range view.Suites {
		for _, m := range []barstats.Metric{suite.Accuracy, suite.WrongFindings} {
			if m.Counts.Tasks() > 0 {
				most = max(most, -m.Fail[0], m.Fail[1], math.Abs(m.Mean))
			}
		}
	}
	return scale(min(1, math.Ceil(10*most)/10))
}

// At is how far along the scale a difference lies, from 0 to 1.
func (s scale) At(difference float64) float64 { return 0.5 + difference/float64(2*s) }

// Width is the share of the scale that an interval covers.
func (s scale) Width(i barstats.Interval) float64 { return s.At(i[1]) - s.At(i[0]) }

type namedMetric struct {
	Name string
	barstats.Metric
}

// Metrics are those of a suite that has a judged task with its Scores.
func (*experiment) Metrics(suite evals.SuiteView) []namedMetric {
	if suite.Accuracy.Counts.Tasks() == 0 {
		return nil
	}
	return []namedMetric{{"Accuracy", suite.Accuracy}, {"Wrong findings", suite.WrongFindings}}
}

// A comparisonRow has a cell for the Baseline, the Candidate and the Graders.
type comparisonRow struct {
	Name  string
	Cells [3]string
}

// Comparison puts the Arms side by side.
func (e *experiment) Comparison() (rows []comparisonRow) {
	arms := func(name string, of func(evals.ArmView) any) {
		rows = append(rows, comparisonRow{name, [3]string{fmt.Sprint(of(e.Baseline)), fmt.Sprint(of(e.Candidate))}})
	}
	totals := func(name string, of func(evals.Totals) string) {
		rows = append(rows, comparisonRow{name, [3]string{of(e.Baseline.Totals), of(e.Candidate.Totals), of(e.Graders)}})
	}
	arms("Commit", func(a evals.ArmView) any { return fmt.Sprintf("%.7s %s", a.Commit, a.Subject) })
	arms("Setup", func(a evals.ArmView) any { return a.Setup })
	arms("Passed", func(a evals.ArmView) any { return fmt.Sprintf("%d of %d", a.Passed, a.Scored) })
	arms("Wrong findings", func(a evals.ArmView) any { return a.WrongFindings })
	arms("Borderline", func(a evals.ArmView) any { return a.Borderline })
	totals("Sessions", func(t evals.Totals) string { return fmt.Sprint(t.Sessions) })
	totals("Minutes", func(t evals.Totals) string { return fmt.Sprintf("%.1f", t.Minutes) })
	totals("Reported cost", evals.Totals.Cost)
	models := maps.Clone(e.Baseline.Models)
	maps.Copy(models, e.Candidate.Models)
	maps.Copy(models, e.Graders.Models)
	for _, model := range slices.Sorted(maps.Keys(models)) {
		totals("Tokens in, "+model, func(t evals.Totals) string { return reported(t.Models[model].Input) })
		totals("Tokens out, "+model, func(t evals.Totals) string { return reported(t.Models[model].Output) })
	}
	totals("Void", func(t evals.Totals) string { return tally(t.Voids) })
	totals("Memory cap by", func(t evals.Totals) string { return tally(t.MemoryCaps) })
	return rows
}

func reported(n *int64) string {
	if n == nil {
		return "-"
	}
	return fmt.Sprint(*n)
}

func tally(counts map[string]int) string {
	if len(counts) == 0 {
		return "-"
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

// A cell is a Trial in the grid.
type cell struct {
	evals.TrialView
	Chosen bool
	Notes  []string // what else there is to say of its Score
}

// Cells are one Arm's Trials of a task.
func (e *experiment) Cells(trials []evals.TrialView) (cells []cell) {
	for _, t := range trials {
		c := cell{TrialView: t, Chosen: t.ID == e.Chosen}
		note := func(text string, holds bool) {
			if holds {
				c.Notes = append(c.Notes, text)
			}
		}
		note("wrong finding", t.Marks != nil && t.Marks.WrongFinding)
		note("borderline", t.Score != nil && t.Score.Borderline)
		note("rechecked", len(t.Rechecks) > 0)
		cells = append(cells, c)
	}
	return cells
}

// Recheck is a command to copy. `recheck` refuses it until a reason has replaced the ellipsis.
func (e *experiment) Recheck(args ...string) string {
	return typed(append([]string{"recheck", e.ID}, args...)...) + " --reason '…'"
}

// standing is an Experiment's Verdict once it has one, and until then its state.
func standing(s evals.Summary) string {
	if s.State == evals.Done {
		return s.Verdict
	}
	return strings.ReplaceAll(s.State, "_", " ")
}
