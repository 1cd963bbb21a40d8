// Command process-file checks a Custom process, lists its steps, and reads their results.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/job"
	"nightshift/tools/internal/process"
	"nightshift/tools/internal/rules"
)

func main() {
	cli.Main(cli.Verbs("process-file",
		cli.Operands("nightshift process", "check FILE", "check a process, and run nothing", 1, 1, check),
		cli.Verb{Name: "show", Summary: "print a process's steps and limits", Run: show},
		cli.Verb{Name: "list", Summary: "list the processes that can be run by name", Run: list},
		cli.Operands("process-file", "admit FILE ISSUE [DIR]", "check that it can start with ISSUE, which may be empty, and unpack it into DIR", 2, 3, admit),
		cli.Operands("process-file", "results DIR", "print the results so far, for a prompt", 1, 1, results),
		cli.Operands("process-file", "issue RESULT TITLE BODY", "split a result into two files; fail if it has nothing to file", 3, 3, issue),
		cli.Operands("process-file", "touched GLOBS PATHS", "print the first protected path in a NUL-separated list", 2, 2, touched),
	))
}

func check(args []string) error {
	p, err := process.Load(args[0], process.Unstarted)
	if err == nil {
		fmt.Printf("%s is valid: %d step(s); %s\n", p.Path, len(p.Steps), needs(p))
	}
	return err
}

func admit(args []string) error {
	start := process.WithIssue
	if args[1] == "" {
		start = process.WithoutIssue
	}
	p, err := process.Load(args[0], start)
	if err != nil || len(args) == 2 {
		return err
	}
	return p.Unpack(job.Dir(args[2]))
}

func results(args []string) error {
	text, err := process.Results(job.Dir(args[0]))
	fmt.Print(text)
	return err
}

func issue(args []string) error {
	result, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	title, body, err := process.Issue(string(result))
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(args[1], []byte(title+"\n"), 0o600), os.WriteFile(args[2], []byte(body), 0o600))
}

func touched(args []string) error {
	listed, err1 := os.ReadFile(args[0])
	changed, err2 := os.ReadFile(args[1])
	globs, paths := strings.Split(string(listed), "\n"), strings.Split(string(changed), "\x00")
	if at := slices.IndexFunc(paths, func(path string) bool { return path != "" && rules.Covers(globs, path) }); at >= 0 {
		fmt.Printf("%q\n", paths[at])
	}
	return cmp.Or(err1, err2)
}
