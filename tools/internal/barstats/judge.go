package barstats

import (
	"fmt"
	"slices"

	"nightshift/tools/internal/cli"
)

// Suite is the Scores of one suite.
type Suite struct {
	Name         string `json:"name"`
	TrialsPerArm int    `json:"trials_per_arm"`
	Tasks        []Task `json:"tasks"`
}

// Task has all its Trials, or none while it waits for its Scores.
type Task struct {
	Name        string  `json:"name"`
	Measurement bool    `json:"measurement"` // it is counted, and decides nothing
	Dropped     bool    `json:"dropped"`
	Baseline    []Trial `json:"baseline"`
	Candidate   []Trial `json:"candidate"`
}

// Trial is one Score.
type Trial struct {
	ID string `json:"id"`
	Marks
}

// Report is the judgement of a whole Experiment.
type Report struct {
	Verdict Verdict       `json:"verdict"`
	Why     string        `json:"why"`
	Suites  []SuiteReport `json:"suites"`
	Flips   []Flip        `json:"flips"`
}

// SuiteReport is the judgement of one suite. Judged includes Dropped.
type SuiteReport struct {
	Name          string  `json:"name"`
	Verdict       Verdict `json:"verdict"`
	Advisory      bool    `json:"advisory"`
	Judged        int     `json:"judged"`
	Measurement   int     `json:"measurement"`
	Dropped       int     `json:"dropped"`
	Accuracy      Metric  `json:"accuracy"`
	WrongFindings Metric  `json:"wrong_findings"`

	passes int // of both Arms, on the tasks that count
}

// Flip is one mark of one Score that, reversed alone, changes the overall Verdict.
type Flip struct {
	Trial   string  `json:"trial"`
	Mark    string  `json:"mark"` // "passed" or "wrong_finding"
	To      bool    `json:"to"`
	Verdict Verdict `json:"verdict"`
}

// The two metrics, by index. Each has a seed of its own.
var metrics = [2]struct {
	mark string
	good bool // the value of the mark that counts for its Arm
	of   func(Marks) bool
}{
	{"passed", true, func(m Marks) bool { return m.Passed }},
	{"wrong_finding", false, func(m Marks) bool { return m.WrongFinding }},
}

func samplers(rules Rules) [2]*sampler {
	next := rules
	next.Seed++
	return [2]*sampler{newSampler(rules), newSampler(next)}
}

// Check refuses a suite whose Trials do not pair up.
func (s Suite) Check() error {
	if s.TrialsPerArm < 1 || s.TrialsPerArm > MaxTrialsPerArm {
		return cli.Errorf(cli.BadInput, "suite %.80q has %d Trials per Arm", s.Name, s.TrialsPerArm).Hint("give trials_per_arm from 1 to %d", MaxTrialsPerArm)
	}
	for _, t := range s.Tasks {
		if !t.Dropped && (len(t.Baseline) != s.TrialsPerArm || len(t.Candidate) != s.TrialsPerArm) {
			return cli.Errorf(cli.BadInput, "task %.80q has %d and %d Trials", t.Name, len(t.Baseline), len(t.Candidate)).
				Hint("give each Arm %d, or mark the task as dropped", s.TrialsPerArm)
		}
	}
	return nil
}

func (t Task) counted() bool { return !t.Measurement && !t.Dropped && len(t.Baseline) > 0 }

func (t Task) cell(metric int) int {
	good := func(trials []Trial) (n int) {
		for _, trial := range trials {
			if metrics[metric].of(trial.Marks) == metrics[metric].good {
				n++
			}
		}
		return n
	}
	return len(t.Baseline) + good(t.Candidate) - good(t.Baseline)
}

func (r *SuiteReport) metric(i int) *Metric { return [2]*Metric{&r.Accuracy, &r.WrongFindings}[i] }

func tooManyDropped(dropped, judged int) bool { return dropped > judged/10 }

func combine(verdicts ...Verdict) Verdict {
	switch {
	case slices.Contains(verdicts, Fail):
		return Fail
	case len(verdicts) == 0 || slices.Contains(verdicts, Inconclusive):
		return Inconclusive
	}
	return Pass
}

// settle never takes two Arms that failed everything for equals: a broken check or model name does that.
func (r *SuiteReport) settle() {
	r.Verdict = combine(r.Accuracy.Verdict, r.WrongFindings.Verdict)
	if tooManyDropped(r.Dropped, r.Judged) || r.Verdict == Pass && r.passes == 0 {
		r.Verdict = Inconclusive
	}
}

func overall(suites []SuiteReport) (verdict Verdict, why string) {
	var verdicts []Verdict
	judged, dropped := 0, 0
	deciding := slices.DeleteFunc(slices.Clone(suites), func(s SuiteReport) bool { return s.Advisory })
	for _, s := range deciding {
		verdicts, judged, dropped = append(verdicts, s.Verdict), judged+s.Judged, dropped+s.Dropped
	}
	switch verdict = combine(verdicts...); {
	case len(deciding) == 0:
		return Inconclusive, "every suite is advisory"
	case tooManyDropped(dropped, judged):
		return Inconclusive, fmt.Sprintf("%d of %d judged tasks dropped out, which is more than a tenth", dropped, judged)
	case verdict == Pass:
		return Pass, "each suite that decides has passed"
	}
	return verdict, deciding[slices.Index(verdicts, verdict)].why()
}

func (r SuiteReport) why() string {
	metric := "accuracy"
	if r.Accuracy.Verdict != r.Verdict {
		metric = "wrong findings"
	}
	switch {
	case r.Verdict == Fail:
		return fmt.Sprintf("%s is worse on %s", r.Name, metric)
	case r.Judged == 0:
		return r.Name + " has no judged task"
	case tooManyDropped(r.Dropped, r.Judged):
		return fmt.Sprintf("more than a tenth of the judged tasks of %s dropped out", r.Name)
	case r.passes == 0:
		return fmt.Sprintf("no judged Trial of %s passed in either Arm", r.Name)
	}
	return fmt.Sprintf("%s is not clear on %s", r.Name, metric)
}

// Judge gives the Verdict, and every Flip.
func Judge(rules Rules, suites []Suite) Report {
	report, by := Report{Suites: []SuiteReport{}, Flips: []Flip{}}, samplers(rules)
	for _, suite := range suites {
		report.Suites = append(report.Suites, judgeSuite(suite, by))
	}
	report.Verdict, report.Why = overall(report.Suites)
	for i, suite := range suites {
		if !report.Suites[i].Advisory {
			report.flip(i, suite, by)
		}
	}
	return report
}

func judgeSuite(suite Suite, by [2]*sampler) SuiteReport {
	r := SuiteReport{Name: suite.Name}
	for _, task := range suite.Tasks {
		if task.Measurement {
			r.Measurement++
		} else if r.Judged++; task.Dropped {
			r.Dropped++
		}
		for _, trial := range slices.Concat(task.Baseline, task.Candidate) {
			if task.counted() && trial.Passed {
				r.passes++
			}
		}
	}
	for m := range metrics {
		counts := make(Counts, 2*suite.TrialsPerArm+1)
		for _, task := range suite.Tasks {
			if task.counted() {
				counts[task.cell(m)]++
			}
		}
		*r.metric(m) = by[m].measure(counts)
	}
	r.Advisory = r.Judged < by[0].MinTasks
	r.settle()
	return r
}

// flip finds one suite's Flips. Any flip moves one task to the next cell, so there are few to work out.
func (r *Report) flip(index int, suite Suite, by [2]*sampler) {
	known := map[[4]int]Verdict{}
	after := func(m, from, to, passes int) Verdict {
		key := [4]int{m, from, to, passes}
		if known[key] == "" {
			suites := slices.Clone(r.Suites)
			suites[index].passes += passes
			metric := suites[index].metric(m)
			counts := slices.Clone(metric.Counts)
			counts[from]--
			counts[to]++
			metric.Verdict = by[m].verdict(counts)
			suites[index].settle()
			known[key], _ = overall(suites)
		}
		return known[key]
	}
	for _, task := range suite.Tasks {
		if !task.counted() {
			continue
		}
		for m, metric := range metrics {
			cell := task.cell(m)
			for i, trial := range slices.Concat(task.Baseline, task.Candidate) {
				to, step := !metric.of(trial.Marks), -1
				if isCandidate := i >= len(task.Baseline); isCandidate == (to == metric.good) {
					step = 1
				}
				passes := 0
				if metric.good { // the mark is "passed"
					passes = map[bool]int{true: 1, false: -1}[to]
				}
				if verdict := after(m, cell, cell+step, passes); verdict != r.Verdict {
					r.Flips = append(r.Flips, Flip{trial.ID, metric.mark, to, verdict})
				}
			}
		}
	}
}
