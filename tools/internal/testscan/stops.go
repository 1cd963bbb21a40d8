package testscan

import (
	"path"
	"slices"
	"strings"

	"nightshift/tools/internal/lazy"
)

// Stop is code that lets a runner report success without having run all of its tests.
type Stop struct {
	Path, Problem string
	Line          int
	Code          string // to know it by, if it moves
	Conditional   bool
}

var (
	// Files that a runner loads though they hold no test.
	loadedFile = lazy.Regexp(`_test\.go$|(?:^|/)(?:conftest\.py|tests?/(?:.*/)?__init__\.py|(?:spec|test|rails)_helper\.rb|` +
		`(?:setupTests|(?:jest|vitest)\.setup)\.\w+)$`)
	stopWord = lazy.Regexp(`[eE]xit|quit|halt|TestMain|load_tests`)
)

// Stops finds them in one file.
func Stops(files Files, name string) (stops []Stop) {
	lang := languageOf(name)
	if lang == nil || notCollected.Matches(name) {
		return nil
	}
	tests := slices.DeleteFunc(Scan(files, name), func(t Test) bool { return t.WholeFile })
	if len(tests) == 0 && !loadedFile.Matches(name) && path.Base(name) != "__init__.py" || !stopWord.Matches(files.Text(name)) {
		return nil
	}
	s := newSource(files.Text(name), lang.lexicon)
	add := func(offset int, problem string, conditional bool) {
		stops = append(stops, Stop{name, problem, s.index(offset) + 1, strings.TrimSpace(s.head(s.lineAt(offset))), conditional})
	}
	if lang == &golang {
		for _, m := range goMain.All(s.code) {
			if isIdleMain(s, m) {
				add(m[0], "this TestMain never runs the package's tests", false)
			}
		}
	}
	if lang == &python {
		for _, m := range loadTests.All(s.code) {
			if dropsTests(s, m, path.Base(name) == "__init__.py") {
				add(m[0], "this load_tests hides tests from the runner", false)
			}
		}
	}
	if len(tests) == 0 && !loadedFile.Matches(name) {
		return stops
	}
	exits := lang.exit.All(s.code)
	for _, m := range exits[:min(len(exits), 4*maxMarks)] {
		if ends, conditional := lang.endsRun(s, tests, m[0], m[1]); ends {
			add(m[1]-1, "this ends the test process with success, whatever the tests would say", conditional)
		}
	}
	return stops
}

var goMain = lazy.Regexp(`func\s+TestMain\s*\(\s*(\w+)`)

func isIdleMain(s *source, m []int) bool {
	_, body, _ := strings.Cut(s.code[m[1]:max(m[1], s.lineAt(m[0]).end)], "{")
	return !words(body)[s.code[m[2]:m[3]]] && !strings.Contains(s.code[m[1]:lineEnd(s.code, m[1])], "testing.T)")
}

var (
	loadTests = lazy.Regexp(`(?m)^(?:def\s+load_tests\s*\((?:[^,)]*,\s*(\w+))?[^)]*\)|load_tests\s*=)`)
	returned  = lazy.Regexp(`\breturn\b.*|\.addTests?\(.*`)
)

// dropsTests reports whether a load_tests neither hands on the tests that it is given nor loads
// them anew. A package's own must discover them, since unittest then looks no further.
func dropsTests(s *source, m []int, inPackage bool) bool {
	body := s.code[m[1]:max(m[1], s.lineAt(m[0]).end)]
	if !words(body)["return"] {
		return true
	}
	if strings.Contains(body, "discover(") || strings.Contains(body, "loadTestsFrom") || strings.Contains(body, "load_package_tests(") {
		return false
	}
	return inPackage || m[2] < 0 || !words(strings.Join(returned().FindAllString(body, -1), " "))[s.code[m[2]:m[3]]]
}

var (
	// An exit that is under test, or that ends another process than the runner's.
	otherExit   = lazy.Regexp(`(?i)__name__|__FILE__|\.main\b|argv|child|worker|fork|spawn|expect|assert|raises|catch\w|mock|\.(?:on|once)\(|\btrap\b`)
	alwaysTrue  = lazy.Regexp(`\bif\s*\(?\s*(?:true|True|1)\s*[):{;]`)
	earlierExit = lazy.Regexp(`\breturn\b|[eE]xit\(\s*[^0)\s]`)
	runnerHook  = lazy.Regexp(`(?i)^(?:set_?up|tear_?down|before|after|init$|TestMain$|pytest_)`)
	hookAbove   = lazy.Regexp(`^@(?:Before|After)|autouse`)
)

// endsRun reports whether the runner's own process comes to an exit: as it loads the file, or, with
// no condition, in a test or a hook.
func (lang *language) endsRun(s *source, tests []Test, start, end int) (ends, conditional bool) {
	own, function := ownerOf(tests, end-1), -1
	// Go's runner fails a test that exits, and the rest of a Rust file is the product.
	if lang == &golang && own != nil || lang == &rust && own == nil {
		return false, false
	}
	for _, block := range append([]line{s.lineAt(end - 1)}, s.enclosing(end-1)...) {
		head := s.head(block)
		if own != nil && block.start <= own[0].start {
			function = own[0].start
			conditional = conditional || branch.Matches(head)
			break
		}
		name := functionName(head)
		hook := runnerHook.Matches(name) || block.start > 0 && hookAbove.Matches(s.head(s.lineAt(block.start-1)))
		if otherExit.Matches(head) && !hook || name != "" && !hook || strings.HasPrefix(head, "var ") && !strings.HasPrefix(head, "var _ ") {
			return false, false
		}
		conditional = conditional || branch.Matches(head) && !alwaysTrue.Matches(head)
		if name != "" {
			function = block.start
			break
		}
	}
	if function >= 0 {
		return !conditional && !earlierExit.Matches(s.code[min(function, start):start]), false
	}
	return true, conditional
}
