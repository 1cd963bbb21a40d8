package testscan

import (
	"sort"
	"strings"
)

// source is a file cut into blocks by indentation, which all eight languages share in practice.
type source struct {
	text, code, prose string // see lexicon.mask
	lines             []line
}

type line struct {
	start, indent int
	parent        int // the line that opens the enclosing block, or -1
	end           int // the offset at which this line's own block ends
}

func newSource(text string, l lexicon) *source {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	s := &source{text: text}
	s.code, s.prose = l.mask(text)
	var open []int
	offset := 0
	for content := range strings.Lines(s.code + "\n") {
		body := strings.TrimLeft(content, " \t")
		this := line{start: offset, indent: len(content) - len(body), parent: -1, end: len(text)}
		offset += len(content)
		body = strings.TrimSpace(body)
		// A closing bracket, or an opening one on a line of its own, belongs to the line above it.
		continues := body == "" || body == "end" || strings.IndexByte(")]}{", body[0]) >= 0
		if l.block && isLabel(body) {
			body, continues = "", true
		}
		for body != "" && len(open) > 0 {
			top := &s.lines[open[len(open)-1]]
			if top.indent < this.indent || top.indent == this.indent && continues {
				break
			}
			top.end, open = this.start, open[:len(open)-1]
		}
		if len(open) > 0 {
			this.parent = open[len(open)-1]
		}
		if continues {
			this.end = min(offset, len(text))
		} else {
			open = append(open, len(s.lines))
		}
		s.lines = append(s.lines, this)
	}
	return s
}

// isLabel reports whether a line is a label or a directive, which stand left of their block.
func isLabel(body string) bool {
	name, colon := strings.CutSuffix(body, ":")
	return colon && name != "default" && !strings.ContainsAny(name, " \t") ||
		strings.HasPrefix(body, "#if") || strings.HasPrefix(body, "#e")
}

// index is the number of the line that an offset is on, from 0.
func (s *source) index(offset int) int {
	return sort.Search(len(s.lines), func(i int) bool { return s.lines[i].start > offset }) - 1
}

func (s *source) lineAt(offset int) line { return s.lines[s.index(offset)] }

// head is the start of a line's code.
func (s *source) head(l line) string {
	rest := s.code[min(len(s.code), l.start+l.indent):]
	rest = rest[:min(len(rest), 400)]
	return rest[:lineEnd(rest, 0)]
}

// enclosing gives the lines that open the blocks around an offset, innermost first.
func (s *source) enclosing(offset int) (lines []line) {
	for i := s.lineAt(offset).parent; i >= 0 && len(lines) < 64; i = s.lines[i].parent {
		lines = append(lines, s.lines[i])
	}
	return lines
}

// words gives the distinct names and numbers in some text.
func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !isWord(byte(r)) }) {
		set[word] = true
	}
	return set
}
