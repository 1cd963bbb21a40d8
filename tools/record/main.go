// Command record appends an event to the running Command's record, and its line to the journal.
package main

import (
	"fmt"
	"slices"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/record"
)

func main() {
	cli.Main(cli.Verbs("record",
		cli.Verb{Name: "open", Summary: "start the record, and prune old ones", Run: open},
		cli.Verb{Name: "job", Summary: "start a job, and make its run directory", Run: job},
		cli.Verb{Name: "note", Summary: "say something", Run: note},
		cli.Verb{Name: "stage", Summary: "a job enters a stage", Run: stage},
		jobVerb("session", "SUMMARY.json", "a session has ended", 1, 1, func(words []string) (record.Event, error) {
			summary, err := record.ReadSummary(words[0])
			return record.Event{Kind: record.KindSession, Session: summary}, err
		}),
		jobVerb("pr", "URL", "a job has a pull request", 1, 1, func(words []string) (record.Event, error) {
			return record.Event{Kind: record.KindPR, URL: words[0]}, nil
		}),
		jobVerb("landed", "", "a job's work is merged", 0, 0, func([]string) (record.Event, error) {
			return record.Event{Kind: record.KindLanded}, nil
		}),
		jobVerb("blocked", "REASON", "a job needs a person", 1, -1, func(words []string) (record.Event, error) {
			return record.Event{Kind: record.KindBlocked, Text: strings.Join(words, " ")}, nil
		}),
		cli.Verb{Name: "mark", Summary: "a job is ready, has a question, or has found something", Run: mark},
		cli.Operands("record", "fired PASS [SKIP-REASON]", "a Pass has fired, and perhaps skipped", 1, -1, fired),
		cli.Verb{Name: "needs", Summary: "something that an earlier night left needs a person", Run: needs},
		cli.Verb{Name: "stop", Summary: "say why the Command ends", Run: stop},
	))
}

func open(args []string) error {
	flags := cli.NewFlags("record open --driver NAME --repo HOST/OWNER/NAME")
	driver := flags.String("driver", "", "the driver's `name`")
	repo := flags.String("repo", "", "the `repository`")
	if _, err := parse(flags, args, 0, 0, "driver"); err != nil {
		return err
	}
	return record.Open(*driver, *repo)
}

func job(args []string) error {
	flags := cli.NewFlags("record job --id ID --name NAME --title TEXT [--type TYPE] [--url URL]\n\nThe run directory's path goes to $NIGHTSHIFT_RUN/job.")
	id := flags.String("id", "", "the task's `id`")
	name := flags.String("name", "", "the job's `name` in the journal")
	title := flags.String("title", "", "the task's `title`")
	kind := flags.String("type", string(record.Task), fmt.Sprintf("its `type`, one of %s", record.JobTypes))
	url := flags.String("url", "", "its issue's `URL`")
	if _, err := parse(flags, args, 0, 0, "id"); err != nil {
		return err
	}
	return record.StartJob(record.JobType(*kind), *id, *name, *title, *url)
}

func note(args []string) error {
	flags := cli.NewFlags("record note [--job DIR] TEXT")
	dir := jobFlag(flags)
	words, err := parse(flags, args, 1, -1)
	if err != nil {
		return err
	}
	return record.Add(*dir, record.Event{Kind: record.KindNote, Text: strings.Join(words, " ")})
}

func stage(args []string) error {
	flags := cli.NewFlags("record stage --job DIR NAME [TEXT]\n       record stage --job DIR --session ROLE [PURPOSE]")
	dir := jobFlag(flags)
	session := flags.Bool("session", false, "the stage runs a session, whose prompt is already in DIR")
	words, err := parse(flags, args, 1, -1, "job")
	if err != nil {
		return err
	}
	e := record.Event{Kind: record.KindStage, Stage: words[0], Text: strings.Join(words[1:], " ")}
	if *session {
		e.Files, e.Purpose, e.Text = record.SessionFiles(*dir, e.Stage), e.Text, ""
	}
	return record.Add(*dir, e)
}

func mark(args []string) error {
	flags := cli.NewFlags(fmt.Sprintf("record mark --job DIR KIND [--url URL] [--severity S] [--count NAME=N]... [TEXT]\n\nKIND is one of %s.", record.MarkKinds))
	dir := jobFlag(flags)
	url := flags.String("url", "", "the `URL` of the issue or the finding")
	severity := flags.String("severity", "", "a finding's `severity`")
	counts := flags.StringToInt("count", nil, "the findings of one review, as `NAME=N`")
	words, err := parse(flags, args, 1, -1, "job")
	if err != nil {
		return err
	}
	kind := record.MarkKind(words[0])
	if !slices.Contains(record.MarkKinds, kind) {
		return cli.Errorf(cli.BadInput, "%q is not a kind of mark", kind).Hint("use one of %s", record.MarkKinds)
	}
	return record.Add(*dir, record.Event{Kind: record.KindMark, Mark: kind, URL: *url, Severity: *severity, Counts: *counts, Text: strings.Join(words[1:], " ")})
}

func fired(words []string) error {
	state := command.Setting("STATE_DIR")
	if state == "" {
		return cli.Errorf(cli.BadInput, "there is no state directory to write to").Hint("only a driver can record a firing, once it has its settings")
	}
	return record.Fired(state, words[0], strings.Join(words[1:], " "))
}

func jobVerb(name, operands, summary string, least, most int, event func(words []string) (record.Event, error)) cli.Verb {
	return cli.Verb{Name: name, Summary: summary, Run: func(args []string) error {
		flags := cli.NewFlags(fmt.Sprintf("record %s --job DIR %s", name, operands))
		dir := jobFlag(flags)
		words, err := parse(flags, args, least, most, "job")
		if err != nil {
			return err
		}
		e, err := event(words)
		if err != nil {
			return err
		}
		return record.Add(*dir, e)
	}}
}

func needs(args []string) error {
	flags := cli.NewFlags("record needs --name NAME [--url URL] REASON")
	name := flags.String("name", "", "`what` needs a person")
	url := flags.String("url", "", "its pull request's `URL`")
	words, err := parse(flags, args, 1, -1, "name")
	if err != nil {
		return err
	}
	return record.Add("", record.Event{Kind: record.KindNeeds, Name: *name, URL: *url, Text: strings.Join(words, " ")})
}

func stop(args []string) error {
	flags := cli.NewFlags("record stop --status N --why FILE\n\nLines of FILE that start `nightshift: hint: ` are the remedy, and the others the reason.")
	status := flags.Int("status", 0, "the `status` of the last step")
	why := flags.String("why", "", "the `file` that says why")
	if _, err := parse(flags, args, 0, 0, "status", "why"); err != nil {
		return err
	}
	reason, hint, err := record.ReadWhy(*why)
	if err != nil {
		reason = fmt.Sprintf("a step ended with status %d, and its reason is lost: %v", *status, err)
	}
	return record.Stop(*status, reason, hint)
}

func jobFlag(flags *cli.Flags) *string { return flags.String("job", "", "the job's run `directory`") }

// parse also checks that the named flags have values.
func parse(flags *cli.Flags, args []string, least, most int, required ...string) ([]string, error) {
	words, err := flags.Parse(args, least, most)
	for _, name := range required {
		if flag := flags.Lookup(name); err == nil && (!flag.Changed || flag.Value.String() == "") {
			err = cli.Errorf(cli.BadInput, "--%s is missing", name).Hint("--help says what it takes")
		}
	}
	return words, err
}
