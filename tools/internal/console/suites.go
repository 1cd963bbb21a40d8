package console

import (
	"net/http"
	"path/filepath"

	"nightshift/tools/internal/evals"
)

// catalogue is the Eval suites, and the tasks that wait for approval.
type catalogue struct {
	Suites   []evals.Listed
	Proposed []proposal
	Problems []string
}

type proposal struct {
	evals.ListedTask
	BriefText string
	BriefCut  bool
}

// suites reads each suite alone, so that a mistake in one hides no other.
func (s *Server) suites(repo *evals.Repo) (catalogue, error) {
	files := under(repo.Dir, "suites/*", "suites/*/*.toml", "suites/*/tasks/*/*.*")
	return s.catalogue.get(repo.Dir, files, func() (all catalogue, err error) {
		names, err := repo.SuiteNames()
		for _, name := range names {
			listed, err := repo.Catalogue(name)
			if err != nil {
				all.Problems = append(all.Problems, explain(err))
				continue
			}
			all.Suites = append(all.Suites, listed[0])
			for _, task := range listed[0].Tasks {
				if task.State == evals.Proposed {
					brief, _ := readExcerpt(filepath.Dir(task.Brief), filepath.Base(task.Brief), place{}, turnBytes) // the page says that it has none
					all.Proposed = append(all.Proposed, proposal{task, brief.Text(), brief.To < brief.Size})
				}
			}
		}
		return all, err
	}, func(catalogue) bool { return false })
}

func (s *Server) suitesPage(_ *http.Request, repo *evals.Repo) (page, error) {
	all, err := s.suites(repo)
	return page{view: "suites", Title: "Evals", data: all, watch: under(repo.Dir, ".", "suites", "suites/*/tasks")}, err
}

func (s *Server) approve(r *http.Request) (string, error) {
	repo, err := s.openEvals()
	if err != nil {
		return "", err
	}
	task, err := repo.Approve(r.PathValue("suite"), r.PathValue("task"))
	return "approved " + task.Key() + " for future Experiments. Nothing was started.", err
}
