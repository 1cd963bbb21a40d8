// Command status times the Inbox of 10,000 Commands against merely reading their records.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/inbox"
	"nightshift/tools/internal/record/recordtest"
)

const commands = 10_000

func main() { cli.Main(run) }

func run([]string) error {
	home, err := os.MkdirTemp("", "nightshift-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	bench.Header("at 10,000 Commands", "ours", "cat of every record", "ours ÷ cat")
	for _, days := range []int{365, 5} {
		if err := measure(home, days); err != nil {
			return err
		}
	}
	return nil
}

func measure(home string, days int) error {
	state, now := filepath.Join(home, fmt.Sprint(days)), time.Now()
	if err := recordtest.Many(state, commands, time.Duration(days)*24*time.Hour, now, 1); err != nil {
		return err
	}
	// With GitHub's answer fresh, status makes no request.
	if err := inbox.SaveFacts(state, inbox.Facts{Health: inbox.Health{Asked: now, Answered: now}}); err != nil {
		return err
	}
	process := func(args ...string) func() error {
		return func() error {
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "STATE_DIR=" + state, "PATH=" + os.Getenv("PATH")}
			return cmd.Run()
		}
	}
	nightshift, err := filepath.Abs("loop/nightshift")
	if err != nil {
		return err
	}
	last, err := inbox.New(inbox.Options{StateDir: state}).Row("#20001", now)
	if err != nil {
		return err
	}
	server := inbox.New(inbox.Options{StateDir: state, Days: 7})
	names := []string{"status", "status --json", "show", "status, index deleted", "a server's refresh, one new Command"}
	times, err := bench.Medians(9,
		process(nightshift, "status"), process(nightshift, "status", "--json"), process(nightshift, "show", last.ID),
		process("sh", "-c", `rm "$STATE_DIR"/index-* && exec "$0" status`, nightshift),
		func() error {
			defer server.Refresh(now)
			return recordtest.New(state, "land", now).Stop(4, "frozen").Write()
		},
		process("find", state, "-name", "events.jsonl", "-exec", "cat", "{}", "+"))
	if err != nil {
		return err
	}
	floor := times[len(names)]
	for i, name := range names {
		bench.Row(fmt.Sprintf("%s (over %d days)", name, days), bench.Millis(times[i]), bench.Millis(floor), bench.Ratio(times[i], floor))
	}
	return nil
}
