// Command plan times task-brief, check-parse, record and report against the least that each job can cost.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
)

func main() { cli.Main(run) }

func run([]string) error {
	dir, err := os.MkdirTemp("", "nightshift-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	at := func(name string) string { return filepath.Join(dir, name) }
	if err := prepare(at); err != nil {
		return err
	}
	// A process that ends with another status has not done the job.
	process := func(status int, program string, args ...string) func() error {
		return func() error {
			cmd := exec.Command(program, args...)
			cmd.Env = append(os.Environ(), "NIGHTSHIFT_RUN="+at("run"), "NIGHTSHIFT_COMMAND=tonight")
			if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
				return fmt.Errorf("%v: %w", cmd, cmp.Or(err, errors.New("exit status 0")))
			}
			return nil
		}
	}
	morning := func(state string) func() error {
		return func() error {
			return cmp.Or(write(at("run/settings/STATE_DIR"), at(state), 1), process(0, "bin/report", "morning")())
		}
	}
	for _, args := range [][]string{{"open", "--driver", "land"}, {"job", "--id", "1"}} {
		if err := process(0, "bin/record", args...)(); err != nil {
			return err
		}
	}
	job, err := os.ReadFile(at("run/job"))
	if err != nil {
		return err
	}
	cat := func(name string) func() error { return process(0, "cat", at(name)) }
	verifier := func(status int, log string) func() error {
		return process(status, "bin/check-parse", "verifier", "--exit", fmt.Sprint(status), at(log), at("out"))
	}

	bench.Header("whole process", "ours", "floor", "the floor is", "ours / floor")
	for _, row := range []struct {
		name, floorName string
		rounds          int
		ours, floor     func() error
	}{
		{"`record stage`", "`cat` of a line", 100, process(0, "bin/record", "stage", "--job", string(bytes.TrimSpace(job)), "gate"), cat("review")},
		{"`check-parse review`", "`cat` of the report", 100, process(0, "bin/check-parse", "review", at("review"), at("out")), cat("review")},
		{"`check-parse verifier`, green, 256 MiB", "`tail -n 1`", 100, verifier(0, "log"), process(0, "tail", "-n", "1", at("log"))},
		{"`check-parse verifier`, red, 256 MiB", "`grep -cE` for three words", 3, verifier(1, "log"), process(1, "grep", "-cE", "FAIL|error|panic", at("log"))},
		{"`task-brief`, 10 tasks", "`cat` of the plan", 100, process(0, "bin/task-brief", at("small.md"), "7"), cat("small.md")},
		{"`task-brief`, 5,000 tasks", "`cat` of the plan", 10, process(0, "bin/task-brief", at("large.md"), "7"), cat("large.md")},
		{"`report morning`, 10,000 records", "the same with one record", 30, morning("many"), morning("one")},
	} {
		times, err := bench.Medians(row.rounds, row.ours, row.floor)
		if err != nil {
			return err
		}
		bench.Row(row.name, bench.Millis(times[0]), bench.Millis(times[1]), row.floorName, bench.Ratio(times[0], times[1]))
	}
	return nil
}

func prepare(at func(string) string) error {
	const passing = "=== RUN   TestReadsRows\n    rows_test.go:41: read 128 rows from testdata/rows.csv\n--- PASS: TestReadsRows (0.01s)\n"
	block := strings.Repeat(passing, 1<<20/len(passing)) + "CHECK OK\n"
	err := cmp.Or(
		write(at("run/settings/STATE_DIR"), at("state"), 1),
		write(at("review"), "VERDICT: OK\n", 1),
		write(at("log"), block, 256),
		write(at("small.md"), plan(10), 1),
		write(at("large.md"), plan(5000), 1),
	)
	for state, count := range map[string]int{"one": 1, "many": 10000} {
		for n := range count {
			start := time.Now().AddDate(0, 0, n-count).Format(time.RFC3339)
			events := fmt.Sprintf(`{"version":1,"time":%q,"kind":"open","driver":"land"}`+"\n"+`{"version":1,"time":%[1]q,"kind":"stop","text":"frozen"}`+"\n", start)
			err = cmp.Or(err, write(at(fmt.Sprintf("%s/commands/%05d/events.jsonl", state, n)), events, 1))
		}
	}
	return err
}

func plan(tasks int) string {
	var text strings.Builder
	for n := range tasks {
		fmt.Fprintf(&text, "## Task %d: Read rows\n\n%s\n```go\n%s```\n\n", n+1,
			strings.Repeat("- [ ] Add a **test** for `Read`, and see it fail.\n", 5), strings.Repeat("\trows := Read(file)\n", 10))
	}
	return text.String()
}

func write(path, text string, times int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	for n := 0; n < times && err == nil; n++ {
		_, err = file.WriteString(text)
	}
	return cmp.Or(err, file.Close())
}
