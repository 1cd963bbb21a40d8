package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/plain"
	"nightshift/tools/internal/process"
)

func needs(p *process.Process) string {
	switch p.Worktrees[p.Branch()] {
	case process.IssueBranch:
		return "it needs an issue"
	case process.SpecBranch:
		return "it needs a Spec"
	}
	return "it needs no issue"
}

func show(args []string) error {
	flags := cli.NewFlags("nightshift process show FILE [--json]")
	asJSON := flags.Bool("json", false, "print JSON, with the whole of each prompt")
	operands, err := flags.Parse(args, 1, 1)
	if err != nil {
		return err
	}
	p, err := process.Load(operands[0], process.Unstarted)
	if err != nil {
		return err
	}
	if *asJSON {
		return cli.PrintJSON(p)
	}
	fmt.Printf("%s\n%s; %s\n\n", strings.TrimSuffix(p.Name+": "+p.Description, ": "), p.Path, needs(p))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i, s := range p.Steps {
		fmt.Fprintf(table, "%d\t%s\t%s (%s)\t%s\n", i+1, s.Name, s.Worktree, p.Worktrees[s.Worktree], describe(s))
	}
	fmt.Fprintf(table, "\nlimits: repair_cap %d", p.Limits.RepairCap)
	if !p.Limits.SelfMerge {
		fmt.Fprint(table, "; never merges")
	}
	if globs := p.Limits.ProtectedPaths; globs != nil {
		fmt.Fprint(table, "; protects ", strings.Join(globs, " "))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func describe(s process.Step) string {
	var parts []string
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	for _, pair := range [][2]string{
		{"prompt", s.Prompt},
		{"command", s.Command},
		{"catalogue", s.Catalogue},
		{"harness", s.Harness},
		{"model", s.Model},
		{"effort", s.Effort},
		{"parallel", s.Parallel},
	} {
		add(pair[1] != "", pair[0]+": "+plain.Clip(plain.Line(pair[1]), 48))
	}
	add(s.ReadOnly, "read-only")
	add(s.Optional, "optional")
	return strings.Join(parts, "; ")
}

func list(args []string) error {
	flags := cli.NewFlags("nightshift process list [--json]\n\nList loop/processes/*.toml, of this checkout and then of the toolkit.")
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.Parse(args, 0, 0); err != nil {
		return err
	}
	valid := []*process.Process{}
	var mistakes []error
	for _, path := range process.Files() {
		if p, err := process.Load(path, process.Unstarted); err != nil {
			mistakes = append(mistakes, err)
		} else {
			valid = append(valid, p)
		}
	}
	if *asJSON {
		return errors.Join(append(mistakes, cli.PrintJSON(valid))...)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, p := range valid {
		fmt.Fprintf(table, "%s\t%s\t%s\n", p.Name, strings.TrimPrefix(needs(p), "it "), p.Description)
	}
	return errors.Join(append(mistakes, table.Flush())...)
}
