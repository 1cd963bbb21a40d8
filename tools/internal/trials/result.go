package trials

import (
	"cmp"
	"fmt"
	"io"

	"nightshift/tools/internal/barstats"
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/record"
)

// PauseFor records the reason that a file gives.
func (r *Run) PauseFor(file string) error {
	reason, _, _ := record.ReadWhy(file)
	return r.Pause(cmp.Or(reason, "a step failed and gave no reason"))
}

// Conclude removes the repositories, unless a recheck may still want them.
func (r *Run) Conclude(out io.Writer) error {
	if !r.Finished() {
		return cli.Errorf(cli.Unknown, "the workers of Experiment %s ended before it did", r.ID).Hint("the same command carries on from here")
	}
	if view := r.View(); view.Verdict == evals.WaitingOnRechecks {
		fmt.Fprintf(out, "Experiment %s waits for you: `nightshift recheck %s --pending`\n", r.ID, r.ID)
	} else {
		fmt.Fprintf(out, "the Verdict of Experiment %s is %s\n", r.ID, view.Verdict)
	}
	return r.Tidy()
}

// Result ends on a line for scripts.
func (r *Run) Result(out io.Writer) error {
	view := r.View()
	if r.Finished() {
		fmt.Fprintf(out, "\n%s\n", view.Text())
	} else {
		view.Verdict = evals.Paused
	}
	fmt.Fprintln(out, "experiment", r.ID, view.Verdict)
	if view.Verdict != string(barstats.Pass) {
		return cli.Quietly(cli.Refused)
	}
	return nil
}
