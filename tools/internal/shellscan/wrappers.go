package shellscan

import (
	"path"
	"slices"
	"strings"
)

// wrapperOf describes a program that runs another: its flags that take a value, and how many
// operands stand before the other program.
func wrapperOf(name, verb string) (valued string, skip int, ok bool) {
	switch name {
	case "command", "builtin", "nohup", "setsid", "chronic", "unbuffer", "busybox", "noglob", "bunx", "uvx", "cross-env", "c8", "nyc":
		return "", 0, true
	case "exec":
		return "-a", 0, true
	case "env":
		return "-u --unset -C --chdir -S --split-string -P", 0, true
	case "sudo", "doas":
		return "-u --user -g --group -h -p -C -D -R -T -U", 0, true
	case "nice", "ionice":
		return "-n --adjustment -c", 0, true
	case "time":
		return "-f --format -o --output", 0, true
	case "stdbuf":
		return "-i -o -e", 0, true
	case "caffeinate":
		return "-t -w", 0, true
	case "xargs":
		return "-I -J -n -L -P -s -d -E -a --max-args --max-procs --delimiter --arg-file", 0, true
	case "npx":
		return "-p --package", 0, true
	case "timeout", "gtimeout", "flock", "taskset":
		return "-s --signal -k --kill-after -w", 1, true
	case "uv", "poetry", "pipenv", "pdm", "hatch":
		return "--with --python -p --group --extra --project --package", 1, verb == "run"
	case "bundle", "npm", "pnpm", "yarn", "rbenv", "asdf":
		return "", 1, verb == "exec"
	case "direnv":
		return "", 2, verb == "exec"
	}
	return "", 0, false
}

// IsShell reports whether a program reads POSIX shell.
func IsShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, name)
}

// run notes a call, or the call that it wraps.
func (s scope) run(args []string) {
	if len(args) == 0 || s.depth > 4*maxDepth {
		return
	}
	name, rest := path.Base(args[0]), args[1:]
	if valued, skip, ok := wrapperOf(name, Arguments{Operands: rest}.Operand(0)); ok {
		s.unwrap(name, Leading(rest, valued), valued, skip)
		return
	}
	switch {
	case IsShell(name):
		if s.shell(Leading(rest, "-o -O --rcfile")) {
			return
		}
	case name == "eval":
		s.script(strings.Join(rest, " "))
	case name == "watch":
		s.script(strings.Join(Leading(rest, "-n --interval").Operands, " "))
	case name == "trap":
		s.script(Leading(rest, "").Operand(0))
	case name == "su" || name == "script":
		s.script(Split(rest, "-c --command").Value("-c", "--command"))
	case name == "mise" && slices.Contains(rest, "--"):
		s.nested(rest[slices.Index(rest, "--")+1:])
	case name == "find":
		s.find(rest)
	}
	*s.calls = append(*s.calls, Call{Args: args, Env: s.vars, Dir: s.dir, Stdin: s.stdin, Captured: s.captured})
}

func (s scope) nested(args []string) {
	s.depth++
	s.run(args)
}

func (s scope) unwrap(name string, a Arguments, valued string, skip int) {
	args := a.Operands
	if skip > 0 {
		args = Leading(a.After(skip), valued).Operands
	}
	switch name {
	case "command":
		if a.Has("-v", "-V") {
			return
		}
	case "env":
		s.dir = Call{Dir: s.dir}.Path(a.Value("-C", "--chdir"))
		if text := a.Value("-S", "--split-string"); text != "" {
			s.script(text + " " + strings.Join(args, " "))
			return
		}
	case "flock":
		s.script(Leading(a.After(1), "-c").Value("-c"))
	case "xargs":
		args = withInput(args, a.Value("-I", "-J"), s.stdin)
	}
	for len(args) > 0 && strings.Contains(args[0], "=") {
		variable, value, _ := strings.Cut(args[0], "=")
		s.set(variable, value)
		args = args[1:]
	}
	s.nested(args)
}

// withInput puts xargs' input into the command that it runs.
func withInput(args []string, placeholder, input string) []string {
	if input == "" || len(input) > maxValue {
		input = Unknown
	}
	args = slices.Clone(args)
	if placeholder == "" {
		return append(args, strings.Fields(input)...)
	}
	for i := range args {
		args[i] = strings.Replace(args[i], placeholder, strings.TrimSpace(input), 4)
	}
	return args
}

// shell follows a script that is given as text, and reports whether there was one.
func (s scope) shell(a Arguments) bool {
	text := s.stdin
	switch {
	case a.Has("-c"):
		text, s.params = a.Operand(0), a.After(2)
	case len(a.Operands) > 0 && !a.Has("-s") && a.Operand(0) != "-":
		return false
	}
	s.stdin = ""
	s.script(text)
	return true
}

func (s scope) find(args []string) {
	start := -1
	for i, arg := range args {
		switch {
		case start < 0 && (arg == "-exec" || arg == "-execdir"):
			start = i + 1
		case start >= 0 && (arg == ";" || arg == "+"):
			s.nested(args[start:i])
			start = -1
		}
	}
}
