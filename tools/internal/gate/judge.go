// Package gate is the loop's own check of a branch, made from git's objects alone.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/rules"
	"nightshift/tools/internal/secrets"
)

// The verdicts.
const (
	Clean    = "clean"
	Breach   = "breach"
	Withhold = "withhold" // a breach whose history must never be pushed
)

// maxListed keeps a report short enough for a prompt and for a pull request.
const maxListed = 40

// Judgement is the gate's answer. The findings that withhold a branch come first.
type Judgement struct {
	Verdict  string          `json:"verdict"`
	Findings []rules.Finding `json:"findings"`
}

// Judge applies every rule to what head has done since it left policy.Base. pushed is the
// branch's head on the remote, or "".
func Judge(dir, head, pushed string, policy rules.Policy) (Judgement, error) {
	go secrets.Prepare()
	repo := gitobj.Open(dir)
	h := readHistory(repo, policy.Base, head, pushed)
	var fork gitobj.Tree
	policy.Base, fork = h.fork()
	before, sources := h.trusted(fork)
	work := rules.NewWork(policy, before, repo.Tree(h.head.Tree))
	work.Sources = sources

	withheld, findings := h.unpublishable(work), []rules.Finding{}
	listed := map[rules.Finding]bool{}
	for _, finding := range slices.Concat(withheld, work.Judge(rules.All...), qualityGate(work), h.publishedSecrets(work)) {
		if !listed[finding] {
			listed[finding] = true
			findings = append(findings, finding)
		}
	}
	verdict := Clean
	if len(withheld) > 0 {
		verdict = Withhold
	} else if len(findings) > 0 {
		verdict = Breach
	}
	if err := repo.Close(); err != nil {
		return Judgement{}, err
	}
	// A path or a test's name may hold a secret too.
	for i := range findings {
		f := &findings[i]
		f.Path, f.Problem, f.Remedy = secrets.Redact(f.Path), secrets.Redact(f.Problem), secrets.Redact(f.Remedy)
	}
	return Judgement{verdict, findings}, nil
}

// unpublishable finds what a push would give away or set off: in any commit that is not yet
// pushed, even if a later one takes it back.
func (h *history) unpublishable(work *rules.Work) (findings []rules.Finding) {
	reported := map[string]bool{}
	workflow := func(name string, file gitobj.File) {
		change := gitobj.Change{Path: name, Old: work.Before.File(name), New: file}
		if !reported[name] && work.IsWorkflow(name) && !h.repo.Same(change.Old, file) {
			reported[name] = true
			findings = append(findings, work.WorkflowFinding(change))
		}
	}
	// A merge can bring back an old workflow without differing from all of its parents.
	for _, change := range work.Changes {
		if len(h.unpushed) > 0 && change.New != h.pushed.File(change.Path) {
			workflow(change.Path, change.New)
		}
	}
	for _, commit := range h.commits {
		if !h.unpushed[commit.ID] {
			continue
		}
		changes, parents := h.own(commit)
		known := knownIn(changes, parents...)
		for _, change := range changes {
			workflow(change.Path, change.New)
			findings = append(findings, known.newSecrets(change, fmt.Sprintf("commit %.7s", commit.ID))...)
		}
		for _, secret := range secrets.Find("", commit.Message) {
			findings = append(findings, rules.Finding{
				Summary: secretSummary, Path: fmt.Sprintf("commit %.7s", commit.ID),
				Problem: fmt.Sprintf("its message holds a secret (%s)", secret.Kind), Remedy: "Leave credentials out of commit messages",
			})
		}
	}
	return findings
}

// publishedSecrets finds secrets that the loop's commits on the remote brought and the head still has.
func (h *history) publishedSecrets(work *rules.Work) (findings []rules.Finding) {
	known := knownIn(work.Changes, work.Before)
	for _, change := range work.Changes {
		if pushed := h.pushed.File(change.Path); pushed.Exists() && pushed != change.Old {
			findings = append(findings, known.newSecrets(change, "the branch")...)
		}
	}
	return findings
}

// Report is the judgement for a person or a model: a headline, a blank line, then the findings.
func (j Judgement) Report() string {
	if j.Verdict == Clean {
		return "no rule was broken\n"
	}
	var summaries []string
	var list strings.Builder
	for i, finding := range j.Findings {
		if !slices.Contains(summaries, finding.Summary) {
			summaries = append(summaries, finding.Summary)
		}
		if i < maxListed {
			fmt.Fprintf(&list, "- %s\n", finding)
		}
	}
	if more := len(j.Findings) - maxListed; more > 0 {
		fmt.Fprintf(&list, "- and %d more\n", more)
	}
	return strings.Join(summaries[:min(len(summaries), 2)], " and ") + "\n\n" + list.String()
}
