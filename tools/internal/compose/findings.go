package compose

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"nightshift/tools/internal/job"
	"nightshift/tools/internal/verdict"
)

const (
	findingBytes = 600
	private      = "(not shown here; the run directory has it)"
)

// Findings reads the latest report of each review. unaddressed.md gets a line for each finding, fit
// to publish, and failure.md the whole reports that have one.
func Findings(j job.Dir) error {
	if j.Fact("reviews") == "skeptic" {
		return skeptic(j)
	}
	var list, reports strings.Builder
	doubted := false
	for role := range strings.FieldsSeq(j.Fact("reviews")) {
		report := read(j, j.Fact("review-"+role))
		findings, refuted, err := verdict.Findings(report)
		if errors.Is(err, verdict.ErrNoVerdict) {
			return j.Fail(job.Failed, fmt.Sprintf("the %s review gave no verdict\n\n%s\n", role, Public(report)))
		} else if err != nil {
			return err
		}
		for _, finding := range findings {
			if finding = Public(finding); j.Fact("discreet") != "" {
				finding = private
			} else if len(finding) > findingBytes {
				finding = strings.ToValidUTF8(finding[:findingBytes], "") + " […]"
			}
			fmt.Fprintf(&list, "%s: %s\n", role, finding)
		}
		if len(findings) > 0 {
			fmt.Fprintf(&reports, "\nThe %s review:\n\n%s\n", role, report)
		}
		doubted = doubted || refuted
	}
	failure := "the reviews have findings\n\nMend each one that is right. In your report, say which you decline, and why.\n" + reports.String()
	return save(j, doubted, list.String(), failure)
}

// skeptic reads a report whose findings are prose.
func skeptic(j job.Dir) error {
	failure, err := verdict.Review(strings.NewReader(read(j, j.Fact("review"))))
	switch {
	case err != nil || failure == nil:
		return errors.Join(err, save(j, false, "", ""))
	case failure.Why != verdict.Refutation:
		return j.Fail(job.Failed, failure.String())
	}
	return save(j, true, Public(read(j, j.Fact("review"))), failure.String())
}

func save(j job.Dir, doubted bool, findings, failure string) error {
	return errors.Join(j.Learn(map[string]string{"doubted": job.Yes(doubted)}),
		os.WriteFile(j.Path(job.Unaddressed), []byte(findings), 0o600), os.WriteFile(j.Path("failure.md"), []byte(failure), 0o600))
}

// Counts gives the number of findings that stand for each review, as flags.
func Counts(j job.Dir) string {
	var flags []string
	for role := range strings.FieldsSeq(j.Fact("reviews")) {
		flags = append(flags, fmt.Sprintf("--count=%s=%d", role, strings.Count("\n"+read(j, job.Unaddressed), "\n"+role+": ")))
	}
	return strings.Join(flags, " ")
}

// Question is a setback if the generator's report ends in one.
func Question(j job.Dir) error {
	question := verdict.Question(read(j, j.Fact("report")))
	if question == "" {
		return nil
	}
	if err := os.WriteFile(j.Path("question.md"), []byte(question+"\n"), 0o600); err != nil {
		return err
	}
	return j.Setback(job.Question, fmt.Errorf("%s needs an answer: %s", j.Fact("name"), question))
}

// Notice writes something for an issue, around the text of a file.
func Notice(j job.Dir, kind, file, out string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if j.Fact("discreet") != "" {
		text = []byte(private)
	}
	return render(kind, Wrap(Public(string(text))), out)
}
