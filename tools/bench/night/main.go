// Command night measures what the loop itself costs, with an instant agent, verifier and CI.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/nighttest"
)

const (
	rounds = 5
	batch  = 5 // tasks in a night
)

// plan has a task for every one that is landed below, and some to spare.
const plan = `awk 'BEGIN { for (i = 1; i <= 40; i++) printf "# Task %d: Number %d\n\nDo it.\n\n", i, i }' >plan.md
`

const history = `awk 'BEGIN { for (i = 1; i <= 100000; i++)
	printf "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata 2\nc\nM 644 inline count\ndata %d\n%d\n", 1e9 + i, length(i ""), i }' |
	git fast-import --quiet
git reset -q
`

// floor is the git commands that any tool needs to land a change, with no review and no GitHub.
const floor = `cd ../floor
git fetch -q && git checkout -q -B task origin/floor
echo $$ >>file && git add -A && git commit -qm Change && git push -q -f origin task
git checkout -q --detach origin/floor && git merge -q --no-ff -m Merge task && git push -q origin HEAD:floor`

func main() {
	cli.Main(func([]string) error {
		bench.Header("repository", "work", "time", "requests", "bare git", "ratio")
		return errors.Join(measure("new", plan, 0), measure("100,000 commits, 5,000 pull requests", history+plan, 5000))
	})
}

func measure(name, prepare string, oldPulls int) error {
	toolkit, err1 := os.Getwd()
	work, err2 := os.MkdirTemp("", "bench")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	w, err := nighttest.NewWorld(toolkit, work, prepare)
	if err != nil {
		return err
	}
	defer w.Server.Close()
	if err := w.AddMerged(oldPulls, "land"); err != nil {
		return err
	}
	if _, err := w.Sh(`git clone -q --bare "$ORIGIN" ../floor.git && git -C ../floor.git branch floor main && git clone -q ../floor.git ../floor`); err != nil {
		return err
	}

	requests := map[string]int{}
	night := func(max int, want string) func() error {
		return func() error {
			log := w.Getenv("NIGHTSHIFT_STANDIN_LOG")
			before := len(w.Lines(log))
			out, err := w.Sh("exec loop/land.sh", fmt.Sprint("MAX=", max))
			if err == nil && !strings.Contains(out, want) {
				err = fmt.Errorf("the night went wrong:\n%s", out)
			}
			requests[want] = len(w.Lines(log)) - before
			return err
		}
	}
	one, many := "done: 1 task", fmt.Sprintf("done: %d task", batch)
	times, err := bench.Medians(rounds, night(1, one), night(batch, many), func() error { _, err := w.Sh(floor); return err })
	if err != nil {
		return err
	}
	row := func(work string, took time.Duration, count float64) {
		bench.Row(name, work, bench.Millis(took), fmt.Sprintf("%.3g", count), bench.Millis(times[2]), bench.Ratio(took, times[2]))
	}
	row(fmt.Sprintf("a task, in a night of %d", batch), times[1]/batch, float64(requests[many])/batch)
	row("a whole night of one task", times[0], float64(requests[one]))

	if _, err := w.Sh("nightshift freeze"); err != nil {
		return err
	}
	frozen, err := bench.Medians(rounds, night(1, "frozen"))
	if err == nil {
		bench.Row(name, "a frozen night", bench.Millis(frozen[0]), fmt.Sprint(requests["frozen"]), "", "")
	}
	return err
}
