// Package evalstest makes suites and Experiments for tests, through the calls that a driver makes
// but with no session.
package evalstest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/scripttest"
	"nightshift/tools/internal/trace"
)

// AddSuite writes approved tasks: discriminating ones called t1, t2…, and unmeasured ones called m1, m2….
func AddSuite(repo *evals.Repo, name string, trialsPerArm, judged, unmeasured int) error {
	const task = "state = \"approved\"\nsession = \"skeptic\"\nbase = \"../../base\"\ncriteria = \"It finds the fault.\"\n"
	files := map[string]string{"suite.toml": fmt.Sprintf("format = 1\ntrials_per_arm = %d\n", trialsPerArm), "base/a.txt": "old\n"}
	add := func(prefix string, count int, text string) {
		for i := 1; i <= count; i++ {
			dir := fmt.Sprint("tasks/", prefix, i)
			files[dir+"/task.toml"], files[dir+"/brief.md"], files[dir+"/change/a.txt"] = text, "Change it.\n", "new\n"
		}
	}
	add("t", judged, task+"\n[difficulty]\npasses = 4\ntrials = 6\nharness = \"claude\"\n")
	add("m", unmeasured, task)
	return writeAll(filepath.Join(repo.Dir, "suites", name), files)
}

func writeAll(dir string, files map[string]string) (err error) {
	for name, text := range files {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
	}
	return err
}

// Spec compares two commits under one Setup.
func Spec(suites ...string) evals.Spec {
	arm := func(digit, name string) evals.Arm {
		return evals.Arm{Commit: strings.Repeat(digit, 40), Setup: evals.Setup{Harness: "claude"}, Name: name}
	}
	return evals.Spec{Baseline: arm("1", "main"), Candidate: arm("2", "new-prompt"), Suites: suites}
}

// Script is a list of PATTERN=WORD. A pattern matches the id of a Trial or of one attempt. The words
// are fail, wrong, borderline, timeout and void:CAUSE, and pause, which ends the play at that attempt.
// A Trial that nothing matches passes.
type Script []string

func (s Script) says(t *evals.Trial, prefix string) (rest string, found bool) {
	for _, line := range s {
		pattern, word, _ := strings.Cut(line, "=")
		trial, _ := path.Match(pattern, t.ID)
		attempt, _ := path.Match(pattern, t.Last().Session)
		if rest, ok := strings.CutPrefix(word, prefix); ok && (trial || attempt) {
			return rest, true
		}
	}
	return "", false
}

func (s Script) has(t *evals.Trial, word string) bool {
	_, found := s.says(t, word)
	return found
}

// Each session takes 90 seconds, costs 25 cents, and has 100 tokens in and 10 out.
func ending() evals.Ending {
	models := map[string]trace.Usage{"model-a": {Input: new(int64(100)), Output: new(int64(10))}}
	return evals.Ending{Outcome: trace.Finished, Spent: evals.Spent{Seconds: 90, CostUSD: new(0.25), Models: models, MemoryCap: "cgroup"}}
}

// Work is one worker. It runs Trials until none is left or the Script pauses.
func (s Script) Work(e *evals.Experiment) error {
	for {
		t, err := e.Next()
		if err != nil || t == nil {
			return err
		}
		end, session, pause := ending(), t.Last().Session, s.has(t, "pause")
		if end.Void, _ = s.says(t, "void:"); pause {
			end.Void = evals.VoidQuota
		}
		if s.has(t, "timeout") {
			end.Outcome = trace.Timeout
		}
		err = errors.Join(
			writeAll(e.SessionDir(session), map[string]string{"report.md": "The report of " + session + ".\n"}),
			writeAll(e.RepositoryDir(session), map[string]string{"a.txt": "new\n"}), e.End(t.ID, end))
		if err != nil || pause {
			return cmp.Or(err, e.Pause("claude has used 85% of its quota"))
		}
	}
}

// Grade scores each task whose Trials have run.
func (s Script) Grade(e *evals.Experiment) error {
	for _, entry := range e.Ungraded() {
		scores := map[string]evals.Score{}
		for _, t := range entry.Trials {
			score := evals.Score{Borderline: s.has(t, "borderline"), Reason: "as scripted"}
			score.Passed, score.WrongFinding = !s.has(t, "fail"), s.has(t, "wrong")
			scores[t.ID] = score
		}
		id, err := e.BeginGrader(entry.Key())
		if err == nil {
			err = e.Grade(entry.Key(), &evals.Session{ID: id, Ending: ending()}, scores)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Play starts or resumes an Experiment, and takes it as far as the Script lets it go.
func (s Script) Play(repo *evals.Repo, stateDir string, spec evals.Spec) (*evals.Experiment, error) {
	e, err := repo.Plan(spec)
	if err != nil {
		return nil, err
	}
	for _, step := range []func() error{e.MissingInputs, func() error { return e.Start(stateDir) }, func() error { return s.Work(e) }, func() error { return s.Grade(e) }, e.Tidy} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Commands are for scripts. They keep the repository in its default place, $EVALS, and make it if need be.
//
//	suite NAME TRIALS JUDGED UNMEASURED               AddSuite
//	play [--aa] [--label L] [BAR FLAGS] SUITE,… [PATTERN=WORD]...   Play; it sets $ID and $EVIDENCE
var Commands = scripttest.Commands{"suite": suite, "play": play}

func repoOf(ts *testscript.TestScript) *evals.Repo {
	ts.Setenv("EVALS", filepath.Join(ts.Getenv("HOME"), ".local", "share", "nightshift", "evals"))
	repo, _, err := evals.Init(ts.Getenv("EVALS"), "")
	ts.Check(err)
	return repo
}

func suite(ts *testscript.TestScript, _ bool, args []string) {
	number := func(i int) int {
		n, err := strconv.Atoi(args[i])
		ts.Check(err)
		return n
	}
	ts.Check(AddSuite(repoOf(ts), args[0], number(1), number(2), number(3)))
}

func play(ts *testscript.TestScript, _ bool, args []string) {
	spec, flags := Spec(), cli.NewFlags("play SUITE,… [PATTERN=WORD]...")
	spec.RuleFlags(flags)
	flags.StringVar(&spec.Label, "label", "", "")
	aa := flags.Bool("aa", false, "")
	args, err := flags.Parse(args, 1, -1)
	ts.Check(err)
	if spec.Suites = strings.Split(args[0], ","); *aa {
		spec.Candidate = spec.Baseline
	}
	e, err := Script(args[1:]).Play(repoOf(ts), filepath.Join(ts.Getenv("HOME"), ".local", "state", "nightshift", "app"), spec)
	ts.Check(err)
	ts.Setenv("ID", e.ID)
	ts.Setenv("EVIDENCE", e.EvidenceDir())
}
