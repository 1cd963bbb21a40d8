package evals

import (
	"errors"
	"fmt"
	"strings"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/cli"
)

// Listed is a suite as `nightshift evals --json` prints it.
type Listed struct {
	Suite
	Tasks          []ListedTask `json:"tasks"`
	Approved       int          `json:"approved"`
	Discriminating int          `json:"discriminating"` // among the approved
	Advisory       bool         `json:"advisory"`       // by the default minimum
}

// ListedTask is a task with the meaning of its reading.
type ListedTask struct {
	Task
	Reading        string `json:"reading"` // unmeasured, discriminating, too easy or too hard
	Discriminating bool   `json:"discriminating"`
}

// Listed adds that meaning.
func (t Task) Listed() ListedTask {
	return ListedTask{t, t.Difficulty.standing(), t.Difficulty.Discriminating()}
}

func (d *Difficulty) rate() float64 { return float64(d.Passes) / float64(d.Trials) }

func (d *Difficulty) standing() string {
	switch {
	case !d.Measured():
		return "unmeasured"
	case d.Discriminating():
		return "discriminating"
	case d.rate() > 0.5:
		return "too easy"
	}
	return "too hard"
}

// Catalogue lists the named suites, or all of them.
func (r *Repo) Catalogue(names ...string) ([]Listed, error) {
	suites, err := r.Suites(names...)
	all := []Listed{}
	for _, suite := range suites {
		listed := Listed{Suite: suite, Tasks: []ListedTask{}}
		for _, t := range suite.Tasks {
			listed.Tasks = append(listed.Tasks, t.Listed())
			if t.State == Approved {
				if listed.Approved++; t.Difficulty.Discriminating() {
					listed.Discriminating++
				}
			}
		}
		listed.Advisory = listed.Discriminating < barstats.Defaults.MinTasks
		all = append(all, listed)
	}
	return all, err
}

// Problem is one thing that Check found.
type Problem struct {
	Where  string `json:"where"`
	What   string `json:"what"`
	Remedy string `json:"remedy"`
}

// Check reads each task of the named suites, or of all, and gives every problem rather than the first.
func (r *Repo) Check(names ...string) (tasks int, problems []Problem, err error) {
	problems = []Problem{}
	note := func(where string, err error) {
		if bad, ok := errors.AsType[*cli.Error](err); ok {
			problems = append(problems, Problem{where, bad.Error(), bad.Remedy})
		} else if err != nil {
			problems = append(problems, Problem{Where: where, What: err.Error()})
		}
	}
	if len(names) == 0 {
		names, err = r.SuiteNames()
	}
	for _, suite := range names {
		_, err := r.suiteAlone(suite)
		if note(suite, err); !validName.MatchString(suite) {
			continue
		}
		all, err := folders(r.path("suites", suite, "tasks"))
		note(suite, err)
		for _, name := range all {
			tasks++
			task, err := r.Task(suite, name)
			if err == nil {
				err = task.complete()
			}
			note(fmt.Sprint(suite, ".", name), err)
		}
	}
	return tasks, problems, err
}

func (t Task) complete() error {
	if missing := t.Missing(); len(missing) > 0 {
		return cli.Errorf(cli.BadInput, "it lacks %s", strings.Join(missing, ", ")).Hint("supply that, or correct %s", t.file())
	}
	if t.Base == t.Change {
		return cli.Errorf(cli.BadInput, "its base and its change are the same").Hint("correct %s", t.file())
	}
	return nil
}
