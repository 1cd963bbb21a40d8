package shellscan

import (
	"slices"
	"strings"
)

// Option is one flag, with its dashes, and its value if it takes one.
type Option struct{ Name, Value string }

// Arguments are a program's arguments as getopt would see them.
type Arguments struct {
	Options  []Option
	Operands []string
}

// Split reads flags wherever they stand, bundled or not. valued lists those that take a value.
func Split(args []string, valued string) Arguments { return split(args, valued, false) }

// Leading is Split for a program whose flags end at the first operand.
func Leading(args []string, valued string) Arguments { return split(args, valued, true) }

func split(args []string, valued string, stop bool) (a Arguments) {
	takesValue := strings.Fields(valued)
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		add := func(name, value string, given bool) {
			if !given && len(args) > 0 && slices.Contains(takesValue, name) {
				value, args = args[0], args[1:]
			}
			a.Options = append(a.Options, Option{name, value})
		}
		switch {
		case arg == "--":
			a.Operands, args = append(a.Operands, args...), nil
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg, "="))
		case len(arg) > 1 && arg[0] == '-':
			for i := 1; i < len(arg); i++ {
				name, rest := "-"+arg[i:i+1], arg[i+1:]
				if rest != "" && slices.Contains(takesValue, name) {
					add(name, strings.TrimPrefix(rest, "="), true)
					break
				}
				add(name, "", false)
			}
		case stop:
			a.Operands, args = append([]string{arg}, args...), nil
		default:
			a.Operands = append(a.Operands, arg)
		}
	}
	return a
}

// Values gives the value of each use of these flags.
func (a Arguments) Values(names ...string) (values []string) {
	for _, option := range a.Options {
		if slices.Contains(names, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

// Value gives the last value of these flags, or "".
func (a Arguments) Value(names ...string) (last string) {
	for _, last = range a.Values(names...) {
	}
	return last
}

// Has reports whether one of these flags is there.
func (a Arguments) Has(names ...string) bool { return len(a.Values(names...)) > 0 }

// Operand gives an operand by its place, or "".
func (a Arguments) Operand(i int) string {
	if i < len(a.Operands) {
		return a.Operands[i]
	}
	return ""
}

// After gives the operands after the first n.
func (a Arguments) After(n int) []string { return a.Operands[min(n, len(a.Operands)):] }
