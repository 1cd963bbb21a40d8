// Command verdict times a Verdict over 200 tasks, with every flip, and the simulation of power.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/evals/evalstest"
	"nightshift/tools/internal/trace"
)

const (
	tasks, trialsPerArm = 200, 3
	goal                = 200 * time.Millisecond
)

func main() { cli.Main(run) }

func run([]string) error {
	dir, err := os.MkdirTemp("", "nightshift-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	suite, scores := onTheEdge(), filepath.Join(dir, "scores.json")
	id, err := save(dir, suite)
	if err := errors.Join(err, writeJSON(scores, []barstats.Suite{suite})); err != nil {
		return err
	}
	// A process whose output lacks the proof has not done the job.
	process := func(proof, program string, args ...string) func() error {
		return func() error {
			cmd := exec.Command(program, args...)
			cmd.Env = append(os.Environ(), "NIGHTSHIFT_EVALS_REPOSITORY="+filepath.Join(dir, "evals"))
			if out, err := cmd.Output(); err != nil || !bytes.Contains(out, []byte(proof)) {
				return errors.Join(fmt.Errorf("%v did not print %s", cmd, proof), err)
			}
			return nil
		}
	}
	jobs := []string{"one metric, no flips: `bar-stats --counts`", "the Verdict and every flip: `bar-stats --scores`", "the same from a saved Experiment: `experiments ID --json`", "power, from 2,000 simulated Experiments"}
	times, err := bench.Medians(9,
		process(`"verdict"`, "bin/bar-stats", "--counts", "2,9,40,100,38,9,2", "--json"),
		process(`"mark"`, "bin/bar-stats", "--scores", scores, "--json"),
		process(`"mark"`, "bin/nightshift", "experiments", id, "--json"),
		process(`"same"`, "bin/bar-stats", "--power", "--sizes", fmt.Sprint(tasks), "--json"))
	if err != nil {
		return err
	}
	bench.Header(fmt.Sprintf("%d tasks, %d Trials per Arm", tasks, trialsPerArm), "ours", "against one metric (the floor; no peer)", "under "+goal.String())
	for i, job := range jobs {
		met := map[bool]string{true: "yes", false: "no"}[times[i] < goal]
		if i == 0 || i == len(jobs)-1 {
			met = "no goal"
		}
		bench.Row(job, bench.Millis(times[i]), bench.Ratio(times[i], times[0]), met)
	}
	return nil
}

// onTheEdge makes the Candidate worse until one recheck could change the Verdict. That is the slow case,
// as hundreds of Scores are decisive.
func onTheEdge() barstats.Suite {
	random := rand.New(rand.NewPCG(1, 2))
	suite := barstats.Suite{Name: "s", TrialsPerArm: trialsPerArm}
	for range tasks {
		var trials []barstats.Trial
		for range 2 * trialsPerArm {
			trials = append(trials, barstats.Trial{ID: fmt.Sprint(random.Int()), Marks: barstats.Marks{Passed: random.IntN(2) == 0, WrongFinding: random.IntN(3) == 0}})
		}
		suite.Tasks = append(suite.Tasks, barstats.Task{Baseline: trials[:trialsPerArm], Candidate: trials[trialsPerArm:]})
	}
	for _, task := range suite.Tasks {
		if len(barstats.Judge(barstats.Defaults, []barstats.Suite{suite}).Flips) > 0 {
			break
		}
		task.Candidate[0].Passed = false
	}
	return suite
}

// save writes the Trials' files itself, which spares the run over a thousand commits.
func save(dir string, suite barstats.Suite) (id string, err error) {
	repo, _, err := evals.Init(filepath.Join(dir, "evals"), "")
	if err == nil {
		err = evalstest.AddSuite(repo, suite.Name, trialsPerArm, tasks, 0)
	}
	if err != nil {
		return "", err
	}
	e, err := repo.Plan(evalstest.Spec(suite.Name))
	if err != nil {
		return "", err
	}
	err = e.Start(filepath.Join(dir, "state"))
	for i, entry := range e.Entries {
		arms := map[string][]barstats.Trial{evals.Baseline: suite.Tasks[i].Baseline, evals.Candidate: suite.Tasks[i].Candidate}
		for _, t := range entry.Trials {
			t.Attempts = []evals.Attempt{{Session: t.ID + "-1", Ending: evals.Ending{Outcome: trace.Finished}}}
			t.Score = &evals.Score{Marks: arms[t.Arm][t.Number-1].Marks, Reason: "The report names the planted fault, and its line."}
		}
		err = errors.Join(err, writeJSON(filepath.Join(repo.Dir, "experiments", e.ID, "tasks", entry.Key()+".json"), entry))
	}
	return e.ID, err
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600))
}
