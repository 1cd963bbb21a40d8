// Guard answers one call of a hook.
package main

import (
	"encoding/json"
	"fmt"
	"nightshift/tools/internal/cli"
	"os"
)

func main() { cli.Main(run) }

func run(args []string) error {
	names, err := cli.NewFlags("guard HOOK").Parse(args, 1, 1)
	if err != nil {
		return err
	}
	var call struct {
		Event string `json:"hook_event_name"`
	}
	if json.NewDecoder(os.Stdin).Decode(&call) == nil && call.Event == "SessionStart" {
		fmt.Printf("nightshift: %s is on\n", names[0])
	}
	return nil
}
