package trace

import (
	"cmp"
	"encoding/json"
	"hash/maphash"

	"github.com/tidwall/gjson"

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
	inputs            map[uint64]bool
	repeats, commands int
	flags             []Flag
}

func newCalls(worktree string) calls {
	return calls{worktree: worktree, ids: map[string]bool{}, inputs: map[uint64]bool{}, flags: []Flag{}}
}

// note counts a call, and reports whether its id is new.
func (c *calls) note(id, tool string, input json.RawMessage) bool {
	if c.ids[id] {
		return false
	}
	c.ids[id] = true
	sum := maphash.Comparable(seed, [2]uint64{maphash.String(seed, tool), fingerprint(gjson.ParseBytes(input), 0)})
	if c.inputs[sum] {
		c.repeats++
	}
	c.inputs[sum] = true
	return true
}

var seed = maphash.MakeSeed()

// fingerprint is the same for JSON values that differ only in spacing, escapes and the order of keys.
func fingerprint(value gjson.Result, depth int) uint64 {
	const deepest = 16 // each level reads what it holds once more
	if value.Type == gjson.String {
		return maphash.String(seed, value.Str) + 1
	}
	if value.Type != gjson.JSON || depth == deepest {
		return maphash.String(seed, value.Raw)
	}
	sum := uint64(value.Raw[0])
	for key, part := range value.ForEach { // in an array the key is the index
		sum += maphash.Comparable(seed, [3]uint64{maphash.String(seed, key.Str), uint64(key.Num), fingerprint(part, depth+1)})
	}
	return sum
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
