package gate

import (
	"slices"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/quality"
	"nightshift/tools/internal/rules"
	"nightshift/tools/internal/textfile"
)

// qualityGate lets baselines only improve, and keeps what they are measured with as it is. Whether
// a better number is true is for scripts/quality to say, since nothing is run here.
func qualityGate(w *rules.Work) (findings []rules.Finding) {
	behindLinks := func(name string) string {
		links := w.Before.Links(name)
		return links[len(links)-1]
	}
	file := behindLinks(quality.ConfigFile)
	if !w.Before.File(file).Exists() {
		return nil
	}
	// A config that cannot be read has no baselines, so nothing in its folder may change.
	text, _ := textfile.Decode(file, []byte(w.Before.Text(file)))
	config, _ := quality.ParseConfig(text)
	m := rules.Measurement{Files: []string{quality.Dir}}
	for _, suite := range config {
		m.Fixtures, m.Files = append(m.Fixtures, suite.Fixture), append(m.Files, suite.Files...)
		if suite.Kind != quality.Footprint {
			m.Baselines = append(m.Baselines, behindLinks(suite.Baseline))
		}
		// The other suites' commands are the system under test.
		if suite.Kind == quality.Custom {
			m.Commands = append(m.Commands, suite.Command)
		}
	}
	for _, change := range w.Changes {
		if slices.Contains(m.Baselines, change.Path) {
			for _, problem := range weakenings(w.Before.Repo, change) {
				findings = append(findings, w.BaselineFinding(change, problem))
			}
		}
	}
	return append(findings, m.Judge(w)...)
}

func weakenings(repo *gitobj.Repo, change gitobj.Change) []string {
	if !change.New.IsRegular() {
		return []string{"this baseline was deleted, moved or made a link"}
	}
	now, err := quality.ParseBaseline(change.Path, []byte(repo.Text(change.New)))
	if err != nil {
		return []string{"this baseline cannot be read"}
	}
	if !change.Old.Exists() {
		return nil
	}
	switch old, err := quality.ParseBaseline(change.Path, []byte(repo.Text(change.Old))); {
	case err != nil:
		return []string{"this baseline could not be read before, and only a person may replace it"}
	case !old.Comparable(now):
		return []string{"this baseline's fixture or direction was changed"}
	default:
		return old.Setbacks(now, quality.Tolerance{})
	}
}
