package verdict

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"nightshift/tools/internal/plain"
)

const (
	readBytes = 64 << 10 // what is looked at of one line
	keptBytes = 2 << 10  // what is remembered of it
	lineBytes = 400      // what is shown of it
	tailBytes = 16 << 10
)

// eachLine calls visit with each line, without its end and its escape sequences, in constant memory.
// The slice is good only during the call. cut says that the line went on.
func eachLine(r io.Reader, visit func(line []byte, cut bool)) error {
	in := bufio.NewReaderSize(r, readBytes)
	var clean []byte
	for {
		line, err := in.ReadSlice('\n')
		if len(line) > 0 {
			if bytes.IndexByte(line, 0x1b) >= 0 {
				clean = plain.WithoutEscapes(clean[:0], line)
				line = clean
			}
			for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
				line = line[:len(line)-1]
			}
			visit(line, err != nil && errors.Is(err, bufio.ErrBufferFull))
		}
		for err != nil && errors.Is(err, bufio.ErrBufferFull) {
			_, err = in.ReadSlice('\n')
		}
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

// visible gives what a person would see of a line: a progress bar's last state, and no Actions timestamp.
func visible(line []byte) []byte {
	if len(line) > 0 && line[0] == 0xef {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	const stamp = len("2006-01-02T15:04:05.0000000Z")
	if len(line) >= stamp && line[stamp-1] == 'Z' && line[4] == '-' && line[10] == 'T' && line[19] == '.' {
		line = bytes.TrimPrefix(line[stamp:], []byte(" "))
	}
	if bytes.IndexByte(line, '\r') >= 0 {
		line = line[bytes.LastIndexByte(line, '\r')+1:]
	}
	return line
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// A numbered line is ready to show.
type numbered struct {
	number int
	text   string
}

// recent remembers the last few lines of a log. Each run of blank lines counts as one.
type recent struct {
	lines [][]byte
	count int
	gap   bool
}

// newRecent remembers at least size lines. A power of two spares a division on each.
func newRecent(size int) *recent {
	slots := 1
	for slots < size {
		slots *= 2
	}
	return &recent{lines: make([][]byte, slots)}
}

// add takes a line, and reports whether it had anything on it.
func (r *recent) add(line []byte) bool {
	if isBlank(line) {
		r.gap = r.count > 0
		return false
	}
	if r.gap {
		r.put(nil)
	}
	r.put(line)
	return true
}

func (r *recent) put(line []byte) {
	r.count, r.gap = r.count+1, false
	slot := &r.lines[r.count&(len(r.lines)-1)]
	*slot = append((*slot)[:0], line[:min(len(line), keptBytes)]...)
}

func (r *recent) raw(number int) []byte { return r.lines[number&(len(r.lines)-1)] }

func (r *recent) line(number int) numbered { return numbered{number, shown(r.raw(number))} }

func shown(line []byte) string {
	return plain.Clip(strings.TrimRight(plain.Text(string(line)), " \t"), lineBytes)
}

// last gives the latest lines that fit both limits.
func (r *recent) last(lines, size int) []numbered {
	var found []numbered
	for number := r.count; number > max(0, r.count-min(lines, len(r.lines))); number-- {
		line := r.line(number)
		if size -= len(line.text) + 1; size < 0 {
			break
		}
		found = append(found, line)
	}
	slices.Reverse(found)
	return found
}

// Tail gives the last lines of a log as plain text, in at most 16 KiB.
func Tail(r io.Reader, lines int) (string, error) {
	seen := newRecent(min(lines, tailBytes))
	if err := eachLine(r, func(line []byte, _ bool) { seen.add(visible(line)) }); err != nil {
		return "", err
	}
	var out strings.Builder
	for _, line := range seen.last(lines, tailBytes) {
		out.WriteString(line.text + "\n")
	}
	return out.String(), nil
}

func leftOut(count int, unit string) string {
	if count != 1 {
		unit += "s"
	}
	return "[… " + strconv.Itoa(count) + " " + unit + " left out …]\n"
}
