package evals_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/evals/evalstest"
	"nightshift/tools/internal/trace"
)

// world is a repository with one suite, s.
type world struct {
	*testing.T
	repo  *evals.Repo
	state string
}

func newWorld(t *testing.T, trialsPerArm, judged, unmeasured int) world {
	w := world{T: t, state: t.TempDir()}
	var err error
	w.repo, _, err = evals.Init(t.TempDir(), "")
	w.must(err)
	w.must(evalstest.AddSuite(w.repo, "s", trialsPerArm, judged, unmeasured))
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) refused(err error, words string) {
	w.Helper()
	if err == nil || cli.StatusOf(err) == cli.Unknown || !strings.Contains(err.Error(), words) {
		w.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

func (w world) start(spec evals.Spec) *evals.Experiment {
	w.Helper()
	e, err := w.repo.Plan(spec)
	w.must(err)
	w.must(e.Start(w.state))
	return e
}

func (w world) next(e *evals.Experiment) *evals.Trial {
	w.Helper()
	trial, err := e.Next()
	w.must(err)
	return trial
}

func (w world) play(script ...string) *evals.Experiment {
	w.Helper()
	e, err := evalstest.Script(script).Play(w.repo, w.state, evalstest.Spec("s"))
	w.must(err)
	return e
}

func (w world) replace(file, old, by string) {
	w.Helper()
	path := filepath.Join(w.repo.Dir, "suites", "s", file)
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), old) {
		w.Fatalf("%s lacks %q: %v", file, old, err)
	}
	w.must(os.WriteFile(path, []byte(strings.Replace(string(text), old, by, 1)), 0o600))
}

func (w world) git(args ...string) string {
	w.Helper()
	out, err := exec.Command("git", append([]string{"-C", w.repo.Dir}, args...)...).Output()
	w.must(err)
	return string(out)
}

func TestTheArmsAndSuitesNameAnExperiment(t *testing.T) {
	same := evalstest.Spec("b", "a", "b")
	same.Candidate.Name, same.Repository, same.MinTasks = "another-name", "/elsewhere", new(3)
	seen := map[string]bool{evalstest.Spec("a", "b").ID(): true}
	if !seen[same.ID()] {
		t.Error("the order of suites, a name or a rule changed the id")
	}
	for i, change := range []func(*evals.Spec){
		func(s *evals.Spec) { s.Baseline, s.Candidate = s.Candidate, s.Baseline },
		func(s *evals.Spec) { s.Candidate.Commit = "3" },
		func(s *evals.Spec) { s.Candidate.Harness = "codex" },
		func(s *evals.Spec) { s.Candidate.Model = "m" },
		func(s *evals.Spec) { s.Baseline.Model = "m" },
		func(s *evals.Spec) { s.Candidate.Effort = "m" },
		func(s *evals.Spec) { s.Candidate.Command = "m" },
		func(s *evals.Spec) { s.Suites = s.Suites[:1] },
		func(s *evals.Spec) { s.Label = "again" },
		func(s *evals.Spec) { s.TrialsPerArm = 3 },
	} {
		spec := evalstest.Spec("a", "b")
		if change(&spec); seen[spec.ID()] {
			t.Errorf("change %d gave an id that was taken", i)
		}
		seen[spec.ID()] = true
	}
}

// If either moves, no Experiment that was saved before can resume.
func TestIDsAndDigestsNeverMove(t *testing.T) {
	w := newWorld(t, 1, 1, 0)
	if e := w.start(evalstest.Spec("s")); evalstest.Spec("big", "small").ID() != "259dc4ba7a29" || e.Entries[0].Digest != "e9a06d9a6d71efdb26352d4d" {
		t.Errorf("got %s and %s", evalstest.Spec("big", "small").ID(), e.Entries[0].Digest)
	}
}

func TestTheBarIsFixedByTheFirstTrial(t *testing.T) {
	edit := func(file, old, by string) func(world, *evals.Spec) {
		return func(w world, _ *evals.Spec) { w.replace(file, old, by) }
	}
	const reading = "fault.\"\n[difficulty]\ntrials = 6\npasses = "
	for want, change := range map[string]func(world, *evals.Spec){
		"pass level was 70% and is now 80%":        func(_ world, s *evals.Spec) { s.PassLevel = new(0.8) },
		"fail level was 95% and is now 99%":        func(_ world, s *evals.Spec) { s.FailLevel = new(0.99) },
		"discriminating tasks was 2 and is now 20": func(_ world, s *evals.Spec) { s.MinTasks = new(20) },
		`Grader was "a" and is now "b"`:            func(_ world, s *evals.Spec) { s.Terms = map[string]string{"Grader": "b"} },
		"trials_per_arm of s was 1 and is now 3":   edit("suite.toml", "arm = 1", "arm = 3"),
		"s.t1 has another Difficulty":              edit("tasks/t1/task.toml", "passes = 4", "passes = 3"),
		"s.t1 has left":                            edit("tasks/t1/task.toml", "passes = 4", "passes = 6"),
		"s.m1 has joined":                          edit("tasks/m1/task.toml", "fault.\"", reading+"3"),
		"s.t2 is no longer approved":               edit("tasks/t2/task.toml", "approved", "proposed"),
		"s.t2 has been edited":                     edit("tasks/t2/task.toml", "the fault", "any fault"),
		"s.m1 has been edited":                     edit("tasks/m1/change/a.txt", "new", "newer"),
		"s.t1 has been edited":                     edit("base/a.txt", "old", "older"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w, first := newWorld(t, 1, 2, 1), evalstest.Spec("s")
			first.MinTasks, first.Terms = new(2), map[string]string{"Grader": "a"}
			e, again := w.start(first), evalstest.Spec("s")
			change(w, &again)
			_, err := w.repo.Plan(again)
			w.must(err)
			w.next(e)
			_, err = w.repo.Plan(again)
			w.refused(err, want)
		})
	}
	t.Run("what is no change", func(t *testing.T) {
		w, first := newWorld(t, 1, 1, 1), evalstest.Spec("s")
		first.MinTasks = new(1)
		w.next(w.start(first))
		w.must(evalstest.AddSuite(w.repo, "s", 1, 1, 2))
		w.replace("tasks/m1/task.toml", "fault.\"", reading+"6")
		w.replace("tasks/t1/task.toml", "state", "# a comment\nstate")
		if e := w.start(evalstest.Spec("s")); len(e.Entries) != 2 || e.Bar.MinTasks != 1 {
			t.Errorf("it resumed with %d tasks and a minimum of %d", len(e.Entries), e.Bar.MinTasks)
		}
	})
}

func TestOnlyApprovedTasksRunAndOnlyAsTheyWere(t *testing.T) {
	w := newWorld(t, 1, 1, 1)
	w.replace("tasks/m1/task.toml", "approved", "proposed")
	e := w.start(evalstest.Spec("s"))
	if len(e.Entries) != 1 || e.Entries[0].Key() != "s.t1" {
		t.Fatalf("got %v", e.Entries)
	}
	_, err := e.Task(e.Entries[0])
	w.must(err)
	w.replace("tasks/t1/brief.md", "it", "that")
	_, err = e.Task(e.Entries[0])
	w.refused(err, "s.t1 has changed since the Bar")
	w.replace("tasks/t1/task.toml", "approved", "proposed")
	_, err = w.repo.Plan(evalstest.Spec("s"))
	w.refused(err, "no task of s is approved")
}

func TestEveryMissingInputIsNamedBeforeAnythingIsSaved(t *testing.T) {
	w := newWorld(t, 1, 2, 0)
	w.must(os.Remove(filepath.Join(w.repo.Dir, "suites/s/tasks/t1/brief.md")))
	w.must(os.RemoveAll(filepath.Join(w.repo.Dir, "suites/s/tasks/t2/change")))
	e, err := w.repo.Plan(evalstest.Spec("s"))
	w.must(err)
	w.refused(e.MissingInputs(), "s.t1 lacks the file")
	w.refused(e.MissingInputs(), "s.t2 lacks the folder")
	if ids, _ := w.repo.IDs(); len(ids) > 0 {
		t.Error("planning saved", ids)
	}
}

func TestTheArmsTakeTurns(t *testing.T) {
	w := newWorld(t, 3, 2, 0)
	e, order := w.start(evalstest.Spec("s")), ""
	for trial := w.next(e); trial != nil; trial = w.next(e) {
		order += trial.Arm[:1]
	}
	if order != "bccbbccbbccb" {
		t.Error(order)
	}
}

func TestWorkersShareNoTrialAndLoseNoRecord(t *testing.T) {
	w := newWorld(t, 2, 3, 0)
	id := w.start(evalstest.Spec("s")).ID
	var workers errgroup.Group
	for range 4 {
		e, err := w.repo.Load(id)
		w.must(err)
		workers.Go(func() error { return evalstest.Script{}.Work(e) })
	}
	w.must(workers.Wait())
	for _, trial := range w.play().Trials() {
		if len(trial.Attempts) != 1 || trial.State() != evals.Passed {
			t.Errorf("%s has %d attempts and is %s", trial.ID, len(trial.Attempts), trial.State())
		}
	}
	if status := w.git("status", "--porcelain"); status != "?? suites/\n" {
		t.Errorf("the Scores, and only they, should be committed:\n%s", status)
	}
}

func TestAVoidTrialHasTwoRetriesAndThenItsTaskDrops(t *testing.T) {
	e := newWorld(t, 1, 3, 0).play("s.t1.baseline.1=void:sandbox", "s.t2.baseline.1-[12]=void:login", "s.t3.baseline.1-[1-5]=void:quota")
	var attempts []int
	for _, trial := range e.Trials() {
		attempts = append(attempts, len(trial.Attempts))
	}
	if want := []int{3, 0, 1, 3, 6, 1}; !slices.Equal(attempts, want) {
		t.Errorf("attempts: got %v, want %v", attempts, want)
	}
	if suite := e.View().Suites[0]; !e.Finished() || suite.Dropped != 1 || suite.Accuracy.Counts.Tasks() != 2 {
		t.Errorf("got %+v", suite.SuiteReport)
	}
}

func TestAKilledExperimentResumes(t *testing.T) {
	w := newWorld(t, 1, 1, 0)
	for range 4 {
		w.next(w.start(evalstest.Spec("s")))
	}
	// The last kill came in the middle of a commit.
	for _, name := range []string{"nightshift-commit", "index.lock", "HEAD.lock"} {
		w.must(os.WriteFile(filepath.Join(w.repo.Dir, ".git", name), nil, 0o600))
	}
	if rows, _ := w.repo.Summaries(); rows[0].State != evals.Interrupted || rows[0].Group != evals.GroupNeedsYou {
		t.Errorf("got %+v", rows[0])
	}
	if v := w.play().View(); v.State != evals.Done || v.Baseline.Voids[evals.VoidInterrupted] != 4 || v.Baseline.Passed != 1 {
		t.Errorf("got %s and %+v", v.State, v.Baseline)
	}
}

func TestAPersonsGitLockIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, 1, 0)
	mark, lock := filepath.Join(w.repo.Dir, ".git", "nightshift-commit"), filepath.Join(w.repo.Dir, ".git", "index.lock")
	w.must(os.WriteFile(lock, nil, 0o600))
	w.must(os.WriteFile(mark, nil, 0o600))
	w.must(os.Chtimes(mark, time.Time{}, time.Now().Add(-time.Hour)))
	if _, err := w.repo.Approve("s", "t1"); err == nil || !strings.Contains(err.Error(), "index.lock") {
		t.Error(err)
	}
}

func TestOneCommandRunsAnExperiment(t *testing.T) {
	w, scratch := newWorld(t, 1, 1, 0), t.TempDir()
	alive := flock.New(filepath.Join(scratch, command.AliveLock))
	w.must(alive.Lock())
	defer alive.Close()
	t.Setenv("NIGHTSHIFT_RUN", scratch)
	e := w.start(evalstest.Spec("s"))
	w.next(e)
	if v := e.View(); v.Group != evals.GroupRunning || v.Verdict != evals.Unfinished || v.Suites[0].Tasks[0].Baseline[0].State != evals.Running {
		t.Errorf("got %+v", v.Summary)
	}
	t.Setenv("NIGHTSHIFT_RUN", t.TempDir())
	w.refused(e.Start(w.state), "already running")
}

func TestAScoreNeedsAFinishedSessionAndGreenChecks(t *testing.T) {
	w := newWorld(t, 2, 1, 0)
	e := w.start(evalstest.Spec("s"))
	pass := evals.Score{Marks: barstats.Marks{Passed: true}}
	red := evals.Score{Marks: pass.Marks, Checks: []evals.Check{{Status: 0}, {Status: 1}}}
	scores := map[string]evals.Score{"s.t1.baseline.1": pass, "s.t1.candidate.1": pass, "s.t1.candidate.2": red, "s.t1.baseline.2": pass}
	w.refused(e.Grade("s.t1", nil, scores), "must have run")
	w.refused(e.End("s.t1.baseline.1", evals.Ending{Outcome: trace.Finished}), "no attempt to end")
	w.must(evalstest.Script{"s.t1.candidate.1=timeout"}.Work(e))
	w.refused(e.Grade("s.t1", nil, map[string]evals.Score{"s.t1.baseline.1": pass}), "one Score")
	w.must(e.Grade("s.t1", &evals.Session{ID: "malformed", Ending: evals.Ending{Outcome: trace.Finished}}, nil))
	if len(e.Ungraded()) != 1 {
		t.Fatal("a Grader with no answer gave Scores")
	}
	w.must(e.Grade("s.t1", nil, scores))
	var states []string
	for _, trial := range e.Trials() {
		states = append(states, trial.State())
	}
	if want := []string{"passed", "failed", "failed", "passed"}; !slices.Equal(states, want) {
		t.Errorf("got %v, want %v", states, want)
	}
	w.refused(e.Grade("s.t1", nil, scores), "once")
}

func TestPowerNeedsNoTrial(t *testing.T) {
	w := newWorld(t, 3, 40, 2)
	w.must(evalstest.AddSuite(w.repo, "new", 3, 0, 4))
	e, err := w.repo.Plan(evalstest.Spec("s", "new"))
	w.must(err)
	small, large := e.Power()[0], e.Power()[1]
	if !small.Advisory || small.Tasks != 4 || large.Advisory || large.Tasks != 40 || large.Worse.Fail < 0.8 || small.Worse.Fail > 0.4 {
		t.Errorf("got\n%s\n%s", small, large)
	}
}
