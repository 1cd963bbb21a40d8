// Times `nightshift metrics` against reading the same records.
package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/record/recordtest"
)

func main() {
	cli.Main(func([]string) error {
		bench.Header("Commands", "nightshift metrics", "time", "cat of every record", "ratio to cat")
		return cmp.Or(measure(100), measure(10_000))
	})
}

func measure(count int) error {
	home, err := os.MkdirTemp("", "metrics")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	state := filepath.Join(home, "state")
	toolkit, err := filepath.Abs("bin/nightshift")
	if err := cmp.Or(err, recordtest.Many(state, count, 365*24*time.Hour, time.Now(), uint64(time.Now().UnixNano()))); err != nil {
		return err
	}
	run := func(name string, args ...string) func() error {
		return func() error {
			cmd := exec.Command(name, args...)
			cmd.Dir, cmd.Stderr = home, os.Stderr
			cmd.Env = []string{"HOME=" + home, "STATE_DIR=" + state, "PATH=" + os.Getenv("PATH")}
			return cmd.Run()
		}
	}
	records, _ := os.ReadDir(filepath.Join(state, "commands"))
	names := []string{"weekly trends", "weekly trends, as JSON", "one run", "weekly trends, with the caches deleted"}
	times, err := bench.Medians(5,
		run(toolkit, "metrics"), run(toolkit, "metrics", "--json"), run(toolkit, "metrics", records[count/2].Name()),
		run("sh", "-c", `rm -f state/*.cache && "$0" metrics`, toolkit),
		run("find", "state/commands", "-type", "f", "-exec", "cat", "{}", "+"))
	if err != nil {
		return err
	}
	floor := times[len(names)]
	for i, name := range names {
		bench.Row(fmt.Sprint(count), name, bench.Millis(times[i]), bench.Millis(floor), bench.Ratio(times[i], floor))
	}
	return nil
}
