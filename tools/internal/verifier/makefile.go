package verifier

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"nightshift/tools/internal/lazy"
	"nightshift/tools/internal/shellscan"
)

// makefile is one file's rules and variables, read without running any of it.
type makefile struct {
	first    string              // the first target
	written  map[string][]string // the lines that define "target NAME", "variable NAME" and "include"
	needs    map[string][]string
	recipes  map[string][]string
	values   map[string]string
	includes []string
}

var (
	makeAssignment = lazy.Regexp(`^(?:(?:export|override|private)\s+)*(?:define\s+([\w.-]+)|([\w.-]+)\s*(\+|[:?!]*)=\s*(.*))`)
	makeReference  = lazy.Regexp(`\$\$|\$[({](?:call\s+)?([\w.-]+)(?:[)}]|[:,][^$)}]*[)}]?)`)
	makeContinued  = lazy.Regexp(`[ \t]*\\\r?\n[ \t]*`)
)

func parseMakefile(text string) *makefile {
	m := &makefile{written: map[string][]string{}, needs: map[string][]string{}, recipes: map[string][]string{}, values: map[string]string{}}
	var conditions, targets []string
	defining := ""
	note := func(key, line string) {
		m.written[key] = append(m.written[key], strings.Join(append(conditions[:min(len(conditions), 8):min(len(conditions), 8)], line), " | "))
	}
	for raw := range strings.Lines(makeContinued().ReplaceAllString(text, " ")) {
		line := strings.TrimSpace(raw)
		if defining == "" && raw[0] != '\t' {
			line, _, _ = strings.Cut(line, "#")
			line = strings.Join(strings.Fields(line), " ")
		}
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case line == "" || line[0] == '#':
		case defining != "" && word == "endef":
			defining = ""
		case defining != "":
			note("variable "+defining, line)
			m.values[defining] += line + "\n"
		case raw[0] == '\t' && targets != nil:
			for _, target := range targets {
				note("target "+target, line)
				m.recipes[target] = append(m.recipes[target], line)
			}
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
			conditions = append(conditions, line)
		case word == "else" && len(conditions) > 0:
			conditions[len(conditions)-1] += " " + line
		case word == "endif" && len(conditions) > 0:
			conditions = conditions[:len(conditions)-1]
		case word == "include" || word == "-include" || word == "sinclude":
			m.includes = append(m.includes, strings.Fields(rest)...)
		case makeAssignment.Matches(line):
			found := makeAssignment().FindStringSubmatch(line)
			name := found[1] + found[2]
			defining, targets = found[1], nil
			note("variable "+name, line)
			if found[3] != "+" {
				m.values[name] = ""
			}
			m.values[name] = strings.TrimSpace(m.values[name] + " " + found[4])
		case strings.Contains(line, ":"):
			targets = m.rule(line, note)
		}
	}
	return m
}

func (m *makefile) rule(line string, note func(key, line string)) []string {
	left, right, _ := strings.Cut(line, ":")
	needs, recipe, _ := strings.Cut(strings.TrimPrefix(right, ":"), ";")
	targets := strings.Fields(left)
	for _, target := range targets {
		if m.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			m.first = target
		}
		note("target "+target, ":"+right)
		if !strings.Contains(needs, "=") {
			m.needs[target] = append(m.needs[target], strings.Fields(needs)...)
		}
		if recipe != "" {
			m.recipes[target] = append(m.recipes[target], strings.TrimSpace(recipe))
		}
	}
	return targets
}

// makeRun is one call of make: its first file and those that it includes.
type makeRun struct {
	*Verifier
	dir    string
	paths  []string
	files  []*makefile
	parsed map[string]*makefile
}

func (v *Verifier) make(call shellscan.Call, from string) {
	args := shellscan.Split(call.Args[1:], "-C --directory -f --file -I -o -W")
	run := makeRun{Verifier: v, parsed: map[string]*makefile{}, dir: v.resolve(call, path.Clean(args.Value("-C", "--directory")), from)}
	names := args.Values("-f", "--file")
	if names == nil {
		names = []string{"GNUmakefile", "makefile", "Makefile"}
	}
	for _, name := range names {
		if name = path.Join(run.dir, name); v.tree.File(name).Exists() {
			run.load(name)
			break
		} else if path.Base(name) == "GNUmakefile" {
			v.parts = append(v.parts, Part{Path: name, What: "a file that make reads in place of the Makefile"})
		}
	}
	if run.dir == "" || run.files == nil {
		return
	}
	goals := slices.DeleteFunc(args.Operands, func(arg string) bool {
		return strings.Contains(arg, "=") || strings.Trim(arg, "0123456789"+shellscan.Unknown) == ""
	})
	if len(goals) == 0 {
		run.variable(".DEFAULT_GOAL")
		v.parts = append(v.parts, Part{run.paths[0], "make's default target", "", func(text string) string { return run.parse(text).first }})
		if goals = strings.Fields(run.value(".DEFAULT_GOAL")); len(goals) == 0 {
			goals = []string{run.files[0].first}
		}
	}
	for _, name := range []string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".RECIPEPREFIX", "GOFLAGS", "PYTEST_ADDOPTS"} {
		run.variable(name)
	}
	run.protect("target .IGNORE", ".IGNORE")
	run.protect("target .ONESHELL", ".ONESHELL")
	for _, goal := range goals {
		run.target(goal, true)
	}
}

// parse reads each text once, however many of its targets and variables are compared.
func (r *makeRun) parse(text string) *makefile {
	if r.parsed[text] == nil {
		r.parsed[text] = parseMakefile(text)
	}
	return r.parsed[text]
}

func (r *makeRun) load(name string) {
	if slices.Contains(r.paths, name) {
		return
	}
	links := r.tree.Links(name)
	file := r.parse(r.tree.Text(links[len(links)-1]))
	r.paths, r.files = append(r.paths, links[len(links)-1]), append(r.files, file)
	for _, link := range links[:len(links)-1] {
		r.parts = append(r.parts, Part{Path: link, What: "a link to the verifier's Makefile"})
	}
	// An included file can redefine any target. Generated ones, which a variable names, cannot be committed.
	r.parts = append(r.parts, Part{name, "the list of files that make includes", "include", func(text string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(r.parse(text).includes), func(s string) bool { return strings.ContainsAny(s, "$)") }), " ")
	}})
	for _, included := range file.includes {
		glob := path.Join(r.dir, r.expand(included))
		for _, candidate := range r.tree.List(path.Dir(glob)) {
			if matched, _ := path.Match(glob, candidate); matched {
				r.load(candidate)
			}
		}
	}
}

func (r *makeRun) protect(key, anchor string) {
	kind, name, _ := strings.Cut(key, " ")
	for _, file := range r.paths {
		r.parts = append(r.parts, Part{file, fmt.Sprintf("the Make %s %q, which the verifier uses", kind, name), anchor, func(text string) string {
			return strings.Join(r.parse(text).written[key], "\n")
		}})
	}
}

var (
	buildTarget   = lazy.Regexp(`[./%]|^(?:all|build|compile|deps|install|setup|gen|generate|clean|bin|dist|venv|node_modules)(?:$|[_-])`)
	buildVariable = lazy.Regexp(`(?i)(?:^|_)(?:srcs?|sources?|objs?|objects|headers|(?:ld)?libs|(?:c|cxx|cpp|ld)flags|version|deps)$`)
)

// target protects a goal, and those of its prerequisites that check rather than build.
func (r *makeRun) target(name string, goal bool) {
	var needs, recipe []string
	for _, file := range r.files {
		needs, recipe = append(needs, file.needs[name]...), append(recipe, file.recipes[name]...)
	}
	callsRunner := r.once(r.paths[0]+"\n"+name, func() {
		for need := range strings.FieldsSeq(r.expand(strings.Join(needs, " "))) {
			r.target(need, false)
		}
		for _, line := range recipe {
			r.follow(strings.ReplaceAll(strings.TrimLeft(r.expand(line), "@-+ \t"), "$$", "$"), r.dir, r.paths[0])
		}
	})
	text := strings.Join(recipe, "\n")
	builds := buildTarget.Matches(name) || strings.Contains(text, "$@") || strings.Contains(text, " -o ")
	if goal || callsRunner || !builds {
		r.protect("target "+name, name+":")
		r.variablesIn(text)
		if len(recipe) == 0 {
			r.variablesIn(strings.Join(needs, " "))
		}
	}
}

func (r *makeRun) variablesIn(text string) {
	for _, found := range makeReference().FindAllStringSubmatch(text, -1) {
		if found[1] != "" && !buildVariable.Matches(found[1]) {
			r.variable(found[1])
		}
	}
}

func (r *makeRun) variable(name string) {
	r.once(r.paths[0]+"\n$"+name, func() {
		r.protect("variable "+name, name)
		r.variablesIn(r.value(name))
	})
}

func (r *makeRun) value(name string) (value string) {
	for _, file := range r.files {
		if set, ok := file.values[name]; ok {
			value = set
		}
	}
	return value
}

func (r *makeRun) expand(text string) string {
	for depth := 0; depth < 6 && len(text) < 1<<16 && strings.Contains(text, "$"); depth++ {
		text = makeReference().ReplaceAllStringFunc(text, func(reference string) string {
			switch name := makeReference().FindStringSubmatch(reference)[1]; name {
			case "":
				return reference
			case "MAKE":
				return "make"
			case "CURDIR":
				return "."
			default:
				value := r.value(name)
				return value[:min(len(value), 1<<12)]
			}
		})
	}
	return text
}
