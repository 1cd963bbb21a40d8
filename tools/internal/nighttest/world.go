package nighttest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nightshift/tools/internal/scripttest"
	"nightshift/tools/internal/standin/standintest"
)

// World is the usual project and its stand-in, for a test or a benchmark written in Go.
type World struct {
	*standintest.GitHub
	Work string   // the scratch folder; the checkout is its app
	Env  []string // the whole environment of a command
}

// NewWorld fills work. prepare is a shell script that runs in the checkout before it is published.
func NewWorld(toolkit, work, prepare string) (*World, error) {
	env, err := scripttest.Environ(toolkit, work)
	w := &World{Work: work, Env: append(env, "WORK="+work)}
	w.Env = append(w.Env, "PATH="+Bin(toolkit)+":"+w.Getenv("PATH"))
	if err := errors.Join(err, os.Mkdir(w.Path("app"), 0o700)); err != nil {
		return nil, err
	}
	if _, err := w.Sh("project\n" + prepare); err != nil {
		return nil, err
	}
	if w.GitHub, err = standintest.Open(w.Path("github"), w.Path("app"), w.Env); err != nil {
		return nil, err
	}
	w.Env = append(w.Env, w.Vars...)
	return w, nil
}

// Path names a file in the scratch folder.
func (w *World) Path(name string) string { return filepath.Join(w.Work, name) }

// Getenv looks in Env.
func (w *World) Getenv(name string) string {
	for _, pair := range slices.Backward(w.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Command prepares a shell script to run in the checkout, with more variables.
func (w *World) Command(script string, vars ...string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.Path("app"), slices.Concat(w.Env, vars)
	return cmd
}

// Sh runs such a script, and gives all that it printed.
func (w *World) Sh(script string, vars ...string) (string, error) {
	out, err := w.Command(script, vars...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

// Lines reads a file of the scratch folder, or one named in full. A missing file has none.
func (w *World) Lines(name string) []string {
	if !filepath.IsAbs(name) {
		name = w.Path(name)
	}
	text, _ := os.ReadFile(name)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}
