// Package sample makes up Commands for `nightshift console --sample`. They are real records, so the
// Console shows them by the same rules as any other.
package sample

import (
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"time"

	"nightshift/tools/internal/inbox"
	"nightshift/tools/internal/record"
)

const (
	ledger = "ledger"
	atlas  = "atlas"
	minute = time.Minute
	day    = 24 * time.Hour
)

// Fill writes the samples into a folder, and gives the Options that read them.
// The live ones live until the Writer is closed.
func Fill(dir string, now time.Time) (*Writer, inbox.Options) {
	w := &Writer{Root: filepath.Join(dir, "state"), Scratch: filepath.Join(dir, "run"), Owner: "example.com/sample"}
	w.Past(now, 84, 80*day, ledger, atlas)
	w.quietNights(now.Add(-7 * time.Hour))
	w.night(now.Add(-7 * time.Hour))
	w.waiting(now)
	w.ready(now)
	w.working(now)
	for _, f := range []record.Firing{
		{Pass: "pickup", Fired: now.Add(-2 * minute), Ran: now.Add(-22 * minute), Reason: "no issue is Ready", Skips: 4, Since: now.Add(-17 * minute)},
		{Pass: "architect", Fired: now.Add(-4 * minute), Reason: "an idea waits for triage", Skips: 31, Since: now.Add(-5 * time.Hour)},
		{Pass: "secure", Fired: now.Add(-9 * time.Hour), Ran: now.Add(-9 * time.Hour)},
	} {
		f.Version = record.Version
		w.json(filepath.Join(w.Root, atlas, record.PassesDir, f.Pass+".json"), f)
	}
	return w, inbox.Options{Root: w.Root, Silent: 10 * minute, Days: 7}
}

var chores = []string{
	"Cache the exchange rates for an hour", "Name the row in an import error", "Page the list of accounts", "Drop the unused thumbnail job",
	"Keep the cursor after a refresh", "Accept dates without a year", "Log slow queries", "Sort places by distance",
}

// Past writes some ended runs, spread over a period that ends some hours ago.
func (w *Writer) Past(now time.Time, runs int, period time.Duration, repos ...string) {
	random := rand.New(rand.NewPCG(1, 2))
	about := func(d time.Duration) time.Duration { return time.Duration(float64(d) * (0.6 + 0.8*random.Float64())) }
	for i := range runs {
		left := float64(runs-1-i) / float64(runs) // older runs go worse
		at := now.Add(-4*time.Hour - time.Duration(left*left*float64(period)/2+left*float64(period)/2))
		c := w.Open(repos[i%len(repos)], "pickup", at, "").Job(record.Ticket, 1000+i, chores[random.IntN(len(chores))])
		c.Stage("setup", about(30*time.Second)).Session("generator", "", about(14*minute), about(minute).Minutes()*(1.2+left)).Stage("verifier", about(3*minute))
		if random.Float64() < 0.15+left/2 {
			c.Session("generator", "gate", about(6*minute), 0.7).Stage("verifier", about(3*minute))
		}
		c.Session("skeptic", "", about(4*minute), 0.35).Pull(20_000+i).Stage("ci", about(7*minute))
		if random.Float64() < 0.04+left/3 {
			c.Add(record.Event{Kind: record.KindStop, Status: new(4), Text: "a person stopped it", Request: "stop"})
		} else {
			c.land().Stop(0, "merged", "")
		}
	}
}

func (c *Command) land() *Command {
	return c.Stage("merge", 25*time.Second).Add(record.Event{Kind: record.KindLanded})
}

func (c *Command) review(takes time.Duration, usd float64, report string) *Command {
	return c.Session("skeptic", "", takes, usd).File("skeptic-"+strconv.Itoa(c.sessions["skeptic"]-1)+".md", report)
}

func (w *Writer) quietNights(latest time.Time) {
	for night := range 3 {
		c := w.Open(atlas, record.NightDriver, latest.AddDate(0, 0, night-3), "")
		for task := 2*night + 1; task <= 2*night+2; task++ {
			c.Job(record.Task, task, chores[task]).written().review(4*minute, 0.3, approval).Pull(60+task).Stage("ci", 7*minute).land()
		}
		c.Stop(0, "done: 2 task(s) landed tonight", "")
	}
}

func (w *Writer) night(at time.Time) {
	plan := record.Plan{Version: record.Version, Path: "docs/import-plan.md"}
	for i, title := range []string{
		"Describe a statement", "Read CSV statements", "Read OFX statements", "Match transfers between accounts",
		"Round foreign amounts once", "Preview an import", "Undo an import",
	} {
		plan.Tasks = append(plan.Tasks, record.PlanTask{ID: strconv.Itoa(i + 1), Title: title, State: "pending"})
	}
	plan.Tasks[0].State = "landed"
	c := w.Open(ledger, record.NightDriver, at, "")
	w.json(filepath.Join(c.dir(), record.PlanFile), plan)
	task := func(n int, takes time.Duration, usd float64) *Command {
		return c.Job(record.Task, n, plan.Tasks[n-1].Title).Stage("setup", 40*time.Second).Session("generator", "", takes, usd).
			File("generator-0.jsonl", stream).Stage("verifier", 170*time.Second).File("check-0.log", checkLog+"CHECK OK\n")
	}
	task(2, 13*minute, 1.42).review(4*minute, 0.31, approval).Pull(212).Stage("ci", 6*minute).land()
	task(3, 17*minute, 1.96).review(5*minute, 0.38, refutation).Session("generator", "gate", 6*minute, 0.64).Stage("verifier", 3*minute).
		review(3*minute, 0.27, approval).Pull(213).Stage("ci", 7*minute).land()
	task(4, 11*minute, 1.18).review(4*minute, 0.29, approval).Pull(214).Stage("ci", 8*minute).land()
	task(5, 15*minute, 1.71).review(4*minute, 0.33, doubt).Session("generator", "gate", 7*minute, 0.82).Stage("verifier", 3*minute).review(4*minute, 0.34, doubt).Pull(215)
	c.Add(record.Event{Kind: record.KindBlocked, Text: "the skeptic refuted it twice: the evidence is in " + c.URL("pull/215")})
	c.Stop(1, "task 5 is blocked", "mend the branch and retry, or skip the task")
}

func (w *Writer) ticket(repo string, number int, title string, at time.Time) *Command {
	return w.Open(repo, "pickup", at, "").Job(record.Ticket, number, title).Stage("setup", 30*time.Second)
}

func (c *Command) written() *Command {
	return c.Session("generator", "", 12*minute, 1.35).File("generator-0.jsonl", stream).Stage("verifier", 3*minute).File("check-0.log", checkLog+"CHECK OK\n")
}

func (w *Writer) waiting(now time.Time) {
	c := w.ticket(atlas, 88, "Search should forgive a missing accent", now.Add(-3*time.Hour)).written().review(4*minute, 0.3, approval).Pull(93).Stage("ci", 9*minute)
	c.Stop(1, "CI is still red after 5 repairs: "+c.URL("actions/runs/7041"), "read the draft pull request")

	c = w.ticket(ledger, 207, "Close the books at the end of a year", now.Add(-5*time.Hour)).Session("generator", "", 4*minute, 0.41)
	c.Mark(record.MarkQuestion, c.URL("issues/207"), "Does the year end on 31 December, or on a date that each account chooses?").Stop(0, "it asked a question", "")

	c = w.Open(atlas, "secure", now.Add(-9*time.Hour), "").Job(record.Secure, 0, "Security audit").Session("audit", "", 21*minute, 2.4)
	c.Add(record.Event{Kind: record.KindMark, Mark: record.MarkFinding, URL: c.URL("security/advisories/GHSA-0000-0000-0001"), Text: "A tile's path can leave the cache folder"})
	c.Stop(0, "1 finding recorded", "")
}

func (w *Writer) ready(now time.Time) {
	facts := map[string]map[string]inbox.Fact{ledger: {}, atlas: {}}
	for i, pull := range []struct {
		repo, title string
		issue       int
		ci          inbox.CI
		conflict    bool
	}{
		{ledger, "Export a report as a spreadsheet", 209, inbox.CIGreen, false},
		{atlas, "Draw cycle routes above roads", 84, inbox.CIGreen, true},
		{atlas, "Remember the last zoom level", 81, inbox.CIPending, false},
	} {
		c := w.ticket(pull.repo, pull.issue, pull.title, now.Add(-time.Duration(50+70*i)*minute)).written().review(4*minute, 0.3, approval).Pull(pull.issue+10).Stage("ci", 7*minute)
		url := c.URL("pull/" + strconv.Itoa(pull.issue+10))
		c.Add(record.Event{Kind: record.KindMark, Mark: record.MarkUnaddressed, Counts: map[string]int{"standards": i, "spec": 0}})
		c.Mark(record.MarkReady, url, "").Stop(0, "ready for review", "")
		facts[pull.repo][url] = inbox.Fact{URL: url, Seen: now, State: "open", CI: pull.ci, Conflict: pull.conflict}
	}
	for repo, items := range facts {
		w.check(inbox.SaveFacts(filepath.Join(w.Root, repo), inbox.Facts{Items: items}))
	}
}

func (w *Writer) working(now time.Time) {
	c := w.ticket(atlas, 90, "Load tiles ahead of the viewport", now.Add(-22*minute)).Session("generator", "", 12*minute, 1.35).Stage("verifier", 9*minute)
	c.File("check-0.log", checkLog).Live()

	w.ticket(ledger, 211, "Show a running balance", now.Add(-23*minute)).written().review(4*minute, 0.3, approval).Pull(221).Stage("ci", 0).Live()

	c = w.ticket(ledger, 216, "Split one payment across categories", now.Add(-6*minute)).Begin("generator", "")
	c.At = now
	c.File("generator-0.jsonl", stream).Live()
}
