// Package scripttest runs the scripts in testdata/script against the built toolkit.
package scripttest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Commands are additions to the script language.
type Commands = map[string]func(ts *testscript.TestScript, neg bool, args []string)

// Home is the root of the toolkit under test.
func Home(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("cannot find the root of the toolkit")
	return ""
}

// Run runs every script in testdata/script/AREA. Besides the usual commands a script has
//
//	need NAME...            skip unless each program, or $NAME in capitals, is there
//	status N COMMAND...     like exec, and the exit status must be N
//
// and $TOOLKIT, the root of the tree. $WORK/bin comes first in its PATH.
func Run(t *testing.T, area string, extra Commands) {
	t.Helper()
	commands := Commands{"need": need, "status": status}
	maps.Copy(commands, extra)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(Home(t), "testdata", "script", area),
		Cmds:                commands,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[skipper{}] = env.T()
			vars, err := Environ(Home(t), env.WorkDir)
			env.Vars = append(env.Vars, vars...)
			return err
		},
	})
}

type skipper struct{}

// Fail fails a script that has ended. There, ts.Fatalf would be a panic that ends every other script too.
func Fail(ts *testscript.TestScript, err error) { ts.Value(skipper{}).(Ender).Fatal(err) }

// Environ prepares work as a scratch account, and gives the whole environment for it.
func Environ(toolkit, work string) ([]string, error) {
	home, bin := filepath.Join(work, ".home"), filepath.Join(work, "bin")
	gitconfig := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
	err := errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(bin, 0o700),
		os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitconfig), 0o600))
	vars := []string{
		"TOOLKIT=" + toolkit, "HOME=" + home, "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + strings.Join([]string{bin, filepath.Join(toolkit, "bin"), os.Getenv("PATH")}, ":"),
	}
	for _, pair := range os.Environ() {
		if strings.HasPrefix(pair, "NIGHTSHIFT_TEST_") {
			vars = append(vars, pair)
		}
	}
	// Drivers run under the first sh in PATH, and bash by that name is bash --posix.
	if shell := os.Getenv("NIGHTSHIFT_TEST_SHELL"); shell != "" {
		err = errors.Join(err, os.Symlink(shell, filepath.Join(bin, "sh")))
	}
	return vars, err
}

// Ender is the part of a test that Need ends.
type Ender interface {
	Skip(...any)
	Fatal(...any)
}

// Need gives the path of a program, or the value of a variable named in capitals. If it is absent
// the test is skipped, or fails under NIGHTSHIFT_TEST_STRICT.
func Need(t Ender, name string) string {
	var found string
	switch dir := os.Getenv("NIGHTSHIFT_TEST_AGENTS"); {
	case name == strings.ToUpper(name):
		found = os.Getenv(name)
	case !isAgent(name):
		found, _ = exec.LookPath(name)
	case dir != "":
		found, _ = exec.LookPath(filepath.Join(dir, name))
	}
	if found != "" {
		return found
	}
	if os.Getenv("NIGHTSHIFT_TEST_STRICT") != "" {
		t.Fatal("needs " + name)
	}
	// go test hides skips, so `make test` lists them from this file.
	if list, err := os.OpenFile(os.Getenv("NIGHTSHIFT_TEST_SKIPS"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		fmt.Fprintln(list, name)
		list.Close()
	}
	t.Skip("needs " + name)
	return ""
}

// Agents come only from the pinned install: the one in PATH may be signed in to a paid account.
func isAgent(name string) bool { return slices.Contains([]string{"claude", "codex"}, name) }

func need(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		if path := Need(ts.Value(skipper{}).(Ender), name); isAgent(name) {
			ts.Check(os.Symlink(path, filepath.Join(ts.Getenv("WORK"), "bin", name)))
		}
	}
}

func status(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N COMMAND...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
