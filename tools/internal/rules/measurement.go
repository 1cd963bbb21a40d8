package rules

import (
	"path"
	"slices"
	"sync"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/verifier"
)

// Measurement is what the quality gate's figures depend on, besides the code that is measured.
type Measurement struct {
	Baselines []string // which have a rule of their own
	Fixtures  []string
	Files     []string // paths and globs that a task may be allowed to change
	Commands  []string
}

// Judge refuses a change to any of it.
func (m Measurement) Judge(w *Work) (findings []Finding) {
	const summary = "what the quality gate measures with was changed"
	fixtures, files := w.withLinks(m.Fixtures), w.withLinks(m.Files)
	scripts := *w
	scripts.Changes = nil
	scripts.verifier = sync.OnceValue(func() *verifier.Verifier { return verifier.TraceMeasurement(w.Before, m.Commands...) })
	for _, change := range w.Changes {
		switch name := change.Path; {
		case slices.Contains(m.Baselines, name) || w.protection(name) != "":
		case slices.ContainsFunc(fixtures, func(fixture string) bool { return inside(fixture, name) }):
			findings = append(findings, w.untouchable(summary, "part of a fixture", change))
		case Covers(files, name) && !Covers(w.MayChange, name):
			findings = append(findings, w.untouchable(summary, "part of the quality gate", change))
		case len(m.Commands) > 0:
			scripts.Changes = append(scripts.Changes, change)
		}
	}
	return append(findings, VerifierParts(&scripts)...)
}

func (w *Work) withLinks(names []string) (all []string) {
	for _, name := range names {
		if name != "" && !path.IsAbs(name) {
			all = append(all, w.Before.Links(path.Clean(name))...)
		}
	}
	return all
}

// BaselineFinding reports one thing that is wrong with a changed baseline.
func (w *Work) BaselineFinding(change gitobj.Change, problem string) Finding {
	return Finding{
		Summary: "a quality baseline was weakened", Path: change.Path, Problem: problem,
		Remedy: w.undo(change) + ", and record improvements only with `scripts/quality --update`",
	}
}
