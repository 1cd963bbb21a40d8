package main

import (
	"fmt"
	"os"
	"time"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/evals"
)

func releaseVerdict(args []string) error {
	flags := cli.NewFlags("evals verdict ID FILE [--wait]\n\nPrints an Experiment's Verdict, and writes to FILE what a release's summary says of it.")
	wait := flags.Bool("wait", false, "wait for the rechecks")
	operands, err := flags.Parse(args, 2, 2)
	if err != nil {
		return err
	}
	repo, err := evals.Open()
	if err != nil {
		return err
	}
	ctx, done := command.Context()
	defer done()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		view, err := repo.View(operands[0])
		if err != nil {
			return err
		}
		if !*wait || view.Verdict != evals.WaitingOnRechecks {
			fmt.Println(view.Verdict)
			return os.WriteFile(operands[1], []byte(releaseText(view)), 0o600)
		}
		if err := command.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// releaseText is published, so it names suites and never their tasks.
func releaseText(view evals.View) string {
	text := fmt.Sprintf("\nExperiment %s, against the last release: %s", view.ID, view.Verdict)
	if view.AllAdvisory {
		text += ", as every suite is advisory"
	}
	text += ".\n\n"
	for _, suite := range view.Suites {
		kind := "Suite"
		if suite.Advisory {
			kind = "Advisory suite"
		}
		text += fmt.Sprintf("- %s %s: %s\n", kind, suite.Name, suite.Verdict)
	}
	return text
}
