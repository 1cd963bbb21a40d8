package trace

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"strings"

	"nightshift/tools/internal/guard"
)

// Flag is an advisory flag.
type Flag = guard.Flag

// maxFlags keeps a summary under the size that a record takes, so that flags cannot fail a run.
const maxFlags = 200

// calls follows a session's tool calls as they stream past, so that little is left to do at its end.
type calls struct {
	worktree          string
	ids               map[string]bool
	inputs            map[[sha256.Size]byte]bool
	repeats, commands int
	flags             []Flag
}

func newCalls(worktree string) calls {
	return calls{worktree: worktree, ids: map[string]bool{}, inputs: map[[sha256.Size]byte]bool{}, flags: []Flag{}}
}

// note counts a call, and reports whether its id is new.
func (c *calls) note(id, tool string, input json.RawMessage) bool {
	if c.ids[id] {
		return false
	}
	c.ids[id] = true
	var value any
	decoder := json.NewDecoder(strings.NewReader(string(input)))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	ordered, _ := json.Marshal([]any{tool, value}) // with its keys sorted
	sum := sha256.Sum256(ordered)
	if c.inputs[sum] {
		c.repeats++
	}
	c.inputs[sum] = true
	return true
}

// shell checks a command that starts in dir, or else in the worktree, and gives the folder that it ends in.
func (c *calls) shell(command, dir string) string {
	flags, after := guard.Flags(command, cmp.Or(dir, c.worktree), c.worktree)
	c.commands++
	c.flags = append(c.flags, flags[:min(len(flags), maxFlags-len(c.flags))]...)
	return after
}

func (c *calls) fill(t *Trace, killed int) {
	t.Killed, t.Repeats, t.Commands, t.Flags = &killed, new(c.repeats), new(c.commands), c.flags
}
