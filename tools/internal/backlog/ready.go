// Package backlog says which issues are Ready, and turns one into a job.
package backlog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightshift/tools/internal/clone"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/github"
	"nightshift/tools/internal/lease"
	"nightshift/tools/internal/resume"
	"nightshift/tools/internal/userconfig"
)

// unready labels say that a person has something to do first.
var unready = []string{"ready-for-human", github.NeedsInfo, "wontfix", github.NeedsTriage}

// Backlog is a repository's issues.
type Backlog struct {
	GitHub *github.Client
	Clone  *clone.Clone
	Config userconfig.Config
}

// Branch is where an issue's work is done.
func Branch(number int) string { return fmt.Sprint("issue-", number) }

func reservation(number int) string { return lease.Ref(fmt.Sprint("issue/", number)) }

func base() string { return command.Setting("BASE") }

// Survey is what a Pickup could do now.
type Survey struct {
	Numbers  []int  // the issues of pull requests to return to, then the Ready ones
	Ready    bool   // there is one of the second kind
	Settling bool   // an issue will be Ready once it has settled
	Why      string // why there is none
	Stale    []github.Issue
}

// Survey stops at the first page that has work, so a long backlog costs no more than a short one.
func (b Backlog) Survey(ctx context.Context) (Survey, error) {
	survey := Survey{Why: "no issue is Ready"}
	var page github.Backlog
	var ready []int
	for first := true; first || page.Pulls.PageInfo.HasNextPage || len(ready) == 0 && page.Candidates.PageInfo.HasNextPage; first = false {
		var err error
		if page, err = b.GitHub.Backlog(ctx, base(), b.Config.Pickup.Order == "highest-first", page); err != nil {
			return survey, err
		}
		if first {
			survey.Stale = page.Stale.Nodes
		}
		for _, p := range page.Pulls.Nodes {
			if number, err := b.calls(ctx, p.Pull, p.Said(), p.Mergeable); err != nil {
				return survey, err
			} else if number != 0 {
				survey.Numbers = append(survey.Numbers, number)
			}
		}
		if failed := page.Failed.TotalCount; failed >= b.Config.Pickup.FailureLimit && b.Config.Pickup.FailureLimit > 0 {
			// One that a person has asked for again is no longer waiting for them.
			page.Candidates.Nodes = slices.DeleteFunc(page.Candidates.Nodes, func(i github.Issue) bool { return !i.Has(github.Failed) })
			survey.Why = fmt.Sprintf("%d open issues are labelled %s", failed, github.Failed)
		}
		for _, issue := range page.Candidates.Nodes {
			why, err := b.obstacle(ctx, issue, true)
			switch {
			case err != nil:
				return survey, err
			case why == "":
				ready = append(ready, issue.Number)
			case why == withdrawn:
				issue.Labels.Nodes = []struct{ Name string }{{github.InProgress}}
				survey.Stale = append(survey.Stale, issue)
			case !strings.Contains(survey.Why, "#"):
				survey.Why += fmt.Sprintf(": #%d %s", issue.Number, why)
			}
			survey.Settling = survey.Settling || why == settling
		}
	}
	survey.Numbers, survey.Ready = append(survey.Numbers, ready...), len(ready) > 0
	return survey, nil
}

// calls gives the issue of an open pull request of ours that has new feedback, a conflict, or the
// approval that it waited for; otherwise 0.
func (b Backlog) calls(ctx context.Context, p github.Pull, said []github.Comment, mergeable string) (int, error) {
	m, _ := resume.ReadMarker(p.Body) // a person may have edited it away
	if _, _ = fmt.Sscanf(p.HeadRefName, "issue-%d", &m.Issue); p.IsCrossRepository || p.HeadRefName != Branch(m.Issue) ||
		p.IsDraft || p.Has(github.Blocked) || p.Has(github.Skip) {
		return 0, nil
	}
	wants := func(said []github.Comment) bool {
		return github.Heard(said) > m.Seen || m.Merge && !p.AwaitsReview() && github.Approved(said, p.HeadRefOid)
	}
	if mergeable != "CONFLICTING" {
		if !wants(said) { // so nobody's permission need be asked
			return 0, nil
		}
		if trusted, err := b.GitHub.FromWriters(ctx, said); err != nil || !wants(trusted) {
			return 0, err
		}
	}
	return m.Issue, nil
}

const (
	settling  = "has not settled yet"
	withdrawn = "was left in progress by a run that has ended"
)

// obstacle says why an issue is not Ready, or "". With survey it also asks who has reserved it.
func (b Backlog) obstacle(ctx context.Context, issue github.Issue, survey bool) (string, error) {
	// A run that was started by hand has no ready label to come back by, only its own in-progress.
	label := github.Ready
	if !issue.Has(github.Ready) {
		label = github.InProgress
	}
	asked, changed, renamed := timeline(issue, label)
	ended := last(issue, "UnlabeledEvent", github.Ready) > last(issue, "LabeledEvent", label) ||
		issue.Has(github.Failed) && last(issue, "LabeledEvent", github.Failed) > last(issue, "LabeledEvent", label)
	if survey && issue.Has(github.InProgress) {
		switch record, _, err := lease.Fetch(ctx, b.Clone, reservation(issue.Number)); {
		case err != nil || record.Taken():
			return "is in progress", err
		case label == github.InProgress && !record.Abandoned(): // people use that label too
			return "is not labelled " + github.Ready, nil
		case ended || label == github.InProgress && firstLabel(issue, unready) != "":
			return withdrawn, nil
		}
	}
	switch barred := firstLabel(issue, append(unready, github.BaseFix, github.SecurityFix)); {
	case issue.State != "OPEN":
		return "is closed", nil
	case !issue.Has(label) || ended:
		return "is not labelled " + github.Ready, nil
	case barred != "":
		return "is labelled " + barred, nil
	case issue.Parent != nil:
		return fmt.Sprintf("is a Ticket of #%d", issue.Parent.Number), nil
	case len(blockers(issue)) > 0:
		return fmt.Sprintf("is blocked by #%d", blockers(issue)[0].Number), nil
	case issue.LastEditedAt.After(asked.CreatedAt) || renamed.After(asked.CreatedAt):
		return "was edited after it was labelled " + label, nil
	}
	if writes, err := b.GitHub.CanWrite(ctx, asked.Actor.Login); err != nil || !writes {
		return "was labelled by someone who cannot write to the repository", err
	}
	if why, err := b.untrusted(ctx, issue); why != "" || err != nil {
		return why, err
	}
	if issue.SubIssues.TotalCount > 0 {
		tickets, err := b.GitHub.Tickets(ctx, issue.Number)
		if err != nil {
			return "", err
		}
		if at := slices.IndexFunc(tickets, func(t github.Issue) bool { return t.State == "OPEN" && t.LastEditedAt.After(asked.CreatedAt) }); at >= 0 {
			return fmt.Sprintf("has a Ticket, #%d, that was edited after it was labelled %s", tickets[at].Number, label), nil
		}
		// A cycle is left for the run to report.
		if numbers, waiting, err := b.Startable(ctx, issue.Number, !issue.Has(github.InProgress)); err == nil && len(numbers) == 0 && len(waiting.Reasons) > 0 && !waiting.Stuck {
			return "waits: " + strings.Join(waiting.Reasons, "; "), nil
		}
	}
	if wait := time.Duration(b.Config.Pickup.WaitMinutes) * time.Minute; wait > 0 && label == github.Ready && command.GitHubNow().Sub(changed) < wait {
		return settling, nil
	}
	return "", nil
}

// untrusted says why an issue's text may not be an instruction, or "".
func (b Backlog) untrusted(ctx context.Context, issue github.Issue) (string, error) {
	writers := []github.User{issue.Author}
	if !issue.LastEditedAt.IsZero() {
		writers = append(writers, github.User{}) // a deleted account, unless GitHub names one
		if issue.Editor != nil {
			writers[1] = *issue.Editor
		}
	}
	for _, event := range slices.Backward(issue.TimelineItems.Nodes) {
		if event.Kind == "RenamedTitleEvent" {
			writers = append(writers, event.Actor)
			break
		}
	}
	for _, writer := range writers {
		if writes, err := b.GitHub.CanWrite(ctx, writer.Login); err != nil || !writes {
			return "has text by someone who cannot write to the repository", err
		}
	}
	return "", nil
}

// timeline gives the last time that the label was put on, the last change of that or of the issue's links, and of its title.
func timeline(issue github.Issue, label string) (asked github.Event, changed, renamed time.Time) {
	for _, event := range issue.TimelineItems.Nodes {
		switch {
		case event.Kind == "RenamedTitleEvent":
			renamed = event.CreatedAt
		case event.Kind == "UnlabeledEvent":
		case event.Kind != "LabeledEvent":
			changed = event.CreatedAt
		case strings.EqualFold(event.Label.Name, label):
			asked, changed = event, event.CreatedAt
		}
	}
	return asked, changed, renamed
}

// last gives the place in the timeline of the last such event for a label, or -1.
func last(issue github.Issue, kind, label string) int {
	for at, event := range slices.Backward(issue.TimelineItems.Nodes) {
		if event.Kind == kind && strings.EqualFold(event.Label.Name, label) {
			return at
		}
	}
	return -1
}

func firstLabel(issue github.Issue, labels []string) string {
	if at := slices.IndexFunc(labels, issue.Has); at >= 0 {
		return labels[at]
	}
	return ""
}

// blockers are the open ones. GitHub keeps the closed ones in the list.
func blockers(issue github.Issue) []github.Issue {
	return slices.DeleteFunc(slices.Clone(issue.BlockedBy.Nodes), func(i github.Issue) bool { return i.State != "OPEN" })
}
