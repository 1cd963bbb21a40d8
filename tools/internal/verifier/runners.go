package verifier

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nightshift/tools/internal/lazy"
	"nightshift/tools/internal/shellscan"
)

// runnersOf gives the test runners that a program stands for.
func runnersOf(name string) []string {
	switch name {
	case "pytest", "jest", "vitest", "mocha", "ava", "jasmine", "karma", "playwright", "cypress", "rspec", "bats", "unittest", "ctest":
		return []string{name}
	case "py.test":
		return []string{"pytest"}
	case "tox", "nox":
		return []string{name, "pytest"}
	case "react-scripts":
		return []string{"jest"}
	case "gotestsum":
		return []string{"go"}
	case "gradle", "gradlew":
		return []string{"gradle"}
	case "mvn", "mvnw":
		return []string{"maven"}
	case "xcodebuild":
		return []string{"swift"}
	}
	return nil
}

// withTestVerb are the programs that are runners when they are told to test.
var withTestVerb = []string{"go", "cargo", "swift", "deno", "bun", "node"}

func (v *Verifier) noteRunner(call shellscan.Call, from string) {
	args := call.Args
	if i := slices.Index(args, "-m"); i > 0 && i+1 < len(args) && (strings.HasPrefix(call.Name(), "python") || call.Name() == "coverage") {
		args = args[i+1:]
	}
	name := path.Base(args[0])
	if call.Args[0] == shellscan.Unknown && len(args) > 1 && args[1] == "test" {
		v.use("go", "cargo") // "$GO" test
		return
	}
	runners := runnersOf(name)
	verb := slices.IndexFunc(args, func(arg string) bool { return arg == "test" || arg == "--test" || arg == "nextest" })
	if verb > 0 && slices.Contains(withTestVerb, name) {
		runners, args = []string{name}, args[verb:]
	}
	if runners == nil {
		return
	}
	v.use(runners...)
	valued := "-c --config --config-file --ignore --ignore-glob --exclude --cov --rootdir -k -m -p -r --require -t -o"
	if name == "go" {
		valued = "" // its flags are words, not bundles of letters
	}
	given := shellscan.Split(args[1:], valued)
	for _, file := range given.Values("-c", "--config", "--config-file") {
		if file = v.resolve(call, file, from); path.Ext(file) != "" && path.Base(file) != "pyproject.toml" && path.Base(file) != "package.json" {
			v.parts = append(v.parts, Part{Path: file, What: "the configuration of " + name})
		}
	}
	resolved := func(args []string) (globs []string) {
		for _, arg := range args {
			arg = v.resolve(call, strings.TrimSuffix(arg, "..."), from)
			if strings.Contains(arg, "*") || arg != "" && v.tree.File(arg).Exists() {
				globs = append(globs, arg)
			}
		}
		return globs
	}
	roots := resolved(slices.DeleteFunc(given.Operands, func(arg string) bool { return arg == "run" }))
	if len(roots) == 0 {
		roots = v.configuredRoots(runners[0], v.resolve(call, ".", from))
	}
	v.selection.roots = append(v.selection.roots, root{runners[0], roots})
	v.selection.ignored = append(v.selection.ignored, resolved(given.Values("--ignore", "--ignore-glob", "--exclude"))...)
}

func (v *Verifier) use(runners ...string) {
	v.calls++
	for _, runner := range runners {
		v.runners[runner] = true
	}
}

// mentionedRunners is for text that is not shell: a runner that it names is taken as called.
func (v *Verifier) mentionedRunners(text string) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && r != '-' })
	for i, word := range words {
		if runners := runnersOf(word); runners != nil {
			v.use(runners...)
		} else if word == "test" && i > 0 && slices.Contains(withTestVerb, words[i-1]) {
			v.use(words[i-1])
		}
	}
}

// selection is where the runners are told to look.
type selection struct {
	roots   []root
	ignored []string
}

type root struct {
	runner string
	globs  []string
}

// Selects reports whether the paths that the verifier gives its runners take in a file.
func (v *Verifier) Selects(name string) bool {
	holds := func(glob string) bool {
		return glob == "." || glob == name || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	}
	return !slices.ContainsFunc(v.selection.ignored, holds) && slices.ContainsFunc(v.selection.roots, func(r root) bool {
		return slices.Contains(strings.Fields(extensions(r.runner)), path.Ext(name)) && slices.ContainsFunc(r.globs, holds)
	})
}

func extensions(runner string) string {
	switch runner {
	case "go":
		return ".go"
	case "cargo":
		return ".rs"
	case "pytest", "unittest", "tox", "nox":
		return ".py"
	case "rspec":
		return ".rb"
	case "bats":
		return ".bats"
	case "swift":
		return ".swift"
	case "gradle", "maven":
		return ".java .kt"
	}
	return ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
}

var (
	pathList = lazy.Regexp(`\b(testpaths|norecursedirs|testMatch|roots|testPathIgnorePatterns|include|exclude)["']?\s*[=:]\s*` +
		`(\[(?:"[^"]*"|'[^']*'|[^\]])*\]|[^\n]*(?:\n[ \t]+[^\n=]+)*)`)
	listItem     = lazy.Regexp(`"[^"]*"|'[^']*'|[^\s,\[\]]+`)
	coverageList = lazy.Regexp(`(?s)\bcoverage\s*:\s*\{[^}]*\}`)
	extendedGlob = lazy.Regexp(`[?+@*]\([^)]*\)`)
)

// configuredRoots gives where a runner looks when it is given no path, and notes what it leaves out.
func (v *Verifier) configuredRoots(runner, dir string) (roots []string) {
	if dir == "" {
		return nil
	}
	if runner == "pytest" || runner == "jest" || runner == "vitest" {
		for _, name := range v.tree.List(dir) {
			for _, config := range configs {
				if config.runner == runner && config.matches(name) {
					roots = append(roots, v.listedPaths(dir, config.read(v.tree.Text(name)))...)
				}
			}
		}
	}
	if usual := map[string]string{"rspec": "spec", "mocha": "test/*"}[runner]; usual != "" {
		return []string{path.Join(dir, usual)}
	}
	if roots == nil {
		return []string{dir}
	}
	return roots
}

func (v *Verifier) listedPaths(dir, config string) (roots []string) {
	for _, list := range pathList().FindAllStringSubmatch(coverageList().ReplaceAllString(config, ""), -1) {
		for _, item := range listItem().FindAllString(list[2], -1) {
			item = extendedGlob().ReplaceAllString(strings.TrimPrefix(strings.Trim(item, `"'`), "<rootDir>"), "*")
			switch list[1] {
			case "exclude", "norecursedirs", "testPathIgnorePatterns":
				v.selection.ignored = append(v.selection.ignored, path.Join(dir, "**", item))
			default:
				roots = append(roots, path.Join(dir, item))
			}
		}
	}
	return roots
}
