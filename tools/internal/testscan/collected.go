package testscan

import (
	"path"
	"slices"
	"strings"

	"nightshift/tools/internal/lazy"
)

// This file holds what else each language asks of a test before it runs it.

var (
	goConstraint = lazy.Regexp(`(?m)^//(?:go:build| \+build) +(.*\S)`)
	goPlatform   = lazy.Regexp(`_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|zos|` +
		`386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)_test\.go$`)
	goOutput  = lazy.Regexp(`(?i)//\s*(?:unordered )?output:`)
	goPackage = lazy.Regexp(`(?m)^package\b`)
)

func refineGo(_ Files, name string, s *source, tests []Test) []Test {
	condition := ""
	if clause := goPackage().FindStringIndex(s.code); clause != nil && strings.Contains(s.text[:clause[0]], "build") {
		if found := goConstraint().FindStringSubmatch(s.text[:clause[0]]); found != nil {
			condition = found[1]
		}
	}
	if found := goPlatform().FindStringSubmatch(name); found != nil && condition != found[1] {
		condition = strings.TrimSpace(condition + " " + found[1])
	}
	for i := range tests {
		tests[i].Condition = condition
	}
	return slices.DeleteFunc(tests, func(t Test) bool {
		// A method is a test only in a testify suite, where it takes no arguments.
		method := strings.HasPrefix(strings.TrimSpace(t.Header[len("func"):]), "(")
		return t.Name == "TestMain" || method && !strings.HasPrefix(s.code[t.start+len(t.Header):], ")") ||
			strings.HasPrefix(t.Name, "Example") && !goOutput.Matches(s.text[t.start:t.end])
	})
}

var pythonClass = lazy.Regexp(`^class\s+(?:Test|\w+\s*\(\s*[^)\s]|\w+\s*\($|\w*(?:Mixin|Base|Tests)\b)`)

var derivedClass = lazy.Regexp(`^class\s+(?:\w*(?:Mixin|Base)|\w+\s*\(\s*(?:$|[^)o\s]|o[^b]))`)

func refinePython(_ Files, _ string, s *source, tests []Test) []Test {
	// A later definition of a name replaces an earlier one.
	type key struct {
		parent int
		name   string
	}
	last := map[key]int{}
	for i, t := range tests {
		tests[i].Plain = !slices.ContainsFunc(s.enclosing(t.start), func(block line) bool { return derivedClass.Matches(s.head(block)) })
		last[key{s.lineAt(t.start).parent, t.Name}] = t.start
	}
	return slices.DeleteFunc(tests, func(t Test) bool {
		fixture := t.Line > 1 && strings.Contains(s.head(s.lines[t.Line-2]), "fixture") && strings.HasPrefix(s.head(s.lines[t.Line-2]), "@")
		return fixture || last[key{s.lineAt(t.start).parent, t.Name}] != t.start ||
			slices.ContainsFunc(s.enclosing(t.start), func(block line) bool {
				head := strings.TrimSpace(s.head(block))
				return functionName(head) != "" || strings.HasPrefix(head, "if False") || strings.HasPrefix(head, "if 0") ||
					strings.HasPrefix(head, "class ") && !pythonClass.Matches(head)
			})
	})
}

var deadBranch = lazy.Regexp(`^if\s*\(\s*(?:false|0)\s*\)`)

func refineJavaScript(_ Files, _ string, s *source, tests []Test) []Test {
	var kept []Test
	for _, t := range tests {
		// Playwright's test.skip(condition) skips the test that it stands in.
		if n := len(kept); n > 0 && !strings.ContainsAny(t.Header, "'\"`") && strings.HasPrefix(t.Header, "test.skip") &&
			t.start < kept[n-1].end {
			continue
		}
		if !slices.ContainsFunc(s.enclosing(t.start), func(block line) bool { return deadBranch.Matches(s.head(block)) }) {
			kept = append(kept, t)
		}
	}
	return kept
}

var swiftDirective = lazy.Regexp(`(?m)^[ \t]*#(if|endif)\b(.*)`)

func refineSwift(_ Files, _ string, s *source, tests []Test) []Test {
	var open [][]int
	for _, m := range swiftDirective.All(s.code) {
		if s.code[m[2]:m[3]] == "if" {
			open = append(open, m)
		} else if n := len(open) - 1; n >= 0 {
			inside := within(tests, open[n][0], m[0])
			for i := range inside {
				inside[i].Condition = strings.TrimSpace(s.code[open[n][4]:open[n][5]])
			}
			open = open[:n]
		}
	}
	return tests
}

func refineJava(_ Files, _ string, s *source, tests []Test) []Test {
	junit3 := strings.Contains(s.code, "extends") && !strings.Contains(s.text, "org.junit.") && !strings.Contains(s.code, "@Test")
	annotated := map[int]bool{}
	for _, m := range javaAnnotation.All(s.code) {
		if i := len(within(tests, 0, m[1])); i < len(tests) {
			annotated[tests[i].start] = true
		}
	}
	return slices.DeleteFunc(tests, func(t Test) bool {
		private := strings.Contains(s.code[max(s.lineAt(t.start).start, t.start-40):t.start], "private ")
		return private || strings.HasPrefix(t.Header, "void") && !annotated[t.start] && !junit3
	})
}

var rustModule = lazy.Regexp(`((?:#\[[^\]]*\]\s*)*)(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(\w+)\s*;`)

func refineRust(files Files, name string, _ *source, tests []Test) []Test {
	condition, built := rustBuilt(files, name)
	if !built {
		return nil
	}
	for i := range tests {
		tests[i].Condition = condition
	}
	return tests
}

var rustCondition = lazy.Regexp(`cfg\([^\]]*`)

// rustBuilt reports whether a file is the root of a target or is declared as a module, and under
// which conditions.
func rustBuilt(files Files, name string) (condition string, built bool) {
	dir, module := path.Dir(name), strings.TrimSuffix(path.Base(name), ".rs")
	switch {
	case module == "lib" || module == "main" || dir == "." || path.Base(dir) == "bin",
		path.Base(dir) == "tests" && module != "mod" && !strings.Contains("/"+dir, "/src/"):
		return "", true
	case module == "mod":
		dir, module = path.Dir(dir), path.Base(dir)
	}
	parents := []string{dir + ".rs", path.Join(dir, "mod.rs"), path.Join(dir, "lib.rs"), path.Join(dir, "main.rs")}
	for _, parent := range parents {
		if condition, found := rustDeclares(files.Text(parent), module); found && parent != name {
			outer, built := rustBuilt(files, parent)
			return outer + condition, built
		}
	}
	// A path attribute, a macro, an inline module or Cargo.toml can name a file too.
	for _, other := range slices.Concat(files.List(dir), files.List(path.Dir(dir)), []string{"Cargo.toml"}) {
		if other == name || path.Ext(other) != ".rs" && path.Base(other) != "Cargo.toml" {
			continue
		}
		text := files.Text(other)
		if strings.Contains(text, path.Base(name)+`"`) || strings.Contains(text, "automod") {
			return "", true
		}
		if path.Base(path.Dir(other)) == "tests" || strings.Contains(text, "mod "+path.Base(dir)+" {") {
			if _, found := rustDeclares(text, module); found {
				return "", true
			}
		}
	}
	return "", false
}

func rustDeclares(text, module string) (condition string, found bool) {
	if strings.Contains(text, module) {
		condition, found = rustModules(text)[module]
	}
	return condition, found
}

// rustModules gives the modules that a file declares, each with its cfg other than cfg(test).
func rustModules(text string) map[string]string {
	modules := map[string]string{}
	code, _ := rustLexicon.mask(text)
	for _, m := range rustModule.All(code) {
		conditions := rustCondition().FindAllString(text[m[2]:m[3]], -1)
		modules[code[m[4]:m[5]]] = strings.ReplaceAll(strings.Join(conditions, ""), "cfg(test)", "")
	}
	return modules
}

// Detached gives the unchanged files that a change to this one may have cut out of the build.
func Detached(before, after Files, name string) (paths []string) {
	var add func(folder string)
	add = func(folder string) {
		for _, inner := range before.List(folder) {
			paths = append(paths, inner)
			add(inner)
		}
	}
	if path.Base(name) == "__init__.py" && !after.File(name).Exists() {
		add(path.Dir(name))
	}
	if path.Ext(name) != ".rs" {
		return paths
	}
	now := rustModules(after.Text(name))
	for module, was := range rustModules(before.Text(name)) {
		if condition, kept := now[module]; !kept || condition != was {
			for _, dir := range []string{path.Dir(name), strings.TrimSuffix(name, ".rs")} {
				paths = append(paths, path.Join(dir, module+".rs"))
				add(path.Join(dir, module))
			}
		}
	}
	return paths
}
