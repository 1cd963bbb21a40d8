// Session runs one harness or one command under limits, and says how it ended.
package main

import (
	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/session"
)

func main() {
	cli.Main(cli.Verbs("session",
		cli.Verb{Name: "agent", Summary: "run one session of a harness", Run: session.Agent},
		cli.Verb{Name: "ready", Summary: "check that a session may start, and wait out a usage limit", Run: session.Ready},
		cli.Verb{Name: "run", Summary: "run the verifier, SETUP_CMD or NOTIFY_CMD", Run: session.Run},
		cli.Verb{Name: "login", Summary: "say whether the harness is signed in, and who pays", Run: session.Login},
		cli.Verb{Name: "read", Summary: "give the outcome, tokens, cost and report of a saved stream", Run: session.Read},
	))
}
