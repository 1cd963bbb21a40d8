package session

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/trace"
)

// settle joins what the stream says with why we cut the session short, if we did.
func (a *agent) settle(t trace.Trace, cut error) (trace.Outcome, string) {
	switch {
	case cli.StatusOf(cut) == cli.Stop, errors.Is(cut, command.ErrOrphaned):
		return trace.Stopped, a.describe(cut)
	case stopOf(cut) != nil, errors.Is(cut, errOverflow):
		return trace.Failed, a.describe(cut)
	case errors.Is(cut, errNoStart), errors.Is(cut, trace.ErrNoAuto):
		return trace.Missing, a.describe(cut)
	case errors.Is(cut, trace.ErrLogin):
		return trace.Login, "the server refuses it"
	case errors.Is(cut, errSlept):
		return trace.Slept, a.describe(cut)
	case (errors.Is(cut, errTimeout) || errors.Is(cut, errIdle)) && t.Retrying != "":
		return t.Retrying, "the time ran out while it retried"
	case errors.Is(cut, errTimeout):
		return trace.Timeout, a.describe(cut)
	case errors.Is(cut, errIdle):
		return trace.Idle, "it was silent for " + a.idleTimeout.String() + " with no command running"
	case t.Outcome == trace.Interrupted: // not by us
		return trace.Failed, cmp.Or(t.Detail, "something interrupted it")
	case t.Outcome == trace.Missing && t.Tokens.Input == nil && a.name != trace.Command:
		return t.Outcome, trace.Brief(t.Detail + " " + a.lastComplaint())
	}
	return t.Outcome, t.Detail
}

// lastComplaint is where a CLI says why it would not start. It is shown, and decides nothing.
func (a *agent) lastComplaint() string {
	text, _ := os.ReadFile(a.out + ".err")
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range lines {
		if strings.HasPrefix(strings.ToLower(line), "error") {
			return line
		}
	}
	return lines[len(lines)-1]
}

// explain gives an outcome its status, and its message for someone who saw nothing of the night.
func (a *agent) explain(t trace.Trace) error {
	outage := func(what string) *cli.Error { return cli.Errorf(cli.Unknown, "%s %s (%s)", a.name, what, t.Detail) }
	switch t.Outcome {
	case trace.Finished:
		return nil
	case trace.Login:
		return outage("has no working login").Hint("%s", products[a.name].signIn)
	case trace.Billing:
		return outage("has no credit left").Hint("add credit to the account that `nightshift doctor` names")
	case trace.Overloaded:
		return outage("cannot get an answer from its model").Hint("check the network and the provider's status page; the next start carries on from here")
	case trace.Missing:
		if a.name == trace.Command {
			return cli.Errorf(cli.Unknown, "AGENT_CMD cannot be run (%s)", t.Detail).Hint("install its program or correct AGENT_CMD; see %s.err", a.out)
		}
		return outage("cannot run as it is set up").Hint("check MODEL, EFFORT and PERMISSION_MODE, or update %s; see %s.err", a.name, a.out)
	case trace.Unguarded:
		return unguarded("%s; one mistyped value in .claude/settings.json turns every hook off", t.Detail)
	case trace.Slept:
		return sleptThrough(a.role)
	case trace.Limit:
		return a.limited(t.ResetsAt)
	}
	return cmp.Or(diskFull(a.dir, os.TempDir()), error(cli.Errorf(cli.Refused, "the %s did not finish: %s", a.role, cmp.Or(t.Detail, string(t.Outcome)))))
}

func (h *harness) limited(reset int64) error {
	if reset == 0 {
		return cli.Errorf(cli.Stop, "%s has reached its usage limit", h.name).Hint("a start after its reset carries on from here")
	}
	return cli.Errorf(cli.Stop, "%s has reached its usage limit until %s", h.name, clock(reset)).Hint("a start after that carries on from here")
}

func clock(unix int64) string { return time.Unix(unix, 0).Format("Mon 2 Jan 15:04 MST") }
