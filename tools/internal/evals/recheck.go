package evals

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/git"
	"nightshift/tools/internal/plain"
)

const maxReason = 4000

// Pending is a Score that the Verdict waits on: the Grader found it borderline, or it is decisive.
type Pending struct {
	Trial   string          `json:"trial"`
	Session string          `json:"session"`
	Score   Score           `json:"score"`
	Flips   []barstats.Flip `json:"flips"`
	Command string          `json:"command"` // to copy; as written, it agrees with the Grader
}

// pending is empty until every Score is in, since no flip is decisive before that.
func (e *Experiment) pending(report barstats.Report) []Pending {
	pending := []Pending{}
	if !e.Finished() {
		return pending
	}
	flips := map[string][]barstats.Flip{}
	for _, flip := range report.Flips {
		flips[flip.Trial] = append(flips[flip.Trial], flip)
	}
	for _, suite := range report.Suites {
		for _, entry := range e.entriesOf(suite.Name) {
			if suite.Advisory || !entry.Judged || !entry.Graded() {
				continue
			}
			for _, t := range entry.Trials {
				if len(t.Rechecks) == 0 && (t.Score.Borderline || flips[t.ID] != nil) {
					command := fmt.Sprintf("nightshift recheck %s %s %s --reason '…'", e.ID, t.ID, passOrFail(t.Score.Passed))
					pending = append(pending, Pending{t.ID, t.Last().Session, *t.Score, append([]barstats.Flip{}, flips[t.ID]...), command})
				}
			}
		}
	}
	return pending
}

func passOrFail(passed bool) string {
	if passed {
		return string(barstats.Pass)
	}
	return string(barstats.Fail)
}

func (e *Experiment) fingerprint(pending []Pending) string {
	if len(pending) == 0 {
		return ""
	}
	text, _ := json.Marshal([]any{e.ID, pending})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Decision is what a person says of a Score.
type Decision struct {
	Passed       bool
	WrongFinding *bool // nil leaves that mark as it stands
	Reason       string
}

// Recheck records a Decision on one Trial, pending or not.
func (e *Experiment) Recheck(trial string, d Decision) error {
	_, err := e.recheck(d, func() ([]string, error) { return []string{trial}, nil })
	return err
}

// RecheckBatch records one Decision on every pending Score, if the list is still the one with that fingerprint.
func (e *Experiment) RecheckBatch(fingerprint string, d Decision) (trials []string, err error) {
	return e.recheck(d, func() (trials []string, err error) {
		pending := e.pending(e.judge())
		if len(pending) == 0 || !strings.EqualFold(fingerprint, e.fingerprint(pending)) {
			return nil, cli.Errorf(cli.Refused, "that is not the fingerprint of the rechecks that are pending now, so nothing was recorded").
				Hint("`nightshift recheck %s --pending` shows the list as it is", e.ID)
		}
		for _, p := range pending {
			trials = append(trials, p.Trial)
		}
		return trials, nil
	})
}

func (e *Experiment) recheck(d Decision, choose func() ([]string, error)) (trials []string, err error) {
	// The ellipsis is what a copied command has in place of a reason.
	if d.Reason = strings.TrimSpace(plain.Text(d.Reason)); d.Reason == "" || d.Reason == "…" || len(d.Reason) > maxReason {
		return nil, cli.Errorf(cli.BadInput, "a recheck needs a reason, of at most %d bytes", maxReason).Hint("add --reason 'what you saw'")
	}
	by, _ := git.Repo{Dir: e.repo.Dir}.Run(context.Background(), "config", "user.name")
	err = e.change(func() (string, error) {
		if trials, err = choose(); err != nil {
			return "", err
		}
		var changed []*Entry
		for _, id := range trials {
			t, err := e.Trial(id)
			if err != nil {
				return "", err
			}
			if t.Score == nil {
				return "", cli.Errorf(cli.Refused, "%s has no Score to recheck: it is %s", id, t.State()).Hint("`nightshift recheck %s --pending` lists those that wait", e.ID)
			}
			marks := barstats.Marks{Passed: d.Passed, WrongFinding: *cmp.Or(d.WrongFinding, new(t.Marks().WrongFinding))}
			t.Rechecks = append(t.Rechecks, Recheck{marks, d.Reason, cmp.Or(plain.Line(by), os.Getenv("USER")), now()})
			changed = append(changed, t.Entry)
		}
		for _, entry := range slices.Compact(changed) {
			if err := e.write(entry); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("recheck %d Score(s) as %s", len(trials), passOrFail(d.Passed)), nil
	})
	if err != nil {
		return nil, err
	}
	return trials, e.Tidy()
}

// settled reports whether grading and rechecks are over.
func (e *Experiment) settled() bool { return e.Finished() && len(e.pending(e.judge())) == 0 }
