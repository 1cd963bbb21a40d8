package console

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/inbox"
	"nightshift/tools/internal/plain"
	"nightshift/tools/internal/trace"
)

// An evalsBuilder makes a page from the Evals repository, which is touched only while such a page is open.
type evalsBuilder func(*http.Request, *evals.Repo) (page, error)

func (s *Server) withEvals(nav, title string, build evalsBuilder) builder {
	return func(r *http.Request, _ *inbox.Inbox) (p page) {
		repo, err := s.openEvals()
		if err == nil {
			p, err = build(r, repo)
		}
		switch {
		case errors.Is(err, evals.ErrNoRepository):
			p = page{view: "no-evals", Title: title}
		case errors.Is(err, fs.ErrNotExist):
			p = missing(explain(err))
		case err != nil:
			p = page{view: "unreadable", Title: title, data: explain(err), watch: p.watch}
		}
		p.Nav = nav
		return p
	}
}

// under lists what the patterns match in a folder, whose own name is no pattern.
func under(dir string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // only a malformed pattern is refused
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

type experimentGroup struct {
	Heading, Section string
	Rows             []evals.Summary
	Proposed         int // Eval tasks, which get one row in all
}

func (s *Server) experimentsPage(_ *http.Request, repo *evals.Repo) (page, error) {
	p := page{view: "experiments", Title: "Experiments", watch: under(repo.Dir, ".", "experiments", "experiments/*", "experiments/*/tasks")}
	files := under(repo.Dir, "experiments/*/*.json", "experiments/*/tasks/*")
	rows, err := s.summaries.get(repo.Dir, files, repo.Summaries, func(rows []evals.Summary) bool {
		return slices.ContainsFunc(rows, func(row evals.Summary) bool { return row.State == evals.Running })
	})
	suites, _ := s.suites(repo) // their own page says what is wrong with them
	groups := []experimentGroup{
		{Heading: evals.GroupRunning, Section: "working"},
		{Heading: evals.GroupNeedsYou, Section: "needs-you", Proposed: len(suites.Proposed)},
		{Heading: evals.GroupDone, Section: "done"},
	}
	for i, group := range groups {
		groups[i].Rows = slices.DeleteFunc(slices.Clone(rows), func(row evals.Summary) bool { return row.Group != group.Heading })
	}
	if len(rows)+len(suites.Proposed) > 0 {
		p.data = groups
	}
	return p, err
}

// experiment is one Experiment's page.
type experiment struct {
	evals.View
	Scale  scale
	Chosen string // the id of the Trial in the Peek
	Peek   *peek
}

// A peek is all that is known of one Trial.
type peek struct {
	evals.TrialView
	Suite   string
	Task    evals.TaskView
	Waits   *evals.Pending
	Files   []evals.EvidenceFile // of its last attempt
	Report  string
	Missing string // why there are no Files
}

func (s *Server) experimentPage(r *http.Request, repo *evals.Repo) (page, error) {
	id := r.PathValue("id")
	all, err := repo.IDs()
	if err != nil {
		return page{}, err
	}
	p := page{view: "experiment"}
	var files []string
	for _, whole := range all {
		if strings.HasPrefix(whole, strings.ToLower(id)) {
			dir := filepath.Join(repo.Dir, "experiments", whole)
			p.watch, files = append(p.watch, dir, filepath.Join(dir, "tasks")), append(files, under(dir, "*.json", "tasks/*")...)
		}
	}
	view, err := s.judged.get(filepath.Join(repo.Dir, id), files,
		func() (evals.View, error) { return repo.View(id) }, func(v evals.View) bool { return v.State == evals.Running })
	if err != nil {
		return p, err
	}
	e := &experiment{View: view, Scale: scaleOf(view), Chosen: r.URL.Query().Get("trial")}
	if e.Peek = peekAt(view, e.Chosen); e.Peek != nil {
		e.Peek.read(repo, view.ID)
	}
	p.Title, p.data = "Experiment "+view.ID, e
	return p, nil
}

func peekAt(view evals.View, id string) *peek {
	for _, suite := range view.Suites {
		for _, task := range suite.Tasks {
			for _, trial := range slices.Concat(task.Baseline, task.Candidate) {
				if trial.ID != id {
					continue
				}
				found := &peek{TrialView: trial, Suite: suite.Name, Task: task}
				if i := slices.IndexFunc(view.Pending, func(p evals.Pending) bool { return p.Trial == id }); i >= 0 {
					found.Waits = &view.Pending[i]
				}
				return found
			}
		}
	}
	return nil
}

func (p *peek) read(repo *evals.Repo, id string) {
	if p.Last() == nil || p.State == evals.Running {
		return
	}
	evidence, err := repo.Evidence(id, p.Last().Session)
	if p.Files = evidence.Files; err != nil {
		p.Missing = explain(err)
	}
	if i := slices.IndexFunc(p.Files, isReport); i >= 0 {
		p.Report = plain.Clip(p.Files[i].Text, turnBytes)
	}
}

// isReport tells what a session wrote, such as skeptic-0.md, from what it was given.
func isReport(file evals.EvidenceFile) bool {
	return filepath.Ext(file.Name) == ".md" && !strings.HasSuffix(file.Name, ".prompt.md") && file.Name != "packet.md"
}

// evidence is one session's files, with one of them open.
type evidence struct {
	evals.Evidence
	File   *evals.EvidenceFile
	Turns  []*trace.Turn
	Stream bool
	Raw    bool
}

// evidencePage reads no Trial's record, so damage to those hides nothing.
func evidencePage(r *http.Request, repo *evals.Repo) (page, error) {
	found, err := repo.Evidence(r.PathValue("id"), r.PathValue("session"))
	if err != nil {
		return page{}, err
	}
	query := r.URL.Query()
	view := &evidence{Evidence: found, Raw: query.Has("raw")}
	i := slices.IndexFunc(found.Files, func(file evals.EvidenceFile) bool { return file.Name == query.Get("file") })
	if i < 0 && query.Has("file") {
		return missing("The session has no such file."), nil
	}
	if i < 0 {
		i = max(0, slices.IndexFunc(found.Files, isReport))
	}
	if len(found.Files) > 0 {
		view.File = &found.Files[i]
		if view.Stream = isStream(view.File.Name); view.Stream && !view.Raw {
			view.Turns = transcript([]byte(view.File.Text))
		}
	}
	return page{view: "evidence", Title: "Session " + found.Session, data: view, watch: []string{found.Dir}}, nil
}

func evidenceURL(id, session string) string {
	return "/experiments/" + url.PathEscape(id) + "/sessions/" + url.PathEscape(session)
}
