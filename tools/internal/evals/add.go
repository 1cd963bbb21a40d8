package evals

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"nightshift/tools/internal/cli"
)

const newSuite = `format = 1
description = "Work that has landed, graded by the tests that landed with it"
trials_per_arm = 3

[dependencies]
paths = ["loop/PROMPT.md", "loop/prompts/ticket.md", "loop/prompts/task.tmpl", "loop/config", ".claude/", "CLAUDE.md", "AGENTS.md"]
`

// Propose adds a Generator's task, made from commits of t.Repository, and its suite if that is new.
func (r *Repo) Propose(t Task, brief string) (Task, error) {
	if !validName.MatchString(t.Suite) || !validName.MatchString(t.Name) {
		return t, cli.Errorf(cli.BadInput, "%.140q cannot name a task", t.Key()).Hint("give --suite and --name at most 64 letters, digits, - and _")
	}
	t.Dir = r.path("suites", t.Suite, "tasks", t.Name)
	if home, err := os.UserHomeDir(); err == nil {
		if below, err := filepath.Rel(home, t.Repository); err == nil && filepath.IsLocal(below) {
			t.Repository = "~/" + below // so that another machine may find it too
		}
	}
	text, err := toml.Marshal(struct {
		Format     int        `toml:"format"`
		State      string     `toml:"state"`
		Session    string     `toml:"session"`
		Title      string     `toml:"title"`
		Repository string     `toml:"repository"`
		Base       string     `toml:"base"`
		Change     string     `toml:"change"`
		SetUp      string     `toml:"setup,omitempty"`
		Tests      []string   `toml:"tests,multiline"`
		Checks     [][]string `toml:"checks"`
		Trial      Context    `toml:"trial"`
	}{Format, Proposed, Generator, t.Title, t.Repository, t.Base, t.Change, t.SetUp, t.Tests, t.Checks, t.Trial})
	if err != nil {
		return t, err
	}
	err = r.locked(func() error {
		if isFile(t.file()) {
			return cli.Errorf(cli.Refused, "%s is already a task", t.Key()).Hint("edit it in %s, or give another --name", t.Dir)
		}
		paths, suite := []string{t.Dir}, r.path("suites", t.Suite, "suite.toml")
		var err error
		if !isFile(suite) {
			paths, err = append(paths, suite), r.write(suite, []byte(newSuite))
		}
		if err = errors.Join(err, r.write(filepath.Join(t.Dir, "brief.md"), []byte(brief)), r.write(t.file(), text)); err != nil {
			return err
		}
		return r.commit("Propose "+t.Key(), paths...)
	})
	if err != nil {
		return t, err
	}
	return r.Task(t.Suite, t.Name)
}
