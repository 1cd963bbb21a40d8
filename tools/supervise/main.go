// Command supervise runs a driver so that it can be stopped in order, and so that nothing outlives it.
package main

import (
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/supervise"
)

func main() {
	cli.Main(cli.Verbs("supervise",
		cli.Operands("supervise", "run -- DRIVER...", "run a driver as a Command", 1, -1, supervise.Run),
		cli.Operands("supervise", "going", "succeed if the Command may start more work", 0, 0, func([]string) error { return command.Going() }),
	))
}
