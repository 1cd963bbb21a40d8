package evals

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/cli"
)

// The Arms.
const (
	Baseline  = "baseline"
	Candidate = "candidate"
)

// Setup is what runs a session. Empty means the Harness's own default.
type Setup struct {
	Harness string `json:"harness"`
	Model   string `json:"model"`
	Effort  string `json:"effort"`
	Command string `json:"command,omitempty"` // AGENT_CMD, which is the Model of the command Harness
}

func (s Setup) String() string {
	return strings.Join(strings.Fields(strings.Join([]string{s.Harness, s.Model, s.Effort, s.Command}, " ")), " ")
}

// Arm is a commit, of the toolkit or of a user's repository, and a Setup.
type Arm struct {
	Commit string `json:"commit"`
	Setup
	Name    string `json:"name"`    // what the person called the commit; no part of the id
	Subject string `json:"subject"` // the first line of its message; no part of the id
}

// Spec is what a person asks for. The same commits, Setups, suites and Label name the same Experiment.
type Spec struct {
	Baseline, Candidate Arm
	Suites              []string
	Label               string // tells a second Experiment from a first that is otherwise the same
	TrialsPerArm        int    // if not 0, in place of each suite's own, and part of the id
	Repository          string // the checkout that has the commits
	Release             bool

	// A rule that is nil is the saved Experiment's, or else the default.
	PassLevel, FailLevel *float64
	MinTasks             *int
	// Terms are whatever else must not change after the first Trial, such as the Grader's Model or the
	// timeout. Keys are shown to people. One that is left out keeps its saved value.
	Terms map[string]string
}

// RuleFlags adds the flags that set the Bar.
func (s *Spec) RuleFlags(flags *cli.Flags) {
	barstats.LevelFlags(flags, func(level float64) { s.PassLevel = &level }, func(level float64) { s.FailLevel = &level })
	flags.IntVar(&s.TrialsPerArm, "trials", 0, "run `N` Trials per Arm, whatever each suite says; a reading of Difficulty needs 3")
	flags.Func("min-discriminating-tasks", "a suite with fewer than `N` only advises (default 20)", func(text string) error {
		n, err := strconv.Atoi(text)
		s.MinTasks = &n
		return err
	})
}

// ID names the Experiment.
func (s Spec) ID() string {
	suites := slices.Compact(slices.Sorted(slices.Values(s.Suites)))
	text, _ := json.Marshal([]any{s.Baseline.Commit, s.Baseline.Setup, s.Candidate.Commit, s.Candidate.Setup, suites, s.Label, s.TrialsPerArm})
	return fmt.Sprintf("%.6x", sha256.Sum256(text))
}

// Bar is all that decides the Verdict, fixed before the first Trial.
type Bar struct {
	barstats.Rules
	Terms  map[string]string `json:"terms"`
	Suites []BarSuite        `json:"suites"`
}

// BarSuite is a suite's approved tasks as they stood then.
type BarSuite struct {
	Name         string    `json:"name"`
	TrialsPerArm int       `json:"trials_per_arm"`
	Tasks        []BarTask `json:"tasks"`
}

// BarTask is one of them. A task that is not Judged runs as measurement.
type BarTask struct {
	Name       string      `json:"name"`
	Judged     bool        `json:"judged"`
	Difficulty *Difficulty `json:"difficulty"`
	Digest     string      `json:"digest"`
}

func (s BarSuite) judged() (names []string) {
	for _, t := range s.Tasks {
		if t.Judged {
			names = append(names, t.Name)
		}
	}
	return names
}

// barFor makes the Bar that would be fixed now. Rules that the Spec leaves out come from earlier.
func (r *Repo) barFor(spec Spec, earlier Bar) (Bar, error) {
	bar := Bar{Rules: earlier.Rules, Terms: map[string]string{}}
	bar.PassLevel, bar.FailLevel = *cmp.Or(spec.PassLevel, &bar.PassLevel), *cmp.Or(spec.FailLevel, &bar.FailLevel)
	bar.MinTasks = *cmp.Or(spec.MinTasks, &bar.MinTasks)
	maps.Copy(bar.Terms, earlier.Terms)
	maps.Copy(bar.Terms, spec.Terms)
	suites, err := r.Suites(spec.Suites...)
	for _, suite := range suites {
		fixed := BarSuite{suite.Name, cmp.Or(spec.TrialsPerArm, suite.TrialsPerArm), []BarTask{}}
		for _, t := range suite.Tasks {
			if t.State == Approved {
				fixed.Tasks = append(fixed.Tasks, BarTask{t.Name, t.Difficulty.Discriminating(), t.Difficulty, t.digest()})
			}
		}
		bar.Suites = append(bar.Suites, fixed)
	}
	return bar, cmp.Or(err, bar.Check())
}

// changes lists why an Experiment under b cannot go on under now. A task approved since is no change
// unless it would be judged: it waits for the next Experiment.
func (b Bar) changes(now Bar) (changes []string) {
	note := func(what string, was, is any) {
		if was != is {
			changes = append(changes, fmt.Sprintf("%s was %v and is now %v", what, was, is))
		}
	}
	note("the pass level", barstats.Percent(b.PassLevel), barstats.Percent(now.PassLevel))
	note("the fail level", barstats.Percent(b.FailLevel), barstats.Percent(now.FailLevel))
	note("the minimum of discriminating tasks", b.MinTasks, now.MinTasks)
	for _, term := range slices.Sorted(maps.Keys(b.Terms)) {
		note(term, strconv.Quote(b.Terms[term]), strconv.Quote(now.Terms[term]))
	}
	for i, was := range b.Suites {
		is := now.Suites[i]
		note("trials_per_arm of "+was.Name, was.TrialsPerArm, is.TrialsPerArm)
		for _, name := range is.judged() {
			if !slices.Contains(was.judged(), name) {
				changes = append(changes, was.Name+"."+name+" has joined the discriminating tasks")
			}
		}
		for _, old := range was.Tasks {
			if how := old.change(is.Tasks); how != "" {
				changes = append(changes, was.Name+"."+old.Name+" "+how)
			}
		}
	}
	return changes
}

func (t BarTask) change(now []BarTask) string {
	i := slices.IndexFunc(now, func(other BarTask) bool { return other.Name == t.Name })
	switch {
	case i < 0:
		return "is no longer approved"
	case t.Judged && !now[i].Judged:
		return "has left the discriminating tasks"
	case t.Judged && !reflect.DeepEqual(t.Difficulty, now[i].Difficulty):
		return "has another Difficulty"
	case t.Digest != now[i].Digest:
		return "has been edited"
	}
	return ""
}
