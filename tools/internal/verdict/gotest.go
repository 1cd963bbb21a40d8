package verdict

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// goMessages remembers what the latest Go tests printed. Under -v a subtest's messages stand
// far from its "--- FAIL" line, which comes only when its parent has ended.
type goMessages struct {
	test  uint64 // the test that is printing, or 0
	count int
	ring  [4096]struct {
		test   uint64
		number int
		text   []byte
	}
}

var seed = maphash.MakeSeed()

func (g *goMessages) add(number int, line []byte) {
	switch {
	case opens(line, "=== "): // RUN, CONT or NAME
		g.test = maphash.Bytes(seed, line[bytes.LastIndexByte(line, ' ')+1:])
	case opens(line, "--- "):
		g.test = 0
	case g.test != 0 && opens(line, "    "):
		g.count++
		slot := &g.ring[g.count%len(g.ring)]
		slot.test, slot.number, slot.text = g.test, number, append(slot.text[:0], line[:min(len(line), keptBytes)]...)
	}
}

// of gives the last messages of the test that a "--- FAIL" line names.
func (g *goMessages) of(line []byte) (messages []numbered) {
	const most = 10
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("--- FAIL: "))
	name, _, _ := bytes.Cut(rest, []byte(" "))
	test := maphash.Bytes(seed, name)
	for i := g.count; ok && i > max(0, g.count-len(g.ring)) && len(messages) < most; i-- {
		if slot := &g.ring[i%len(g.ring)]; slot.test == test {
			messages = append(messages, numbered{slot.number, shown(slot.text)})
		}
	}
	slices.Reverse(messages)
	return messages
}
