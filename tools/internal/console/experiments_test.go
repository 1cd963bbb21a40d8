package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/console/sample"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/evals/evalstest"
)

// withSuite gives the site an Evals repository, with a suite called review of one Trial per Arm.
func (s *site) withSuite(judged, unmeasured int) *evals.Repo {
	repo, _, err := evals.Init(filepath.Join(filepath.Dir(s.writer.Root), "evals"), "")
	check(s.t, err)
	check(s.t, evalstest.AddSuite(repo, "review", 1, judged, unmeasured))
	return repo
}

func (s *site) play(repo *evals.Repo, label string, minTasks int, script ...string) *evals.Experiment {
	spec := evalstest.Spec("review")
	spec.Label, spec.MinTasks = label, &minTasks
	e, err := evalstest.Script(script).Play(repo, filepath.Join(s.writer.Root, "app"), spec)
	check(s.t, err)
	return e
}

func TestSampleExperimentsAreGrouped(t *testing.T) {
	s := sampleSite(t)
	s.reads("/experiments", `^Experiments · `, `Running 1 \w+ cheaper-skeptic \(\w+\) against main .* 58 of 162 Trials have run.* Needs you 1 \w+ shorter-prompt .* Waiting on rechecks`,
		`2 proposed Eval tasks to approve Done 1 \w+ no-diff-summary .* is worse on accuracy Fail`)
	s.reads("/evals", "code-review 22 approved, 22 discriminating", "spec-review Advisory 5 approved, 4 discriminating")

	// A kill changes no file.
	s.writer.Close()
	const interrupted = ">Interrupted<"
	for end := time.Now().Add(patience); !strings.Contains(s.ask(200, "GET", "/experiments").Body, interrupted) && time.Now().Before(end); {
		time.Sleep(250 * time.Millisecond)
	}
	s.reads("/experiments", "Running 0 Needs you 2 .* cheaper-skeptic .* Interrupted")
}

func TestOtherPagesLeaveTheEvalsAlone(t *testing.T) {
	var opened atomic.Int32
	w, options := sample.Fill(t.TempDir(), time.Now())
	s := serveRecords(t, w, options, func() (*evals.Repo, error) { opened.Add(1); return nil, evals.ErrNoRepository })
	for _, path := range []string{"/", "/nights", "/metrics", "/resources"} {
		s.ask(200, "GET", path)
	}
	if s.reads("/experiments", "No Evals yet nightshift evals init"); opened.Load() != 1 {
		t.Errorf("opened %d times", opened.Load())
	}
}

func TestAdvisoryVoidAndDamage(t *testing.T) {
	s := newSite(t)
	repo := s.withSuite(3, 1)
	s.reads("/experiments", "No Experiment has run")
	e := s.play(repo, "<i>small</i>", 20, "review.t1.candidate.1=void:memory_cap", "review.t2.baseline.1=wrong")
	page := "/experiments/" + e.ID
	s.reads("/experiments", "Done 1 "+e.ID+" <i>small</i>: new-prompt .* Advisory Inconclusive")
	s.reads(page[:len(page)-8], "Inconclusive: every suite is advisory. No suite has 20 judged tasks", "review Advisory 3 judged, 1 measurement-only, 1 void-dropped, 0 measured on another setup",
		"t1 dropped", "m1 measurement", "Wrong findings 1 0", "Void - memory_cap 3 -", "killed several of the Candidate's", "!Rechecks")
	s.reads(page+"?trial=review.t1.candidate.1", "Dropped from both Arms", "candidate.1-3 Void: memory_cap", "!nightshift recheck")
	s.reads(page+"?trial=review.t2.baseline.1", "Score Pass Wrong finding as scripted", "pass '?--wrong-finding=false'? --reason")
	s.reads(page+"?trial=none", "has no such Trial")
	s.ask(404, "GET", "/experiments/0000")

	session := "review.t2.baseline.1-1"
	check(t, os.WriteFile(filepath.Join(e.SessionDir(session), "a-0.prompt.md"), []byte("The prompt"), 0o600))
	s.reads(page+"?trial=review.t2.baseline.1", "Session evidence The report of", "!The prompt")
	private := filepath.Join(t.TempDir(), "private")
	check(t, os.WriteFile(private, []byte("not evidence"), 0o600))
	check(t, os.Symlink(private, filepath.Join(e.SessionDir(session), "link")))
	check(t, os.WriteFile(filepath.Join(repo.Dir, "experiments", e.ID, "tasks", "review.t3.json"), []byte("{"), 0o600))
	s.reads("/experiments", "Needs you 1 "+e.ID+" Cannot be read .*review.t3.json is damaged")
	s.reads(page, "review.t3.json is damaged.*git restore")
	s.reads(evidenceURL(e.ID, session), "The report of "+session, "!not evidence")
	s.ask(404, "GET", evidenceURL(e.ID, session)+"?file=link")
	s.ask(404, "GET", evidenceURL(e.ID, "../sessions/"+session))
}

func TestAnExperimentIsFollowedToItsVerdict(t *testing.T) {
	s := newSite(t)
	repo := s.withSuite(5, 0)
	e := s.play(repo, "", 5, "review.t3.*=pause")
	b := s.open(s.Link)
	b.allow(s, "clipboard-read")
	b.allow(s, "clipboard-write")
	b.keys("x")
	b.press("#experiments-needs-you .row-link")
	b.until(`text("#verdict").includes("85%% of its quota")`)
	b.is(`all(".fold").map((fold) => fold.id + " " + fold.open)`, "grid false,intervals false,arms false,the-bar false")
	b.press("#grid summary")
	b.is(`all(".trial.good").length`, "4")

	const trial = "review.t4.candidate.1"
	s.play(repo, "", 5, "*.candidate.1=fail", "review.t1.baseline.1=fail", trial+"=borderline")
	b.until(`text("#rechecks").includes(%q) && $("#grid").open && all(".trial.bad").length === 3`, trial)
	b.press(fmt.Sprintf(`[id="trial-%s"]`, trial))
	b.until(`text("#report").includes("The report of %s-1")`, trial)
	matches(t, b.eval(`$("#details").innerText`), "Needs a recheck", `Fail\s+Borderline\s+as scripted`)
	b.press("#forms [data-copy]")
	b.until(`text("#notice").includes("Copied")`)
	b.is(`navigator.clipboard.readText()`, "nightshift recheck "+e.ID+" "+trial+" pass --reason '…'")

	check(t, e.Recheck(trial, evals.Decision{Passed: true, Reason: "<b>it names the line</b>"}))
	b.until(`text("#details").includes("<b>it names the line</b>") && all(".trial.bad").length === 2`)
	b.keys("j")
	b.until(`text("#details h2").includes("t5 Baseline")`)
	b.keys(kb.Escape)
	b.until(`!$("#details") && document.activeElement.id === "trial-review.t5.baseline.1"`)
	b.keys("\r")
	b.press("#attempt-0")
	b.until(`text(".log").includes("The report of review.t5.baseline.1-1")`)
}

func TestIntervalsAreToScale(t *testing.T) {
	view := evals.View{Bar: evals.Bar{Rules: barstats.Defaults}, Suites: make([]evals.SuiteView, 1)}
	view.Suites[0].Accuracy = barstats.Metric{Counts: barstats.Counts{1, 1, 1}, Fail: barstats.Interval{-0.45, 0.1}}
	view.Suites[0].WrongFindings.Fail = barstats.Interval{-1, 1} // with no task, it is not drawn
	if s := scaleOf(view); s != 0.5 || s.At(0) != 0.5 || s.At(-0.25) != 0.25 || s.Width(barstats.Interval{-0.25, 0.5}) != 0.75 {
		t.Errorf("the scale is %v", s)
	}
}

func TestApproval(t *testing.T) {
	s := newSite(t)
	repo := s.withSuite(1, 1)
	const proposed = "session = \"generator\"\nbase = \"../../base\"\nsetup = \"make tools\"\nchecks = [[\"make\", \"a test\"]]\n"
	check(t, os.WriteFile(filepath.Join(repo.Dir, "suites/review/tasks/m1/task.toml"), []byte(proposed), 0o600))
	check(t, os.Mkdir(filepath.Join(repo.Dir, "suites/broken"), 0o700))
	s.reads("/evals", "broken/suite.toml", "review.m1 .* Checks make 'a test' Set-up, on the host make tools Brief Change it.", "nightshift evals approve review m1", "Advisory 1 approved")
	s.ask(401, "POST", "/evals/review/m1/approve", "Authorization", "")
	s.ask(403, "POST", "/evals/review/m1/approve", "Origin", "http://127.0.0.1:1")
	matches(t, s.ask(409, "POST", "/evals/review/none/approve").Body, "There is no task called none")

	b := s.open(s.Link)
	b.keys("x")
	b.press("#to-proposed")
	b.press("#proposed summary")
	b.press("#proposed [data-post]")
	b.until(`text("#notice").includes("Approved review.m1") && text("#proposed").includes("No task waits") && text("#suite-review").includes("2 approved")`)
	task, err := repo.Task("review", "m1")
	check(t, err)
	if started, _ := repo.IDs(); task.State != evals.Approved || len(started) > 0 {
		t.Errorf("it is %s, and the Experiments are %s", task.State, started)
	}
}
