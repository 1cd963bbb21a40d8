package evals

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nightshift/tools/internal/tomlfile"
)

// A task's states. Only an approved one runs.
const (
	Proposed = "proposed"
	Approved = "approved"
)

// The sessions that a task can put on trial, by the names of their roles in production.
const (
	Standards = "standards"
	Skeptic   = "skeptic"
	SpecAxis  = "spec"
	Generator = "generator"
)

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Task is a frozen change and what counts as success on it.
//
// With a Repository, Base and Change are commits there. With none they are folders, and the changed
// tree is Change laid over Base. A review sees the changed tree. A Generator sees only Base; then Tests,
// taken from the changed tree, are laid over its work before Checks run.
type Task struct {
	Suite      string            `json:"suite"`
	Name       string            `json:"name"`
	Dir        string            `json:"dir"` // holds the answers, so no Trial may see it
	State      string            `json:"state"`
	Session    string            `json:"session"`
	Title      string            `json:"title"`
	Repository string            `json:"repository"` // absolute, as are all its paths but Tests and the keys of Inputs
	Base       string            `json:"base"`
	Change     string            `json:"change"`
	Brief      string            `json:"brief"`    // the file with the issue or the plan's task
	Inputs     map[string]string `json:"inputs"`   // a path in the Trial's repository, and the file to copy there
	SetUp      string            `json:"setup"`    // for sh, before the session
	Criteria   string            `json:"criteria"` // for the model Grader; with none, Checks alone decide
	Checks     [][]string        `json:"checks"`   // the code Grader: each must exit 0
	Tests      []string          `json:"tests"`
	Trial      Context           `json:"trial"`
	Difficulty *Difficulty       `json:"difficulty"`
}

// Context is what a production prompt says of where the work comes from. Each part may be empty.
type Context struct {
	IssueURL string `json:"issue_url" toml:"issue_url,omitempty"`
	PullURL  string `json:"pr_url" toml:"pr_url,omitempty"`
	Base     string `json:"base" toml:"base,omitempty"`
	Branch   string `json:"branch" toml:"branch,omitempty"`
}

// Difficulty is how often a task was passed in an A/A Experiment: high means easy.
type Difficulty struct {
	Passes     int    `json:"passes"`
	Trials     int    `json:"trials"`
	Experiment string `json:"experiment"`
	Setup
}

const minReadingTrials = 6

// Measured reports whether there is a reading, over enough Trials.
func (d *Difficulty) Measured() bool { return d != nil && d.Trials >= minReadingTrials }

// Discriminating reports whether the pass rate is from 0.15 to 0.95.
func (d *Difficulty) Discriminating() bool {
	return d.Measured() && 100*d.Passes >= 15*d.Trials && 100*d.Passes <= 95*d.Trials
}

// Key names the task among all suites.
func (t Task) Key() string { return t.Suite + "." + t.Name }

// Task reads one task.
func (r *Repo) Task(suite, name string) (Task, error) {
	if err := findFolder("suite", r.path("suites"), suite); err != nil {
		return Task{}, err
	}
	if err := findFolder("task", r.path("suites", suite, "tasks"), name); err != nil {
		return Task{}, err
	}
	t := Task{Suite: suite, Name: name, Dir: r.path("suites", suite, "tasks", name)}
	top, err := readTOML(t.file())
	if err != nil {
		return t, err
	}
	r.fill(&t, top)
	return t, top.Err()
}

func (t Task) file() string { return filepath.Join(t.Dir, "task.toml") }

func (r *Repo) fill(t *Task, top tomlfile.Table) {
	top.Only("format", "state", "session", "title", "repository", "base", "change", "brief", "setup", "criteria", "checks", "tests", "inputs", "trial", "difficulty")
	t.State = top.Choice("state", Proposed, Proposed, Approved)
	if t.Session = top.Choice("session", "", Standards, Skeptic, SpecAxis, Generator); t.Session == "" {
		top.Refuse("session", "the task names no session", `add session = "standards", "skeptic", "spec" or "generator"`)
	}
	t.Title, t.SetUp = top.Text("title", t.Name), top.Text("setup", "")
	t.Criteria, t.Checks, t.Tests = strings.TrimSpace(top.Text("criteria", "")), top.TextLists("checks"), top.Texts("tests")
	if t.Criteria == "" && len(t.Checks) == 0 {
		top.Refuse("criteria", "nothing would grade this task", "give it criteria, checks or both")
	}
	if slices.ContainsFunc(t.Checks, func(argv []string) bool { return len(argv) == 0 || argv[0] == "" }) {
		top.Refuse("checks", "a check names no program", `write it like this: checks = [["make", "test"]]`)
	}
	if len(t.Tests) > 0 && len(t.Checks) == 0 {
		top.Refuse("tests", "nothing would run these tests", `add checks, such as checks = [["make", "test"]]`)
	}
	for _, test := range t.Tests {
		inRepository(top, "tests", test)
	}
	beside := func(table tomlfile.Table, key, otherwise string) string {
		name := table.Text(key, otherwise)
		if filepath.IsAbs(name) || !filepath.IsLocal(filepath.Join("tasks", t.Name, name)) {
			table.Refuse(key, fmt.Sprintf("%.80q is outside the suite", name), "put it in the task's folder, and name it from there")
		}
		path := filepath.Join(t.Dir, name)
		if name != "" && strings.HasPrefix(t.file()+"/", path+"/") {
			table.Refuse(key, fmt.Sprintf("%.80q would show task.toml, and so the answer, to a Trial", name), "keep what a Trial gets in a file or a folder of its own")
		}
		return path
	}
	t.Brief = beside(top, "brief", "brief.md")
	if repository := top.Text("repository", ""); repository == "" {
		t.Base, t.Change = beside(top, "base", "base"), beside(top, "change", "change")
	} else {
		if strings.Contains(repository, "://") || strings.HasPrefix(repository, "git@") {
			top.Refuse("repository", "repository is a URL", "clone it, and give the path of the clone")
		}
		t.Repository, t.Base, t.Change = resolve(r.Dir, repository), commitAt(top, "base"), commitAt(top, "change")
	}
	inputs := top.Table("inputs")
	t.Inputs = map[string]string{}
	for _, to := range inputs.Keys() {
		inRepository(inputs, to, to)
		t.Inputs[to] = beside(inputs, to, "")
	}
	trial := top.Table("trial")
	trial.Only("issue_url", "pr_url", "base", "branch")
	t.Trial = Context{trial.Text("issue_url", ""), trial.Text("pr_url", ""), trial.Text("base", ""), trial.Text("branch", "")}
	if top.Has("difficulty") {
		d := top.Table("difficulty")
		d.Only("passes", "trials", "experiment", "harness", "model", "effort", "command")
		trials := d.Int("trials", 0, 0, 1_000_000)
		t.Difficulty = &Difficulty{
			d.Int("passes", 0, 0, trials), trials, d.Text("experiment", ""),
			Setup{d.Text("harness", ""), d.Text("model", ""), d.Text("effort", ""), d.Text("command", "")},
		}
	}
}

func commitAt(top tomlfile.Table, key string) string {
	id := strings.ToLower(top.Text(key, ""))
	if !commitID.MatchString(id) {
		top.Refuse(key, key+" must be a whole commit id", "a branch or a short id could come to mean other code; `git rev-parse` gives the whole one")
	}
	return id
}

func inRepository(table tomlfile.Table, key, path string) {
	parts := strings.Split(strings.ToLower(filepath.Clean(path)), "/")
	if !filepath.IsLocal(path) || parts[0] == "." || slices.Contains(parts, ".git") {
		table.Refuse(key, fmt.Sprintf("%.80q is not a file of the Trial's repository", path), "write the path from its top")
	}
}
