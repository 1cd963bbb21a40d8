// Command record appends an event to the running Command's record, and its line to the journal.
package main

import (
	"fmt"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/record"
)

func main() {
	cli.Main(cli.Verbs("record",
		cli.Verb{Name: "open", Summary: "start the record, and prune old ones", Run: open},
		cli.Verb{Name: "job", Summary: "start a job, and make its run directory", Run: job},
		cli.Verb{Name: "note", Summary: "say something", Run: note},
		jobVerb("stage", "NAME [TEXT]", "a job enters a stage", 1, -1, func(words []string) (record.Event, error) {
			return record.Event{Kind: record.KindStage, Stage: words[0], Text: strings.Join(words[1:], " ")}, nil
		}),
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
	flags := cli.NewFlags("record job --id ID --name NAME --title TEXT\n\nThe run directory's path goes to $NIGHTSHIFT_RUN/job.")
	id := flags.String("id", "", "the task's `id`")
	name := flags.String("name", "", "the job's `name` in the journal")
	title := flags.String("title", "", "the task's `title`")
	if _, err := parse(flags, args, 0, 0, "id"); err != nil {
		return err
	}
	return record.StartJob(*id, *name, *title)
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
