package shellscan

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (s *scope) assign(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		if assign.Name != nil && !assign.Naked {
			value, _ := expand.Literal(s.expansion(), assign.Value)
			s.set(assign.Name.Value, value)
		}
	}
}

func (s *scope) set(name, value string) {
	if len(value) > maxValue {
		value = Unknown
	}
	if _, known := s.vars[name]; known || len(s.vars) < 256 {
		s.vars = maps.Clone(s.vars)
		s.vars[name] = value
	}
}

func (s *scope) fields(words ...*syntax.Word) (fields []string) {
	config := s.expansion()
	for _, word := range words {
		start := len(fields)
		for field, err := range expand.FieldsSeq(config, word) {
			if err != nil || len(fields)-start > 256 {
				fields = append(fields, Unknown)
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// Get gives a variable's value to an expansion.
func (s *scope) Get(name string) expand.Variable {
	value, assigned := s.vars[name]
	position, err := strconv.Atoi(name)
	switch {
	case name == "IFS" && !assigned:
		return expand.Variable{}
	case (name == "@" || name == "*") && s.params != nil:
		return expand.Variable{Set: true, Kind: expand.Indexed, List: s.params}
	case err == nil && 0 < position && position <= len(s.params):
		value = s.params[position-1]
	case name == "PWD":
		value = s.dir
	case !assigned:
		value = Unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// Each lists no variable: the environment is unknown.
func (s *scope) Each(func(string, expand.Variable) bool) {}

func (s *scope) expansion() *expand.Config {
	return &expand.Config{
		Env:       s,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return Unknown, nil },
		CmdSubst: func(out io.Writer, subst *syntax.CmdSubst) error {
			_, err := io.WriteString(out, substitute(subst))
			return err
		},
	}
}

// substitute knows the few substitutions that only spell a word, such as $(which git).
func substitute(subst *syntax.CmdSubst) string {
	if len(subst.Stmts) != 1 {
		return Unknown
	}
	simple, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr)
	if ok && len(simple.Args) > 1 && slices.Contains([]string{"echo", "which", "command"}, simple.Args[0].Lit()) {
		if word := simple.Args[len(simple.Args)-1].Lit(); word != "" {
			return word
		}
	}
	return Unknown
}
