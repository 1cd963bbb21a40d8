// Command pickup measures Passes that have nothing to do, and Pickups that race.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/nighttest"
)

const racers, issues = 8, 40

func main() {
	cli.Main(func([]string) error {
		bench.Header("work", "time", "requests", "floor", "ratio")
		return errors.Join(in(skipped), in(idle(10)), in(idle(10_000)), in(race))
	})
}

func in(measure func(*nighttest.World) error) error {
	toolkit, err1 := os.Getwd()
	work, err2 := os.MkdirTemp("", "bench")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	w, err := nighttest.NewWorld(toolkit, work, "")
	if err != nil {
		return err
	}
	defer w.Server.Close()
	w.Env = append(w.Env, "NIGHTSHIFT_PICKUP_WAIT_MINUTES=0")
	return measure(w)
}

// row times a Pickup that must say want, beside a floor.
func row(w *nighttest.World, name, want, floor string) error {
	log, requests := w.Getenv("NIGHTSHIFT_STANDIN_LOG"), 0
	times, err := bench.Medians(15, func() error {
		before := len(w.Lines(log))
		out, err := w.Sh("exec nightshift pickup base main")
		if requests = len(w.Lines(log)) - before; err == nil && !strings.Contains(out, want) {
			return fmt.Errorf("the Pickup said: %s", out)
		}
		return err
	}, func() error { _, err := w.Sh("exec " + floor); return err })
	if err == nil {
		bench.Row(name, bench.Millis(times[0]), fmt.Sprint(requests), "`"+floor+"`, "+bench.Millis(times[1]), bench.Ratio(times[0], times[1]))
	}
	return err
}

func skipped(w *nighttest.World) error {
	busy := w.Command(`issue One && exec nightshift ticket 1`, `AGENT_CMD=touch "$WORK/busy"; exec sleep 600`)
	if err := busy.Start(); err != nil {
		return err
	}
	_, err := w.Sh(`await test -e "$WORK/busy"`)
	err = errors.Join(err, row(w, "a Pass skipped by the Command limit", "Command limit", "git remote get-url origin"))
	return errors.Join(err, busy.Process.Signal(os.Interrupt), busy.Wait())
}

func idle(open int) func(*nighttest.World) error {
	return func(w *nighttest.World) error {
		if err := w.AddIssues(open); err != nil {
			return err
		}
		return row(w, fmt.Sprintf("an idle Pickup, %d open issues", open), "no issue is Ready", "git fetch -q")
	}
}

// race gives each Pickup a machine of its own, and runs it until it finds nothing.
func race(w *nighttest.World) error {
	if err := w.AddIssues(issues, "ready-for-agent"); err != nil {
		return err
	}
	start, failures := time.Now(), make([]error, racers)
	var group sync.WaitGroup
	for i := range racers {
		group.Go(func() {
			home := w.Path(fmt.Sprint("machine-", i))
			for out := "STOP: done"; strings.Contains(out, "STOP: done") && failures[i] == nil; {
				out, failures[i] = w.Sh("exec nightshift pickup", "XDG_CACHE_HOME="+home, "STATE_DIR="+home+"/state", "WORKTREE="+home+"/work")
			}
		})
	}
	group.Wait()
	took := time.Since(start)
	out, err := w.Sh("stand-in pulls | grep -c ' open '")
	sessions := len(w.Lines("calls"))
	bench.Row(fmt.Sprintf("%d Pickups race over %d issues: %s pull requests, %d sessions", racers, issues, out, sessions),
		bench.Millis(took), fmt.Sprint(len(w.Lines(w.Getenv("NIGHTSHIFT_STANDIN_LOG")))), "", "")
	if out != fmt.Sprint(issues) {
		err = errors.Join(err, errors.New("there must be one pull request for each issue"))
	}
	return errors.Join(append(failures, err)...)
}
