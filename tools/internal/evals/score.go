package evals

import (
	"fmt"
	"slices"
	"time"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/trace"
)

// Score is the Graders' judgement of a Trial.
type Score struct {
	barstats.Marks
	Borderline bool    `json:"borderline"`
	Reason     string  `json:"reason"`
	Checks     []Check `json:"checks"`
}

// Check is one run of the code Grader.
type Check struct {
	Command []string `json:"command"`
	Status  int      `json:"status"`
}

// Recheck is a person's judgement, kept beside the Score.
type Recheck struct {
	barstats.Marks
	Reason string    `json:"reason"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
}

// Marks are those that count for a Trial that has a Score: its latest recheck's, or else the Score's.
func (t *Trial) Marks() barstats.Marks {
	if n := len(t.Rechecks); n > 0 {
		return t.Rechecks[n-1].Marks
	}
	return t.Score.Marks
}

// Ungraded lists the tasks whose Trials have all run, and wait for their Scores.
func (e *Experiment) Ungraded() []*Entry {
	return slices.DeleteFunc(slices.Clone(e.Entries), func(entry *Entry) bool { return entry.count(Ran) < len(entry.Trials) })
}

// BeginGrader gives the id of a fresh session for a task's model Grader. The id names no Arm.
func (e *Experiment) BeginGrader(key string) (session string, err error) {
	err = e.change(func() (string, error) {
		entry, err := e.Entry(key)
		if err != nil {
			return "", err
		}
		session = fmt.Sprintf("%s.grader-%d", key, len(entry.Graders)+1)
		entry.Graders = append(entry.Graders, Session{ID: session})
		return "", e.write(entry)
	})
	return session, err
}

// Grade records a task's Scores, by Trial id, and how the model Grader's session ended, if it had one.
// With no Scores it records only the session, and the task stays Ungraded. Whatever the model said,
// a Trial passes only if its session finished and each check exited 0.
func (e *Experiment) Grade(key string, grader *Session, scores map[string]Score) error {
	return e.change(func() (string, error) {
		entry, err := e.Entry(key)
		if err != nil {
			return "", err
		}
		if grader != nil {
			entry.Graders = append(slices.DeleteFunc(entry.Graders, func(s Session) bool { return s.ID == grader.ID }), *grader)
		}
		if len(scores) == 0 {
			return "no Score for " + key, e.write(entry)
		}
		for _, t := range entry.Trials {
			score, given := scores[t.ID]
			if !given || t.State() != Ran || len(scores) != len(entry.Trials) {
				return "", cli.Errorf(cli.Refused, "cannot score %s: each of its Trials must have run, and get one Score, once", key)
			}
			if slices.ContainsFunc(score.Checks, func(c Check) bool { return c.Status != 0 }) || t.Last().Outcome != trace.Finished {
				score.Passed = false
			}
			t.Score = &score
		}
		return "score " + key, e.write(entry)
	})
}
