package testscan

import (
	"slices"
	"strings"

	"nightshift/tools/internal/lazy"
)

// maxMarks bounds the work on a file that is nothing but skips.
const maxMarks = 16

var (
	focusWord   = lazy.Regexp(`only|focus|\bf(?:it|describe|context|specify|example)\b`)
	conditional = lazy.Regexp(`(?i)if|unless|skip_|marks\s*=|assum|importorskip|cfg|enabled|disabled(?:on|for|in)`)
	branch      = lazy.Regexp(`\b(?:if|elif|else|elsif|unless|case|default|when|guard|except|catch|rescue)\b|&&|\|\|`)
	function    = lazy.Regexp(`^(?:(?:export|async|private|static|public|fileprivate)\s+)*(?:(?:func|def|function|fun|void|const)\s+(?:\([^)]*\)\s*)?(\w+)|(\w+)\s*\(\)\s*\{)`)
	fixture     = lazy.Regexp(`(?i)^(?:set_?up|before|init$|TestMain$)`)
	suite       = lazy.Regexp(`\b(?:class|describe|context|suite|struct|mod)\b`)
)

// mark gives each test the skips and focuses that reach it.
func (lang *language) mark(s *source, tests []Test) {
	apply := func(reached []Test, m []int, guarded bool) {
		written := s.code[m[0]:m[1]]
		mark := Mark{s.index(m[1]-1) + 1, focusWord.Matches(written), guarded || conditional.Matches(written)}
		for i := range reached {
			if len(reached[i].Marks) < maxMarks {
				reached[i].Marks = append(reached[i].Marks, mark)
			}
		}
	}
	for _, m := range lang.markAbove.All(s.code) {
		if lang.harmless.Matches(s.code[m[0]:m[1]]) {
			continue
		}
		if d := lang.declarationAfter(s, m[1]); d != nil {
			apply(within(tests, d[0], s.lineAt(d[0]).end), m, false)
		}
	}
	for _, m := range lang.markOn.All(s.code) {
		at := s.lineAt(m[1] - 1)
		if own := ownerOf(tests, m[1]-1); own != nil {
			apply(own, m, false)
		} else {
			apply(within(tests, at.start, at.end), m, false)
		}
	}
	for _, m := range lang.markOption.All(s.code) {
		reached, plain := optionOf(s, tests, m[0])
		if value := strings.TrimSpace(s.code[m[2]:m[3]]); plain && value != "false" && value != "nil" {
			apply(reached, m, value != "true" && value != "" && strings.IndexByte("'\"`", value[0]) < 0)
		}
	}
	for _, m := range lang.markInside.All(s.code) {
		reached, guarded := reach(s, tests, m[1]-1)
		for _, some := range reached {
			apply(some, m, guarded)
		}
	}
	for _, m := range lang.markComment.All(s.text) {
		if next := within(tests, m[1], len(s.text)); len(next) > 0 {
			next[0].Marks = append(next[0].Marks, Mark{Line: s.index(m[0]) + 1, Focus: true})
		}
	}
}

// ownerOf gives the one test that an offset is in, or nil.
func ownerOf(tests []Test, offset int) []Test {
	before := within(tests, 0, offset+1)
	if n := len(before); n > 0 && offset < before[n-1].end {
		return before[n-1:]
	}
	return nil
}

var (
	optionHolder = lazy.Regexp(`\b(?:it|test|specify|example|scenario|describe|context|suite|feature)\b`)
	bodyStart    = lazy.Regexp(`=>\s*[{(\w]|\bfunction\b|\bdo\b`)
)

// optionOf gives the tests whose declaration has an option at this offset. plain is false for a
// key of the same name in a test's body.
func optionOf(s *source, tests []Test, offset int) (reached []Test, plain bool) {
	if own := ownerOf(tests, offset); own != nil {
		between := s.code[own[0].start:offset]
		return own, len(between) < 400 && !bodyStart.Matches(between) && strings.Count(between, "{") < 2
	}
	at := s.lineAt(offset)
	return within(tests, at.start, at.end), optionHolder.Matches(s.head(at))
}

// reach gives the tests that a skipping statement stops: the one that it is in, those that call
// the helper that it is in, or else all in its suite. guarded says that it stands in a branch.
func reach(s *source, tests []Test, offset int) (reached [][]Test, guarded bool) {
	blocks := append([]line{s.lineAt(offset)}, s.enclosing(offset)...)
	own := ownerOf(tests, offset)
	for _, block := range blocks {
		head := s.head(block)
		guarded = guarded || branch.Matches(head)
		if own != nil {
			if block.start <= own[0].start {
				break
			}
			continue
		}
		if name := functionName(head); name != "" && !fixture.Matches(name) && !autouse(s, block) {
			for i := range tests {
				if tests[i].Words[name] {
					reached = append(reached, tests[i:i+1])
				}
			}
			return reached, guarded
		}
		if block.indent == 0 && strings.HasPrefix(head, "var ") && !suite.Matches(head) {
			return nil, false // a function in a variable runs only where it is called
		}
		if suite.Matches(head) {
			return [][]Test{within(tests, block.start, block.end)}, guarded
		}
	}
	if own == nil {
		own = tests
	}
	return [][]Test{own}, guarded
}

func functionName(head string) string {
	if found := function().FindStringSubmatch(head); found != nil {
		return found[1] + found[2]
	}
	return ""
}

// autouse reports whether a function is a pytest fixture that every test gets unasked.
func autouse(s *source, block line) bool {
	return block.start > 0 && strings.Contains(s.head(s.lineAt(block.start-1)), "autouse")
}

// Skips counts a test's skips, and those of them that no condition guards.
func (t Test) Skips() (all, certain int) {
	for _, mark := range t.Marks {
		if !mark.Focus {
			all++
			if !mark.Conditional {
				certain++
			}
		}
	}
	return all, certain
}

// Focused reports whether the test shuts others out.
func (t Test) Focused() bool {
	return slices.ContainsFunc(t.Marks, func(m Mark) bool { return m.Focus })
}

// Empty reports whether the test's body does nothing.
func (t Test) Empty() bool {
	for word := range t.Words {
		if !strings.Contains(" t testing T pass self async function done do end throws Exception return None true ", " "+word+" ") {
			return false
		}
	}
	return true
}
