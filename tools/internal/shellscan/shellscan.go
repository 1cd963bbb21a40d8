// Package shellscan lists the programs that a shell script would call. It runs nothing.
package shellscan

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for a part that only running the script would tell.
const Unknown = "\uFFFD"

// What is past these limits is not followed.
const (
	maxScript = 1 << 20
	maxDepth  = 8
	maxValue  = 4 << 10
	maxCalls  = 20000
	maxOpen   = 2000
)

// Call is one program with its arguments, freed of quotes and of wrappers such as env and sh -c.
type Call struct {
	Args     []string          // empty for a redirection that stands alone
	Env      map[string]string // what the script has assigned
	Dir      string            // where it runs, as far as cd tells
	Stdin    string            // a heredoc, or what echo pipes in
	Writes   []string          // files that its output is redirected to
	Captured bool              // the script reads its output
}

// Name is the program without its folder.
func (c Call) Name() string {
	if len(c.Args) == 0 {
		return ""
	}
	return path.Base(c.Args[0])
}

// Path resolves an argument against the folder that the call runs in.
func (c Call) Path(arg string) string {
	if !path.IsAbs(arg) && !strings.HasPrefix(arg, Unknown) {
		arg = cmp.Or(c.Dir, ".") + "/" + arg
	}
	// What is above an unknown folder is unknown too.
	if rest, ok := strings.CutPrefix(arg, Unknown+"/"); ok {
		return path.Clean(Unknown + path.Clean("/"+rest))
	}
	return path.Clean(arg)
}

// Calls gives the calls of a script that starts in dir, in order, up to any syntax error.
func Calls(script, dir string) []Call { return CallsWith(script, dir, func(Call) string { return "" }) }

// CallsWith is Calls that also follows the files that a script sources. read gives their text.
func CallsWith(script, dir string, read func(source Call) string) []Call {
	var calls []Call
	(&scope{calls: &calls, read: read, dir: dir, vars: map[string]string{}, functions: map[string]*syntax.Stmt{}}).script(script)
	return calls
}

// scope is the state of one shell; a subshell gets a copy.
type scope struct {
	calls     *[]Call
	read      func(Call) string
	functions map[string]*syntax.Stmt
	params    []string // nil while they are unknown
	dir       string
	vars      map[string]string // replaced, never changed, since calls share it
	stdin     string
	captured  bool
	depth     int
}

func (s *scope) script(text string) {
	if s.depth >= maxDepth || len(*s.calls) > maxCalls || len(text) > maxScript || nesting(text) > maxOpen {
		return
	}
	s.depth++
	// A shell also runs what comes before a syntax error.
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			break
		}
		s.walk(stmt)
	}
	s.depth--
}

// nesting is how deep brackets go. The parser recurses on them.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(0, depth-1)
		}
	}
	return deepest
}

func (s *scope) subshell(captured bool, stmts ...*syntax.Stmt) {
	inner := *s
	inner.captured = s.captured || captured
	for _, stmt := range stmts {
		inner.walk(stmt)
	}
}

func (s *scope) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			s.subshell(false, node.Stmts...)
		case *syntax.CmdSubst:
			s.subshell(true, node.Stmts...)
		case *syntax.ProcSubst:
			s.subshell(true, node.Stmts...)
		case *syntax.BinaryCmd:
			if node.Op != syntax.Pipe && node.Op != syntax.PipeAll {
				return true
			}
			first := len(*s.calls)
			s.subshell(true, node.X)
			reader := *s
			reader.stdin = output((*s.calls)[first:])
			reader.walk(node.Y)
		case *syntax.FuncDecl:
			if node.Name != nil {
				s.functions[node.Name.Value] = node.Body
			}
			s.subshell(false, node.Body)
		case *syntax.WordIter:
			if items := s.fields(node.Items...); len(items) > 0 {
				s.set(node.Name.Value, items[0])
			}
			return true
		case *syntax.DeclClause:
			s.assign(node.Args)
			return true
		case *syntax.Stmt:
			return !s.statement(node)
		default:
			return true
		}
		return false
	})
}

// statement notes redirections, and reports whether it has dealt with the whole of a simple command.
func (s *scope) statement(stmt *syntax.Stmt) bool {
	inner := *s
	var writes []string
	for _, redirect := range stmt.Redirs {
		switch redirect.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll, syntax.RdrClob:
			writes = append(writes, s.fields(redirect.Word)...)
		case syntax.WordHdoc:
			inner.stdin = strings.Join(s.fields(redirect.Word), " ")
		case syntax.Hdoc, syntax.DashHdoc:
			inner.stdin, _ = expand.Document(s.expansion(), redirect.Hdoc)
		}
	}
	if len(writes) > 0 {
		*s.calls = append(*s.calls, Call{Dir: s.dir, Writes: writes})
	}
	simple, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return false
	}
	s.walk(simple)
	for _, redirect := range stmt.Redirs {
		s.walk(redirect)
	}
	args := s.fields(simple.Args...)
	switch {
	case len(args) == 0:
		s.assign(simple.Assigns)
	case args[0] == "cd" || args[0] == "pushd":
		s.dir = Call{Dir: s.dir}.Path(args[len(args)-1])
	case args[0] == "shift":
		count, _ := strconv.Atoi(args[len(args)-1])
		s.params = s.params[min(len(s.params), max(1, count)):]
	case args[0] == "." || args[0] == "source":
		inner.run(args)
		s.script(s.read(Call{Args: args, Dir: s.dir}))
	default:
		inner.assign(simple.Assigns)
		inner.run(args)
		inner.invoke(args)
	}
	return true
}

// invoke follows a call of one of the script's own functions, which may run its arguments.
func (s scope) invoke(args []string) {
	if body := s.functions[args[0]]; body != nil && s.depth < maxDepth && len(*s.calls) <= maxCalls {
		s.params, s.depth = args[1:], s.depth+1
		s.walk(body)
	}
}

// output is what the last of some calls prints, where that is plain to see.
func output(calls []Call) string {
	if len(calls) == 0 {
		return ""
	}
	switch last := calls[len(calls)-1]; last.Name() {
	case "echo", "printf", "which":
		words := slices.DeleteFunc(slices.Clone(last.Args[1:]), func(word string) bool {
			return slices.Contains([]string{"-e", "-n", "%s", `%s\n`}, word)
		})
		return strings.ReplaceAll(strings.Join(words, " "), `\n`, "\n")
	case "cat":
		return last.Stdin
	}
	return ""
}
