// Scaffold writes the files that set a repository up and that schedule it.
package main

import (
	"os"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/scaffold"
	"nightshift/tools/internal/schedule"
)

func main() {
	cli.Main(cli.Verbs("scaffold",
		cli.Verb{Name: "init", Summary: "set this repository up for its first night", Run: initialise},
		cli.Verb{Name: "schedule", Summary: "install, test or remove a schedule", Run: cli.Verbs("nightshift schedule",
			cli.Verb{Name: "install", Summary: "run the night, or a Pass, by launchd, systemd, cron or GitHub Actions", Run: install},
			cli.Verb{Name: "test", Summary: "prove, for free, that it can run in the scheduler's bare environment", Run: test},
			cli.Verb{Name: "remove", Summary: "end the schedule", Run: remove},
		)},
	))
}

func initialise(args []string) error {
	flags := cli.NewFlags(`nightshift init [--plan FILE] [--quality]

Write loop/, .claude/ and a first scripts/check in this repository. Files that exist are kept.`)
	plan := flags.String("plan", "", "the plan's `FILE`; if there is none, an example is written there")
	quality := flags.Bool("quality", false, "also write the quality gate: quality/, scripts/quality and scripts/memory")
	if _, err := flags.Parse(args, 0, 0); err != nil {
		return err
	}
	checkout, err := scaffold.Open(".", os.Stdout)
	if err != nil {
		return err
	}
	if err := checkout.Init(*plan); err != nil || !*quality {
		return err
	}
	return checkout.AddQuality()
}

const choices = " [land|pickup|architect|secure] [FLAG...]\n\n"

func install(args []string) error {
	var r schedule.Request
	flags := cli.NewFlags("nightshift schedule install" + choices + "Schedule the night, or a Pass, in place of its earlier schedule.")
	flags.BoolVar(&r.Print, "print", false, "print the files and install nothing")
	flags.StringArrayVar(&r.Env, "env", nil, "also give the run this shell's variable `NAME`")
	flags.StringVar(&r.Toolkit, "toolkit", "", "for actions, the `OWNER/REPO[@REF]` that holds nightshift's source")
	return request(&r, flags, args, schedule.Install)
}

func test(args []string) error {
	flags := cli.NewFlags("nightshift schedule test" + choices + "Run MAX=0 loop/land.sh and nightshift doctor with only the scheduler's environment.")
	return request(&schedule.Request{}, flags, args, schedule.Test)
}

func remove(args []string) error {
	flags := cli.NewFlags("nightshift schedule remove" + choices + "End this checkout's schedule for the night, or for a Pass.")
	return request(&schedule.Request{}, flags, args, schedule.Remove)
}

// request reads what the verbs share. All take a time, so that one can be swapped for another on a command line.
func request(r *schedule.Request, flags *cli.Flags, args []string, verb func(schedule.Request) error) error {
	flags.StringVar(&r.With, "with", "", "launchd, systemd, cron or actions, in place of the `SCHEDULER` in use or this machine's own")
	when := flags.String("at", "02:00", "run daily at this local `TIME`")
	every := flags.String("every", "", "run at this `INTERVAL` instead, such as 5m (the default for pickup)")
	operands, err := flags.Parse(args, 0, 1)
	if err != nil {
		return err
	}
	r.Pass, r.Out = append(operands, "land")[0], os.Stdout
	switch {
	case flags.Changed("at") && flags.Changed("every"):
		return cli.Errorf(cli.BadInput, "--at and --every exclude each other").Hint("give one of them")
	case flags.Changed("every"):
		*when = "every " + *every
	case !flags.Changed("at") && r.Pass == "pickup":
		*when = "every 5m"
	}
	if r.When, err = schedule.ParseWhen(*when); err != nil {
		return err
	}
	return verb(*r)
}
