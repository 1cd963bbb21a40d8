// Command supervise runs a driver so that it can be stopped in order, and so that nothing outlives it.
package main

import (
	"fmt"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/supervise"
)

func main() {
	cli.Main(cli.Verbs("supervise",
		cli.Verb{Name: "run", Summary: "run a driver as a Command", Run: run},
		cli.Operands("supervise", "going", "succeed if the Command may start more work", 0, 0, func([]string) error { return command.Going() }),
		cli.Operands("supervise", "start NAME -- DRIVER...", "start a child Command", 2, -1, func(args []string) error { return supervise.Start(args[0], args[1:]) }),
		cli.Operands("supervise", "wait", "wait for a child to end; print its name and status", 0, 0, wait),
	))
}

func run(args []string) error {
	flags := cli.NewFlags("supervise run [--pass KIND] -- DRIVER...")
	pass := flags.String("pass", "", "skip it if the Command limit is reached")
	driver, err := flags.Parse(args, 1, -1)
	if err != nil {
		return err
	}
	return supervise.Run(*pass, driver)
}

func wait([]string) error {
	name, status, err := supervise.Wait()
	if err == nil {
		fmt.Println(name, int(status))
	}
	return err
}
