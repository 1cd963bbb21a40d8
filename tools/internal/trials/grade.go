package trials

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/job"
	"nightshift/tools/internal/sandbox"
	"nightshift/tools/internal/trace"
)

// reportPath is where a code Grader finds the Trial's report.
const reportPath = "/run/packet/report.md"

// grading is one task's, with its job.
type grading struct {
	*Run
	job   job.Dir
	entry *evals.Entry
	task  evals.Task
}

func (r *Run) grading(j job.Dir) (g grading, err error) {
	g = grading{Run: r, job: j}
	if g.entry, err = r.Entry(j.Fact("task")); err == nil {
		g.task, err = r.Task(g.entry)
	}
	return g, err
}

func (g grading) evidence(t *evals.Trial, name string) string {
	return filepath.Join(g.SessionDir(t.Last().Session), name)
}

func (g grading) reportFile(t *evals.Trial) string { return g.evidence(t, g.task.Session+"-0.md") }

// void is why a Trial that has run cannot be graded after all.
type void struct{ cause, detail string }

func (v void) Error() string { return v.detail }

// Check runs a task's code Graders. Then it scores the task, or leaves a blind packet as the job's brief.
func (r *Run) Check(j job.Dir) error {
	g, err := r.grading(j)
	if err != nil {
		return err
	}
	if err := useSettings(r.top, map[string]string{"AGENT_CMD": graderOf(r.Experiment).Command}); err != nil {
		return err
	}
	p, intact := r.readPrepared(g.task)
	voided := false
	for _, t := range g.entry.Trials {
		err := g.check(t, p, intact)
		if v, ok := errors.AsType[void](err); ok {
			ending := t.Last().Ending
			ending.Void, ending.Detail, voided = v.cause, v.detail, true
			err = cmp.Or(r.Experiment.End(t.ID, ending), r.noteEnding(j, t.ID))
		}
		if err != nil {
			return err
		}
	}
	if voided {
		return os.Remove(r.claim(g.entry.Key()))
	}
	labels, err := g.writePacket()
	if err != nil || len(labels) > 0 {
		return err
	}
	return g.score(nil, nil)
}

// check leaves a Trial's results in its evidence, where a later start finds them.
func (g grading) check(t *evals.Trial, p prepared, intact bool) error {
	results, work := g.evidence(t, "checks.json"), g.workDir(t)
	switch {
	case !exists(g.reportFile(t)):
		return void{evals.VoidTampered, "its evidence is gone"}
	case exists(results):
		return nil
	case !intact || !exists(work) || command.ReadIn(filepath.Dir(work), "fingerprint") != p.Fingerprint:
		return void{evals.VoidTampered, "the prepared repository is not as the Trial got it"}
	}
	checks, err := g.runChecks(t, p)
	if err != nil {
		return err
	}
	text, err := json.Marshal(checks)
	return cmp.Or(err, os.WriteFile(results+".new", text, 0o600), os.Rename(results+".new", results))
}

func (g grading) runChecks(t *evals.Trial, p prepared) (checks []evals.Check, err error) {
	work := g.workDir(t)
	if g.task.Session != evals.Generator && len(g.task.Checks) > 0 {
		// Nothing that a review changed may count.
		work = command.Path("checked")
		err = copyTree(p.Repo, work)
	} else if diff := g.evidence(t, "work.diff"); g.task.Session == evals.Generator && !exists(diff) {
		// In a sandbox, because the repository's configuration is the Trial's.
		if _, err = g.offline(t, p, work, diff+".new", "git add -A && git diff --cached --no-ext-diff "+p.Base); err == nil {
			err = os.Rename(diff+".new", diff)
		}
	}
	if err != nil {
		return nil, err
	}
	if tests := filepath.Join(p.Dir, "tests"); exists(tests) {
		root, err := os.OpenRoot(work)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		if err := lay(root, ".", tests); err != nil {
			return []evals.Check{{Command: []string{"(the tests do not fit the work)", err.Error()}, Status: 1}}, nil //nolint:nilerr // the Trial's failure
		}
	}
	checks = []evals.Check{}
	for i, argv := range g.task.Checks {
		log := g.evidence(t, fmt.Sprintf("check-%d.log", i+1))
		status, err := g.offline(t, p, work, log, quote(argv...))
		if err == nil && status == 127 && !strings.Contains(argv[0], "/") {
			err = g.mustHave(t, p, work, argv[0])
		}
		if err != nil {
			return nil, err
		}
		checks = append(checks, evals.Check{Command: argv, Status: status})
	}
	return checks, nil
}

// mustHave keeps a missing program from failing both Arms alike, which would read as a pass.
func (g grading) mustHave(t *evals.Trial, p prepared, work, program string) error {
	if status, err := g.offline(t, p, work, command.Path("which.log"), "command -v "+quote(program)); err != nil || status == 0 {
		return err
	}
	return cli.Errorf(cli.Unknown, "a check of %s needs %s, which its sandbox does not have", g.task.Key(), program).
		Hint("install it under /usr, or add its folder to read under [sandbox] in the User config and to PATH; then run the same command again")
}

// offline runs a command with no network, which sees a repository and one report.
func (g grading) offline(t *evals.Trial, p prepared, work, log, text string) (int, error) {
	spec := p.Toolchains
	spec.Mounts = append(spec.Mounts[:len(spec.Mounts):len(spec.Mounts)], sandbox.Mount{Path: p.Repo, From: work, Write: true}, sandbox.Mount{Path: reportPath, From: g.reportFile(t)})
	spec.Env["NIGHTSHIFT_REPORT"], spec.Env["NIGHTSHIFT_BASE_COMMIT"] = reportPath, p.Base
	if err := g.confine(spec, evals.Setup{}); err != nil {
		return 0, err
	}
	status, err := g.shell("check", p.Repo, log, text, nil, "--sandbox", string(box()), "--task", g.task.Name, "--base", baseBranch(g.task))
	if err != nil {
		return 0, err
	}
	result := box().Result()
	switch cause := voidOf(result, status == timedOut); cause {
	case "":
		return status, nil
	case evals.VoidSandbox:
		return 0, cli.Errorf(cli.Unknown, "a code Grader's sandbox does not start: %s", result.Problem).Hint("see %s, and `nightshift sandbox check`", log)
	default:
		return 0, void{cause, "in its code Grader"}
	}
}

// excerpt reads a file, or as much of it as a packet has room for. A verdict, or a Grader's marks, are at its end.
func excerpt(path string) string {
	const half = 50 << 10
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	parts := io.LimitReader(file, 2*half)
	if info, err := file.Stat(); err == nil && info.Size() > 2*half {
		parts = io.MultiReader(io.LimitReader(file, half), strings.NewReader("\n(The middle is left out: it is too long.)\n"), io.NewSectionReader(file, info.Size()-half, half))
	}
	text, _ := io.ReadAll(parts)
	return strings.TrimSpace(strings.ToValidUTF8(string(text), "\uFFFD"))
}

// BeginGrader gives a fresh model Grader an empty folder, and nothing else but its provider.
func (r *Run) BeginGrader(j job.Dir) error {
	entry, err := r.Entry(j.Fact("task"))
	if err != nil {
		return err
	}
	session, err := r.Experiment.BeginGrader(entry.Key())
	if err != nil {
		return err
	}
	empty := command.Path("empty")
	// Codex starts only in a repository.
	err = errors.Join(os.MkdirAll(empty, 0o700), r.git(plainGit(empty), []string{"init", "-q", "--template="}))
	return errors.Join(err, r.overlay(empty, r.agentFiles(evals.Baseline, graderOf(r.Experiment))), r.confine(sandbox.Spec{Mounts: []sandbox.Mount{{Path: empty}}}, graderOf(r.Experiment)),
		j.Learn(map[string]string{"grader": session, "id": entry.Name, "session": "", "worktree": empty}))
}

// Score records a model Grader's session and, if it gave them, its Scores. The fact `void` says why
// the session does not count; any other session that gave no Scores is status 4.
func (r *Run) Score(j job.Dir) error {
	g, err := r.grading(j)
	if err != nil {
		return err
	}
	name, session := j.Fact("session"), &evals.Session{ID: j.Fact("grader"), Ending: endingOf(j)}
	files := sessionFiles(name)
	files["brief.md"], files["labels.json"] = "packet.md", "labels.json"
	if err := errors.Join(box().Tidy(), keep(string(j), r.SessionDir(session.ID), files), j.Learn(map[string]string{"void": session.Void})); err != nil {
		return err
	}
	if session.Void != "" {
		return r.Grade(g.entry.Key(), session, nil)
	}
	var labels map[string]string
	text, err := os.ReadFile(j.Path("labels.json"))
	if err := cmp.Or(err, json.Unmarshal(text, &labels)); err != nil {
		return err
	}
	marks, err := readMarks(excerpt(j.Path(name+".md")), labels)
	if session.Outcome != trace.Finished {
		err = fmt.Errorf("its session ended early: %s", session.Outcome)
	}
	if err != nil {
		return cmp.Or(r.Grade(g.entry.Key(), session, nil), error(cli.Errorf(cli.Stop, "the Grader of %s gave no Scores: %w", g.entry.Key(), err).
			Hint("`nightshift experiments %s --session %s` shows its answer; the same command as before asks a fresh one", r.ID, session.ID)))
	}
	return g.score(session, marks)
}

// score joins the model's marks, by Trial, with what the code Grader found.
func (g grading) score(session *evals.Session, marks map[string]evals.Score) error {
	scores := map[string]evals.Score{}
	for _, t := range g.entry.Trials {
		score, judged := marks[t.ID]
		if !judged {
			score.Passed, score.Reason = true, "every check passed"
		}
		text, err := os.ReadFile(g.evidence(t, "checks.json"))
		if err := cmp.Or(err, json.Unmarshal(text, &score.Checks)); err != nil {
			return err
		}
		if fault := g.fault(t, score.Checks); fault != "" && judged {
			score.Passed, score.Reason = false, fault+"; the model Grader said: "+score.Reason
		} else if fault != "" {
			score.Passed, score.Reason = false, fault
		}
		scores[t.ID] = score
	}
	if err := g.Grade(g.entry.Key(), session, scores); err != nil {
		return err
	}
	return g.note(string(g.job), "scored")
}

// fault is why a Trial fails whatever a model thinks of it.
func (g grading) fault(t *evals.Trial, checks []evals.Check) string {
	if outcome := t.Last().Outcome; outcome != trace.Finished {
		return "the session did not finish: " + string(outcome)
	}
	if excerpt(g.reportFile(t)) == "" {
		return "the session left no report"
	}
	for _, check := range checks {
		if check.Status != 0 {
			return fmt.Sprintf("the check `%s` gave status %d", strings.Join(check.Command, " "), check.Status)
		}
	}
	return ""
}
