// Command check-parse turns a verifier's log or a skeptic's report into a status and a short reason.
package main

import (
	"fmt"
	"os"
	"strconv"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/verdict"
)

func main() {
	cli.Main(cli.Verbs("check-parse",
		cli.Verb{Name: "verifier", Summary: "judge a verifier's exit status and log", Run: verifier},
		cli.Verb{Name: "review", Summary: "judge a skeptic's report", Run: review},
		cli.Verb{Name: "excerpt", Summary: "print a log's failures and its end", Run: excerpt},
	))
}

func verifier(args []string) error {
	flags := cli.NewFlags(`check-parse verifier --exit N|timeout LOG OUT

Status 0 if N is 0 and the last line of LOG is CHECK OK. Otherwise status 1,
and OUT gets the reason, a blank line and an excerpt.`)
	exit := flags.String("exit", "", "the verifier's exit `status`, or timeout")
	files, err := flags.Parse(args, 2, 2)
	if err != nil {
		return err
	}
	if status, err := strconv.Atoi(*exit); err == nil {
		*exit = strconv.Itoa(status)
	} else if *exit != verdict.TimedOut {
		return cli.Errorf(cli.BadInput, "--exit is %q", *exit).Hint("give the verifier's exit status, or timeout")
	}
	return judge(files[0], files[1], func(log *os.File) (*verdict.Failure, error) { return verdict.Verifier(*exit, log) })
}

func review(args []string) error {
	files, err := cli.NewFlags(`check-parse review REPORT OUT

Status 0 if the last line of REPORT is VERDICT: OK. Otherwise status 1,
and OUT gets the reason, a blank line and the findings.`).Parse(args, 2, 2)
	if err != nil {
		return err
	}
	return judge(files[0], files[1], func(report *os.File) (*verdict.Failure, error) { return verdict.Review(report) })
}

func judge(in, out string, rule func(*os.File) (*verdict.Failure, error)) error {
	file, err := open(in)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && !info.Mode().IsRegular() {
		return cli.Errorf(cli.BadInput, "%s is not a regular file", in).Hint("save the output in a file, and name that")
	}
	failure, err := rule(file)
	if failure == nil || err != nil {
		return err
	}
	if err := os.WriteFile(out, []byte(failure.String()), 0o600); err != nil {
		return cli.Errorf(cli.Unknown, "%s, and the evidence cannot be saved: %w", failure.Why, err).Hint("check the folder, and that the disk has room")
	}
	return cli.Quietly(cli.Refused)
}

func excerpt(args []string) error {
	files, err := cli.NewFlags("check-parse excerpt LOG\n\nPrint the first failures in LOG and its last lines. - is standard input.").Parse(args, 1, 1)
	if err != nil {
		return err
	}
	log := os.Stdin
	if files[0] != "-" {
		if log, err = open(files[0]); err != nil {
			return err
		}
		defer log.Close()
	}
	text, err := verdict.Excerpt(log)
	if err == nil {
		_, err = fmt.Print(text)
	}
	return err
}

func open(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cli.Errorf(cli.BadInput, "cannot %w", err).Hint("check the path")
	}
	return file, nil
}
