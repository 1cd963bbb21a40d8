package verdict

import (
	"io"
	"maps"
	"slices"
	"strings"
)

const (
	excerptLines, excerptBytes = 60, 5 << 10 // the notes on what is left out come on top
	failureLines, failureBytes = 42, 3500
)

// A finds holds the first lines of one rank, with their context. The first failure is the
// likeliest cause, and a runner sums up the rest at the end.
type finds struct {
	lines   []numbered
	size    int
	gaps    int // each takes a line to state
	through int // the last line of the context still to come
	shapes  map[uint64]int
}

func (f *finds) full() bool {
	return len(f.lines)+f.gaps >= failureLines || f.size >= failureBytes-lineBytes
}

func (f *finds) has(number int) bool {
	return slices.ContainsFunc(f.lines, func(line numbered) bool { return line.number == number })
}

func (f *finds) keep(line numbered) {
	if f.full() || f.has(line.number) {
		return
	}
	if len(f.lines) > 0 && !f.has(line.number-1) {
		f.gaps++
	}
	f.lines, f.size = append(f.lines, line), f.size+len(line.text)+1
}

// start takes the latest line as a failure, unless it is one of many that differ only in their numbers.
func (f *finds) start(seen *recent, messages *goMessages, s sign) {
	var shape uint64
	for _, c := range seen.raw(seen.count) {
		if c < '0' || c > '9' {
			shape = shape*131 + uint64(c)
		}
	}
	if f.shapes == nil {
		f.shapes = map[uint64]int{}
	}
	if f.shapes[shape]++; f.shapes[shape] > int(s.rank) {
		return
	}
	for _, line := range messages.of(seen.raw(seen.count)) {
		f.keep(line)
	}
	first := seen.count
	for first > max(1, seen.count-s.before) && !isPass(seen.raw(first-1)) {
		first--
	}
	for number := first; number <= seen.count; number++ {
		f.keep(seen.line(number))
	}
	f.through = max(f.through, seen.count+s.after)
}

// follow takes the latest line as context, if some is still due.
func (f *finds) follow(seen *recent) {
	if seen.count > f.through {
		return
	}
	if isPass(seen.raw(seen.count)) {
		f.through = 0
		return
	}
	if seen.count > 1 && len(seen.raw(seen.count-1)) == 0 {
		f.keep(seen.line(seen.count - 1))
	}
	f.keep(seen.line(seen.count))
}

// Excerpt gives about 60 lines of a log, as plain text: its first failures, and its end.
func Excerpt(r io.Reader) (string, error) {
	seen, messages := newRecent(excerptLines), new(goMessages)
	var found [certain + 1]finds
	err := eachLine(r, func(line []byte, _ bool) {
		if line = visible(line); !seen.add(line) || found[certain].full() {
			return
		}
		messages.add(seen.count, line)
		for rank := mention; rank <= certain; rank++ {
			found[rank].follow(seen)
		}
		mentions := len(found[certain].lines)+len(found[likely].lines) == 0 && !found[mention].full()
		if s := classify(line, mentions); s.rank != ordinary && !found[s.rank].full() {
			found[s.rank].start(seen, messages, s)
		}
	})
	if err != nil {
		return "", err
	}
	failures := slices.Concat(found[certain].lines, found[likely].lines)
	if len(failures) == 0 {
		failures = found[mention].lines
	}
	return compose(failures, seen), nil
}

// compose takes the failures that fit, then fills up from the end of the log.
func compose(failures []numbered, seen *recent) string {
	chosen, size, gaps := map[int]string{}, 0, 0
	choose := func(lines []numbered, maxLines, maxBytes int) {
		for _, line := range lines {
			if _, taken := chosen[line.number]; taken {
				continue
			}
			if len(chosen)+gaps >= maxLines || size+len(line.text) >= maxBytes {
				return
			}
			_, above := chosen[line.number-1]
			_, below := chosen[line.number+1]
			if !above && !below && line.number > 1 && seen.count > excerptLines {
				gaps++
			}
			chosen[line.number], size = line.text, size+len(line.text)+1
		}
	}
	choose(failures, failureLines, failureBytes)
	end := seen.last(excerptLines, excerptBytes)
	slices.Reverse(end)
	if len(chosen) > 0 && seen.count > excerptLines {
		end = end[:min(len(end), excerptLines/3)]
	}
	choose(end, excerptLines, excerptBytes)

	var out strings.Builder
	previous := 0
	for _, number := range slices.Sorted(maps.Keys(chosen)) {
		if number > previous+1 {
			out.WriteString(leftOut(number-previous-1, "line"))
		}
		out.WriteString(chosen[number] + "\n")
		previous = number
	}
	return out.String()
}
