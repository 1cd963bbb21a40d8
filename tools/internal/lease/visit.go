package lease

import (
	"context"

	"nightshift/tools/internal/command"
)

// Visit is the last commit of a base that a Pass has examined. It may be public, so it never says what was found.
type Visit struct {
	Commit   string `json:"commit"`
	Finished bool   `json:"finished,omitempty"`
	Failures int    `json:"failures,omitempty"`
}

// VisitTo gives what the record knows of this commit of the base.
func (r Record) VisitTo(commit string) Visit {
	if visit := r.Visits[command.Setting("BASE")]; visit.Commit == commit {
		return visit
	}
	return Visit{Commit: commit}
}

// Visited notes that the Pass has finished with a commit, or has failed on it once more.
func (l *Lease) Visited(ctx context.Context, commit string, finished bool) error {
	visit := l.Record.VisitTo(commit)
	if visit.Finished = finished; !finished {
		visit.Failures++
	}
	if l.Record.Visits == nil {
		l.Record.Visits = map[string]Visit{}
	}
	l.Record.Visits[command.Setting("BASE")] = visit
	return l.Renew(ctx)
}
