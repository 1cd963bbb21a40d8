// Trials does the steps of `nightshift experiment` that parse, count or copy.
package main

import (
	"errors"
	"fmt"
	"os"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/job"
	"nightshift/tools/internal/trials"
)

func main() {
	cli.Main(cli.Verbs("trials",
		cli.Verb{Name: "plan", Summary: "show what an Experiment would take, ask, and print its id or none", Run: plan},
		cli.Verb{Name: "start", Summary: "fix the Bar of the Experiment with that id, or resume it", Run: start},
		step("build ARM LOG", "make the baseline or the candidate ready", 2, func(r *trials.Run, args []string) error { return r.Build(args[0], args[1]) }),
		step("waiting", "status 1 if there is nothing for a worker to start", 0, func(r *trials.Run, _ []string) error { return r.Waiting() }),
		step("next", "take a job, and write its type to $NIGHTSHIFT_RUN/next", 0, func(r *trials.Run, _ []string) error {
			kind, err := r.Next()
			return errors.Join(err, command.Write("next", string(kind)))
		}),
		jobStep("prepare", "give a Trial its repository, settings and sandbox", (*trials.Run).Prepare),
		jobStep("end", "record how a Trial ended", (*trials.Run).End),
		jobStep("check", "run a task's code Graders, and write its blind packet", (*trials.Run).Check),
		jobStep("grader", "make the sandbox of a fresh model Grader", (*trials.Run).BeginGrader),
		jobStep("score", "record what a model Grader said", (*trials.Run).Score),
		step("pause FILE", "record why the Experiment stops early", 1, func(r *trials.Run, args []string) error { return r.PauseFor(args[0]) }),
		step("conclude", "clean up, and say the Verdict in a sentence", 0, func(r *trials.Run, _ []string) error { return r.Conclude(os.Stdout) }),
		step("result", "print the results; status 1 unless they are a pass", 0, func(r *trials.Run, _ []string) error { return r.Result(os.Stdout) }),
	))
}

func planned(args []string) (*trials.Request, *evals.Experiment, error) {
	request, err := trials.ParseRequest(args)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := command.Context()
	defer cancel()
	e, err := request.Plan(ctx)
	return request, e, err
}

func plan(args []string) error {
	request, e, err := planned(args)
	if why, ok := errors.AsType[trials.NothingToTest](err); ok {
		fmt.Fprintln(os.Stderr, "nightshift: no Experiment:", why)
		_, err = fmt.Println("none")
		return err
	} else if err != nil {
		return err
	}
	if err := request.Propose(e, os.Stderr); err != nil || request.DryRun {
		return err
	}
	_, err = fmt.Println(e.ID)
	return err
}

func start(args []string) error {
	if len(args) == 0 || command.Dir() == "" {
		return cli.Errorf(cli.BadInput, "only a driver can start an Experiment").Hint("run `nightshift experiment`")
	}
	request, e, err := planned(args[1:])
	if err != nil {
		return err
	}
	if e.ID != args[0] {
		return cli.Errorf(cli.Refused, "an Arm has moved since Experiment %s was shown", args[0]).Hint("run the command again")
	}
	return request.Start(e)
}

func step(synopsis, summary string, operands int, do func(*trials.Run, []string) error) cli.Verb {
	return cli.Operands("trials", synopsis, summary, operands, operands, func(args []string) error {
		ctx, cancel := command.Context()
		defer cancel()
		run, err := trials.Open(ctx)
		if err != nil {
			return err
		}
		return do(run, args)
	})
}

func jobStep(name, summary string, do func(*trials.Run, job.Dir) error) cli.Verb {
	return step(name+" JOB", summary, 1, func(r *trials.Run, args []string) error { return do(r, job.Dir(args[0])) })
}
