// Command console times the Console over 10,000 Commands, and weighs it at rest.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/shirou/gopsutil/v4/process"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/console/consoletest"
	"nightshift/tools/internal/console/sample"
	"nightshift/tools/internal/nighttest"
	"nightshift/tools/internal/record"
)

const (
	commands = 10_000
	waiting  = 60 // more than a section shows at first
	rounds   = 21
	rest     = time.Minute // long enough for all that the server does now and then
)

func main() { cli.Main(run) }

func run([]string) error {
	toolkit, err1 := os.Getwd()
	work, err2 := os.MkdirTemp("", "bench")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	world, err := nighttest.NewWorld(toolkit, work, "")
	if err != nil {
		return err
	}
	defer world.Server.Close()
	w := &sample.Writer{Root: filepath.Join(world.Getenv("HOME"), ".local/state/nightshift"), Scratch: world.Path("run"), Owner: "github.com/acme"}
	defer w.Close()
	live := fill(w)
	if err := errors.Join(w.Err, world.AddIssues(waiting)); err != nil {
		return err
	}
	c, err := consoletest.Start(world.Command("exec nightshift console --port 0"))
	if err != nil {
		return err
	}
	defer func() { _ = c.Stop() }()

	bench.Header("at 10,000 Commands", "Console", "against", "its time", "ratio")
	if err := pages(c, live); err != nil {
		return err
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		fmt.Println("\nchromium is absent, so no open page was measured")
		return nil //nolint:nilerr // a benchmark names what it lacks
	}
	return inBrowser(path, c, live)
}

// fill writes the Commands, and gives the one that is live.
func fill(w *sample.Writer) *sample.Command {
	now := time.Now()
	w.Past(now, commands-waiting-1, 365*24*time.Hour, "app")
	for i := range waiting {
		w.Open("app", "ticket", now.Add(-time.Hour), "").Job(record.Ticket, i+1, "An issue").Stop(1, fmt.Sprint("failure ", i), "")
	}
	live := w.Open("app", "ticket", now, "").Job(record.Ticket, waiting+1, "Live").Stage("verifier", 0).Live()
	lines := strings.Repeat("ok    some/package    0.12s\n", 4000)
	live.File("small.log", lines).File("huge.log", "")
	w.Err = errors.Join(w.Err, os.Truncate(filepath.Join(live.JobDir, "huge.log"), 1<<30))
	return live.File("huge.log", lines)
}

func pages(c *consoletest.Console, live *sample.Command) error {
	get := func(path string) func() error {
		return func() error {
			reply, err := c.Ask("GET", path)
			if err == nil && reply.Status != 200 {
				err = fmt.Errorf("%s: status %d", path, reply.Status)
			}
			return err
		}
	}
	period := 0
	metrics := func() error { // each differs from the last, which the server keeps
		period++
		return get([]string{"/metrics?weeks=26", "/metrics?weeks=52"}[period%2])()
	}
	files, static := "/commands/"+live.ID+"/files/"+filepath.Base(live.JobDir), get("/static/base.css")
	for _, row := range []struct {
		name, against string
		ours, floor   func() error
	}{
		{"the Inbox", "a static file", get("/"), static},
		{"the Inbox with details", "a static file", get("/?row=" + live.ID), static},
		{"Metrics", "a static file", metrics, static},
		{"a 1 GiB log", "a 110 KiB log", get(files + "/huge.log"), get(files + "/small.log")},
	} {
		times, err := bench.Medians(rounds, row.ours, row.floor)
		if err != nil {
			return err
		}
		bench.Row(row.name, bench.Millis(times[0]), row.against, bench.Millis(times[1]), bench.Ratio(times[0], times[1]))
	}
	return nil
}

func inBrowser(path string, c *consoletest.Console, live *sample.Command) error {
	browser, quit, err := consoletest.Browser(path)
	defer quit()
	if err != nil {
		return err
	}
	tab, closeTab, err := consoletest.Tab(browser)
	defer closeTab()
	if err != nil {
		return err
	}
	tab, cancel := context.WithTimeout(tab, 10*time.Minute)
	defer cancel()
	if err := chromedp.Do(tab, chromedp.Navigate(c.Link)); err != nil {
		return err
	}
	var delays []time.Duration
	var slowest time.Duration
	for i := range rounds {
		time.Sleep(time.Duration(300+i*13) * time.Millisecond) // out of step with the server's polling
		stage := fmt.Sprintf("step-%d-", i)
		live.At = time.Now()
		live.Stage(stage, 0)
		if _, err := chromedp.Run(tab, chromedp.Evaluate[bool](fmt.Sprintf(`new Promise((done) => {
			const look = () => document.getElementById("working").textContent.includes(%q) && done(true);
			document.addEventListener("shown", look);
			look();
		})`, stage), chromedp.EvalAwaitPromise)); err != nil {
			return err
		}
		delays = append(delays, time.Since(live.At))
		slowest = max(slowest, delays[i])
	}
	fmt.Printf("\nAn event reaches an open page in %s, and the slowest of %d in %s.\n", bench.Millis(bench.Median(delays)), rounds, bench.Millis(slowest))

	server := &process.Process{Pid: int32(c.Process.Pid)}
	before, err1 := server.Times()
	time.Sleep(rest)
	after, err2 := server.Times()
	memory, err3 := server.MemoryInfo()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	used := after.User + after.System - before.User - before.System
	fmt.Printf("Idle for a minute with that page open, the server takes %.2f%% of a core and %d MiB.\n", 100*used/rest.Seconds(), memory.RSS>>20)
	return nil
}
