// Package ci decides whether the checks on a commit are green.
package ci

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Check is a check run, a commit status or a workflow run.
type Check struct {
	ID, Run               int64 // the check run and its workflow run, where there are such
	Name, Workflow, Event string
	Result                string // GitHub's conclusion, state or status
	Started               time.Time
	URL, Summary          string
}

// Board is all that GitHub shows for one commit.
type Board struct {
	Checks, Runs []Check
	Usual        []string  // the checks of the last merged pull request
	Readied      time.Time // when the pull request last stopped being a draft
}

// Policy is what the repository asks of CI.
type Policy struct {
	Expected, Ignored []string
	Optional          bool    // EXPECTED_CHECKS=none
	Registering       bool    // checks may still appear
	Rerun             []Check // failures whose second attempt was asked for
}

// Colour is a verdict on a Board. The zero value cannot merge.
type Colour int

// The colours.
const (
	Pending Colour = iota
	Silent         // nothing is running, and nothing has passed
	Red
	Green
)

// Verdict is a Colour and its reasons.
type Verdict struct {
	Colour  Colour
	Waiting []string
	Failed  []Check
}

func (c Check) passed() bool {
	return slices.Contains([]string{"SUCCESS", "NEUTRAL", "SKIPPED"}, c.Result)
}

// failed lists its states, so that one which GitHub adds later counts as pending.
func (c Check) failed() bool {
	return slices.Contains([]string{"FAILURE", "ERROR", "CANCELLED", "TIMED_OUT", "ACTION_REQUIRED", "STARTUP_FAILURE", "STALE"}, c.Result)
}

// Judge applies the policy. Red waits for the rest to finish, because a cancelled run is often
// about to be replaced, and a run can only be repeated once it is complete.
func (p Policy) Judge(board Board) Verdict {
	var v Verdict
	checks := latest(board.Checks)
	succeeded := false
	for _, check := range checks {
		ignored := slices.Contains(p.Ignored, check.Name) && !slices.Contains(p.Expected, check.Name)
		skippedAsDraft := check.Result == "SKIPPED" && check.Started.Before(board.Readied)
		switch {
		case ignored:
		case p.Registering && (skippedAsDraft || slices.Contains(p.Rerun, check)):
			v.Waiting = append(v.Waiting, check.Name)
		case check.failed():
			v.Failed = append(v.Failed, check)
		case check.passed():
			succeeded = succeeded || check.Result == "SUCCESS"
		default:
			v.Waiting = append(v.Waiting, check.Name)
		}
	}
	for _, run := range latest(board.Runs) {
		// Its jobs speak for a failed run, so that they can be ignored by name. One that could not start has none.
		explained := slices.ContainsFunc(checks, func(c Check) bool { return c.Run == run.Run && c.failed() })
		switch {
		case run.passed(), run.failed() && explained:
		case !run.failed():
			v.Waiting = append(v.Waiting, run.Name)
		case p.Registering && slices.ContainsFunc(p.Rerun, func(c Check) bool { return c.Run == run.Run }):
			v.Waiting = append(v.Waiting, run.Name)
		case !slices.Contains(p.Ignored, run.Name):
			v.Failed = append(v.Failed, run)
		}
	}
	if len(v.Waiting) == 0 && len(v.Failed) > 0 {
		v.Colour = Red
		return v
	}
	awaited := p.Expected
	if p.Registering && !p.Optional {
		awaited = slices.Concat(awaited, slices.DeleteFunc(slices.Clone(board.Usual), func(name string) bool { return slices.Contains(p.Ignored, name) }))
	}
	for _, name := range awaited {
		if !slices.ContainsFunc(checks, func(c Check) bool { return c.Name == name }) {
			v.Waiting = append(v.Waiting, name+" (not started)")
		}
	}
	slices.Sort(v.Waiting)
	v.Waiting = slices.Compact(v.Waiting)
	switch {
	case len(v.Waiting) > 0:
	case succeeded || p.Optional:
		v.Colour = Green
	case p.Registering:
		v.Waiting = []string{"a first check"}
	default:
		v.Colour = Silent
	}
	return v
}

// latest drops the checks that a later run of the same workflow, or a later attempt, has replaced.
// Should two jobs of one attempt share a name, the run still shows the failure of either.
func latest(checks []Check) []Check {
	order := func(a, b Check) int {
		if a.Started.IsZero() != b.Started.IsZero() { // not started yet, so the newest of all
			return b.Started.Compare(a.Started)
		}
		return cmp.Or(cmp.Compare(a.Run, b.Run), a.Started.Compare(b.Started))
	}
	key := func(c Check) string { return strings.Join([]string{c.Name, c.Workflow, c.Event}, "\x00") }
	newest := map[string]Check{}
	for _, check := range checks {
		if seen, ok := newest[key(check)]; !ok || order(check, seen) > 0 {
			newest[key(check)] = check
		}
	}
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return order(c, newest[key(c)]) < 0 })
}
