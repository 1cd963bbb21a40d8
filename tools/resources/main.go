// Command resources shows the machine's memory and load against the host limits.
package main

import (
	"fmt"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/resources"
)

const usage = `nightshift resources [--json | --check | --wait]

Show this machine's memory and load, the limits under [resources] in the User config, and whether
another session could start. Nothing is reserved.`

func main() { cli.Main(run) }

func run(args []string) error {
	flags := cli.NewFlags(usage)
	asJSON := flags.Bool("json", false, "print JSON")
	check := flags.Bool("check", false, "exit with 0 if a session may start, and 1 if it would wait")
	wait := flags.Bool("wait", false, "wait until a session may start")
	if _, err := flags.Parse(args, 0, 0); err != nil {
		return err
	}
	switch {
	case flags.NFlag() > 1:
		return cli.Errorf(cli.BadInput, "give only one of --json, --check and --wait")
	case *check:
		return resources.Check()
	case *wait:
		ctx, release := command.Context()
		defer release()
		return resources.Wait(ctx)
	}
	reading, err := resources.Read()
	if err != nil {
		return err
	}
	if *asJSON {
		return cli.PrintJSON(reading)
	}
	show(reading)
	return nil
}

func show(r resources.Reading) {
	memory, load := "unavailable", "unavailable"
	if r.Memory != nil {
		memory = fmt.Sprintf("%d MB available of %d MB", r.Memory.AvailableMB, r.Memory.TotalMB)
	}
	if r.Load != nil {
		load = fmt.Sprintf("%.1f%% per CPU (%.2f on %d)", r.Load.PerCPUPercent, r.Load.OneMinute, r.Load.CPUs)
	}
	fmt.Printf("%s\n\n", r.Summary)
	fmt.Printf("memory  %-34s min_available_memory_mb: %s\n", memory, limit(r.Limits.MinAvailableMemoryMB))
	fmt.Printf("load    %-34s max_load_per_cpu_percent: %s\n", load, limit(r.Limits.MaxLoadPerCPUPercent))
	fmt.Printf("\nthe limits are under [resources] in %s\n", r.Config)
}

func limit(value int) string {
	if value == 0 {
		return "off"
	}
	return fmt.Sprint(value)
}
