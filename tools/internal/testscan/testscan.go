// Package testscan finds the tests in a source file, and what keeps each from running.
package testscan

import (
	"path"
	"slices"
	"sort"
	"strings"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/lazy"
)

// Test is one test as it is written.
type Test struct {
	Path, Name string
	Line       int
	Language   string
	Header     string          // the code that declares it
	Words      map[string]bool // of its body
	Marks      []Mark
	Condition  string // what must hold for its file to be built
	Plain      bool   // in Python, outside any class that could be a TestCase
	WholeFile  bool   // a test file in which no single test was recognised

	start, end int
}

// Mark is a skip or a focus that applies to a test.
type Mark struct {
	Line               int
	Focus, Conditional bool
}

// Files is the tree that a file is in.
type Files interface {
	File(path string) gitobj.File
	Text(path string) string
	List(folder string) []string
}

var (
	notCollected = lazy.Regexp(`(?:^|/)(?:node_modules|vendor|testdata|_*fixtures_*|\.[^/]+)/`)
	testFile     = lazy.Regexp(`(?:^|/)(?:test_[^/]+|[^/]+[_.](?:test|spec))\.` +
		`(?:[cm]?[jt]sx?|py|rb|sh|bash|c|cc|cpp|cs|php|exs|dart|lua|scala|zig)$|Tests?\.(?:cs|php|scala)$|\.bats$`)
	helperFile = lazy.Regexp(`(?i)(?:^|[_.-])(?:helpers?|utils?|support|fixtures?|common|base|setup|conftest|data|config|settings)[_.-]`)
)

// Scan gives the tests of a file that its language's runner would find.
func Scan(files Files, name string) []Test {
	lang := languageOf(name)
	hint := strings.ToLower(name)
	if lang != &rust && !strings.Contains(hint, "test") && !strings.Contains(hint, "spec") &&
		!strings.Contains(hint, ".cy.") && lang != &bats || notCollected.Matches(name) {
		return nil
	}
	usual := lang != nil && lang.usual.Matches(name)
	var tests []Test
	if usual || lang != nil && lang.unusual.Matches(name) && !helperFile.Matches(path.Base(name)) {
		tests = lang.scan(files, name)
	}
	if len(tests) == 0 && testFile.Matches(name) && !helperFile.Matches(path.Base(name)) {
		if body := words(files.Text(name)); len(body) > 0 {
			tests = []Test{{Name: path.Base(name), Line: 1, Words: body, WholeFile: true}}
		}
	}
	for i := range tests {
		tests[i].Path, tests[i].Language = name, path.Ext(name)
		if lang != nil {
			tests[i].Language = lang.name
		}
	}
	return tests
}

// Disabled reports whether a file still holds a test's declaration, though not as code.
func Disabled(files Files, test Test) bool {
	text := files.Text(test.Path)
	if test.WholeFile || !strings.Contains(text, test.Header) {
		return false
	}
	s := newSource(text, languageOf(test.Path).lexicon)
	for from := 0; strings.Contains(s.text[from:], test.Header); {
		from = past(s.text, from, test.Header)
		if s.code[from-len(test.Header)] == ' ' {
			return true
		}
	}
	return false
}

func (lang *language) scan(files Files, name string) []Test {
	text := files.Text(name)
	if lang == &rust && !strings.Contains(text, "test") {
		return nil
	}
	s := newSource(text, lang.lexicon)
	tests := lang.declared(s)
	if len(tests) > 0 && lang.refine != nil {
		tests = lang.refine(files, name, s, tests)
	}
	for i := range tests {
		test := &tests[i]
		if i+1 < len(tests) {
			test.end = min(test.end, tests[i+1].start)
		}
		test.Words = words(s.prose[min(test.start+len(test.Header), test.end):test.end])
	}
	if len(tests) > 0 {
		lang.mark(s, tests)
	}
	return tests
}

func (lang *language) declared(s *source) (tests []Test) {
	add := func(start, body int, name string) {
		at := s.lineAt(start)
		header := s.text[max(at.start+at.indent, start):body]
		tests = append(tests, Test{Name: name, Line: s.index(start) + 1, Header: header, start: start, end: max(at.end, body)})
	}
	for _, m := range lang.named.All(s.code) {
		add(m[2], m[3], s.code[m[4]:m[5]])
	}
	for _, m := range lang.titled.All(s.code) {
		title, end := titleAt(s, m[3])
		add(m[2], end, title)
	}
	for _, m := range lang.annotated.All(s.code) {
		if d := lang.declarationAfter(s, m[1]); d != nil {
			add(d[0], d[1], s.text[d[2]:d[3]])
		}
	}
	slices.SortStableFunc(tests, func(a, b Test) int { return a.start - b.start })
	return slices.CompactFunc(tests, func(a, b Test) bool { return a.Line == b.Line && a.Name == b.Name })
}

// titleAt reads the string, or else the word, that titles a test.
func titleAt(s *source, at int) (title string, end int) {
	rest := s.text[at:min(len(s.text), at+1024)]
	if rest != "" && strings.IndexByte("'\"`", rest[0]) >= 0 {
		end = closing(rest, 1, rest[:1], false)
		return strings.TrimSuffix(rest[1:end], rest[:1]), at + end
	}
	for end < len(rest) && (isWord(rest[end]) || rest[end] == '.') {
		end++
	}
	return rest[:end], at + end
}

// declarationAfter gives the offsets of what an annotation is on, and of its name.
func (lang *language) declarationAfter(s *source, from int) []int {
	found := lang.declaration().FindStringSubmatchIndex(s.code[from:min(len(s.code), from+8192)])
	for i := range found {
		found[i] += from
	}
	return found
}

// within gives the tests that start between two offsets.
func within(tests []Test, start, end int) []Test {
	from := func(offset int) int {
		return sort.Search(len(tests), func(i int) bool { return tests[i].start >= offset })
	}
	return tests[from(start):from(max(start, end))]
}
