package survey

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/compose"
	"nightshift/tools/internal/job"
	"nightshift/tools/internal/secrets"
	"nightshift/tools/internal/textfile"
)

const (
	proofFile  = "nightshift-proof.sh" // in the worktree, as the session leaves it
	proofLimit = 16 << 10              // with three pieces of text, it fits GitHub's 65,535 characters
	mostFlaws  = 20
)

// flaw is one finding, as the audit reports it.
type flaw struct {
	Place
	Title, Symbol, Kind, Description string
}

// fingerprint leaves out the line and the wording, which differ from one audit to the next.
func (f flaw) fingerprint() string {
	key := f.File + "\n" + strings.ToLower(oneLine(f.Symbol)+"\n"+oneLine(f.Kind))
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(key)))
}

func quoted(text string) string { return compose.Fence(compose.Wrap(compose.Public(text))) }

// BriefAudit writes the job's brief.
func (s Survey) BriefAudit(ctx context.Context, j job.Dir) error {
	l, err := s.ledger(ctx)
	if err != nil {
		return err
	}
	var lines []string
	for _, f := range l.findings {
		status, where := cmp.Or(f.Status, "filed by a person"), ""
		if !f.open && f.Status != fixed {
			status = "closed by a person"
		}
		if all := blocks(f.text); f.Version != 0 && len(all) > 0 {
			first, _, _ := strings.Cut(all[0].text, "\n")
			where = " (" + first + ")"
		}
		lines = append(lines, status+": "+title(f.Title)+where)
	}
	return writeKnown(j, lines)
}

// RecordAudit records each new finding of the job's report, and tells of it. One that cannot be
// used does not cost the others their records.
func (s Survey) RecordAudit(ctx context.Context, j job.Dir, tell func(Finding) error) (fresh, known int, err error) {
	var report struct{ Findings []flaw }
	if err := readReport(j, &report); err != nil {
		return 0, 0, err
	}
	if report.Findings == nil {
		return 0, 0, unusable(j, "it has no list of findings")
	}
	l, err := s.ledger(ctx)
	if err != nil {
		return 0, 0, err
	}
	var spoilt error
	for _, found := range report.Findings {
		f, err := s.finding(ctx, j, found)
		switch {
		case cli.StatusOf(err) == cli.Refused:
			spoilt, err = cmp.Or(spoilt, err), nil
		case err != nil:
		case slices.ContainsFunc(l.findings, func(old Finding) bool { return old.Fingerprint == f.Fingerprint || sameWords(old.Title, f.Title) }):
			known++
		case fresh == mostFlaws:
			return fresh, known, unusable(j, "it has over %d new findings, and only those are recorded", mostFlaws)
		default:
			if f, err = l.add(ctx, f); err == nil {
				fresh, err = fresh+1, tell(f)
			}
		}
		if err != nil {
			return fresh, known, cli.Errorf(cli.StatusOf(err), "cannot record a finding: %w", err).Hint("the audit's report is in %s", reportPath(j))
		}
	}
	return fresh, known, spoilt
}

func (s Survey) finding(ctx context.Context, j job.Dir, found flaw) (Finding, error) {
	if title(found.Title) == "" || oneLine(found.Kind) == "" || strings.TrimSpace(found.Description) == "" {
		return Finding{}, unusable(j, "a finding lacks a title, a kind or a description")
	}
	f := Finding{Title: title(found.Title), state: state{version, found.fingerprint(), command.Setting("BASE"), j.Fact("base"), reported, "", false}}
	f.text = fmt.Sprintf("nightshift's audit, by a model, reported this at %s.\n\n## Finding\n\n%s\n", f.Commit,
		quoted(oneLine(fmt.Sprintf("%s %s %s", found.Place, found.Symbol, found.Kind))+"\n\n"+found.Description))
	return f, s.check(ctx, j, found.Place)
}

// reproduction is the report of a session that tried to show a flaw.
type reproduction struct {
	Reproduced                  *bool
	Severity, Summary, Decision string
}

func readReproduction(j job.Dir) (r reproduction, err error) {
	err = readReport(j, &r)
	r.Severity = strings.ToLower(r.Severity)
	if err == nil && (r.Reproduced == nil || *r.Reproduced && !slices.Contains(severities, r.Severity)) {
		err = unusable(j, "it lacks a result or a severity")
	}
	return r, err
}

// KeepProof moves the proof that a session left in the worktree to JOB/proof.sh. It reports whether there is one.
func KeepProof(j job.Dir) (bool, error) {
	path := filepath.Join(j.Fact("worktree"), proofFile)
	defer os.Remove(path) // git may have been told to ignore it
	if r, _ := readReproduction(j); r.Reproduced == nil || !*r.Reproduced {
		return false, nil
	}
	if info, _ := os.Lstat(path); info == nil || !info.Mode().IsRegular() {
		return false, nil
	}
	text, _ := textfile.Read(path, proofLimit) // one that is too long, or is not text, is no proof
	// What is run is what the record will hold.
	return text != "", os.WriteFile(j.Path("proof.sh"), []byte(secrets.Redact(text)), 0o600)
}

// What a proof can say.
const (
	vulnerable = "PROOF: VULNERABLE"
	safe       = "PROOF: SAFE"
)

// proofSays gives the last line of a proof that ran to its end. A proof that merely breaks shows nothing.
func proofSays(j job.Dir) string {
	log, _ := os.ReadFile(j.Path("proof.log"))
	if j.Fact("proved") != "0" {
		return ""
	}
	text := strings.TrimSpace(string(log))
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// RecordReproduction adds the result to the finding's record. The session's word alone reproduces nothing.
func (s Survey) RecordReproduction(ctx context.Context, j job.Dir) (Finding, error) {
	r, spoilt := readReproduction(j)
	proof, _ := os.ReadFile(j.Path("proof.sh"))
	return s.amend(ctx, j.Fact("finding"), func(f *Finding) string {
		f.Status, f.Commit = unproven, j.Fact("base")
		switch {
		case spoilt != nil:
			return "## Not reproduced\n\nThe session gave no result, so this may still be real.\n\n" + quoted(spoilt.Error())
		case !*r.Reproduced:
			return "## Not reproduced\n\n" + quoted(r.Summary)
		case proofSays(j) != vulnerable:
			return "## Not reproduced\n\nThe session said that it had, but left no proof that shows the flaw on a clean checkout.\n\n" + quoted(r.Summary)
		}
		f.Status, f.Severity, f.Decision = reproduced, r.Severity, strings.TrimSpace(r.Decision) != ""
		text := fmt.Sprintf("## Reproduced at %s, severity %s\n\n%s\n\n", f.Commit, f.Severity, quoted(r.Summary))
		if f.Decision {
			text += "## To decide before a fix\n\n" + quoted(r.Decision) + "\n\n"
		}
		return text + "## " + proofHeading + "\n\n" + compose.Fence(string(proof))
	})
}
