package verdict

import "bytes"

// rank says how surely a line reports the failure that is looked for.
type rank int

const (
	ordinary rank = iota
	mention       // has a word such as "error" in it
	likely        // an error, which a passing test may print too
	certain       // a test runner's or a compiler's own report
)

// A sign marks a line, and says how many lines around it explain it.
type sign struct {
	text          string
	rank          rank
	before, after int
}

// openers are the ways that a failure's line starts, after its indentation.
var openers = []sign{
	{"--- FAIL", certain, 0, 10}, // go test
	{"panic: ", certain, 0, 12},
	{"fatal error: ", certain, 0, 12},
	{"WARNING: DATA RACE", certain, 0, 12},
	{"FAIL", certain, 0, 10}, // go test, jest, vitest, unittest, pytest's summary
	{"error[", certain, 0, 12},
	{"thread '", ordinary, 0, 0}, // only with "panicked at", below
	{"E   ", certain, 5, 3},      // pytest
	{"● ", certain, 0, 14},       // jest
	{"not ok ", certain, 0, 10},  // TAP: bats, node --test
	{"✖ ", certain, 0, 10},
	{"✘ ", certain, 0, 8},
	{"✗ ", certain, 0, 6},
	{"Failure:", certain, 0, 6},       // minitest
	{"Failure/Error:", certain, 1, 8}, // RSpec
	{"AssertionError", certain, 3, 10},
	{"[  FAILED  ]", certain, 8, 0}, // GoogleTest
	{"✕ ", likely, 0, 0},
	{"× ", likely, 0, 2},
	{"Traceback (most recent", likely, 0, 14},
	{"error:", likely, 0, 8},
	{"Error:", likely, 1, 6},
	{"ERROR:", likely, 0, 6},
	{"fatal:", likely, 1, 2},
	{"[ERROR]", likely, 0, 2}, // Maven
	{"e: ", likely, 0, 1},     // Kotlin
	{"npm error", likely, 0, 0},
	{"npm ERR!", likely, 0, 0},
	{"##[error]", likely, 10, 0}, // GitHub Actions
}

var (
	openersByByte [256][]sign
	passes        = []string{"=== ", "--- PASS", "--- SKIP", "ok ", "ok\t", "PASS", "?   ", "✓", "✔", "Compiling ", "Downloaded "}
)

func init() {
	for _, s := range openers {
		openersByByte[s.text[0]] = append(openersByByte[s.text[0]], s)
	}
}

func has(line []byte, text string) bool { return bytes.Contains(line, []byte(text)) }

func opens(line []byte, text string) bool {
	return len(line) >= len(text) && string(line[:len(text)]) == text
}

func ends(line []byte, text string) bool {
	return len(line) >= len(text) && string(line[len(line)-len(text):]) == text
}

// classify ranks a line that is not blank. Mentions cost the most to find, so they are looked for on request.
func classify(line []byte, mentions bool) sign {
	line = bytes.TrimSpace(line)
	for _, s := range openersByByte[line[0]] {
		if opens(line, s.text) && !opens(line, "● Console") {
			if s.rank == ordinary && has(line, " panicked at ") {
				return sign{rank: certain, before: 2, after: 6}
			}
			return s
		}
	}
	switch {
	case opens(line, "___") && ends(line, "___"): // pytest names the test
		return sign{rank: certain}
	case '1' <= line[0] && line[0] <= '9' && has(line, "  error  "): // ESLint, under the file's name
		return sign{rank: certain, before: 1}
	case ends(line, " FAILED"), ends(line, "FAILURE!"): // cargo, Gradle, Maven
		return sign{rank: likely, after: 3}
	}
	if s := afterColons(line); s.rank != ordinary || !mentions {
		return s
	}
	if mentionsFailure(line) && !isPass(line) {
		return sign{rank: mention, before: 1, after: 2}
	}
	return sign{}
}

// afterColons finds "FILE:LINE:COLUMN: message", "FILE(LINE,COLUMN): error" and "SomeError: message".
func afterColons(line []byte) sign {
	for from := 0; ; {
		colon := bytes.IndexByte(line[from:], ':')
		if colon < 0 {
			return sign{}
		}
		head, rest := line[:from+colon], line[from+colon+1:]
		from += colon + 1
		switch {
		case !opens(rest, " "):
			continue
		case opens(rest, " warning"), opens(rest, " note"):
			return sign{}
		case (opens(rest, " error") || opens(rest, " fatal error")) && (ends(head, ")") || withoutNumber(head) != nil):
			return sign{rank: certain, after: 4}
		case isPosition(head):
			return sign{rank: certain, before: 1, after: 2}
		case ends(head, "Error"), ends(head, "Exception"):
			return sign{rank: likely, before: 4, after: 6}
		case opens(rest, " *** "): // make
			return sign{rank: likely, before: 4}
		}
	}
}

func isPosition(head []byte) bool {
	file := withoutNumber(withoutNumber(head))
	if len(file) == 0 || bytes.IndexByte(file, ' ') >= 0 {
		return false
	}
	last := file[len(file)-1] | 0x20 // a time of day has a digit here
	return 'a' <= last && last <= 'z'
}

// withoutNumber drops ":123" from the end of text, or gives nil.
func withoutNumber(text []byte) []byte {
	end := len(text)
	for end > 0 && '0' <= text[end-1] && text[end-1] <= '9' {
		end--
	}
	if end == 0 || end == len(text) || text[end-1] != ':' {
		return nil
	}
	return text[:end-1]
}

func mentionsFailure(line []byte) bool {
	// The last four bytes, folded to lower case, slide through one word.
	var window uint32
	for _, c := range line {
		switch window = window<<8 | uint32(c|0x20); window {
		case 'r'<<24 | 'r'<<16 | 'o'<<8 | 'r', 'f'<<24 | 'a'<<16 | 'i'<<8 | 'l', 'f'<<24 | 'a'<<16 | 't'<<8 | 'a':
			return true
		}
	}
	return false
}

// isPass recognises the lines about what went well, which explain no failure.
func isPass(line []byte) bool {
	line = bytes.TrimSpace(line)
	for _, text := range passes {
		if opens(line, text) {
			return true
		}
	}
	return ends(line, "... ok") || has(line, " PASSED")
}
