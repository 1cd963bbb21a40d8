package judge

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/quality"
)

// maxFaults for each suite keeps the output short enough for a model and a pull request.
const maxFaults = 12

// Outcome is the verdicts on a project's suites.
type Outcome struct {
	config   quality.Config
	cases    []Case
	verdicts []Verdict
}

// Judge judges the measurements in dir.
func (p *Project) Judge(dir string, mode Mode) (*Outcome, error) {
	if !slices.Contains([]Mode{Check, Update, Accept}, mode) {
		return nil, cli.Errorf(cli.BadInput, "there is no mode %q", mode).Hint("choose check, update or accept")
	}
	cases, err := p.Cases(dir, mode)
	o := &Outcome{config: p.Config, cases: cases}
	for _, c := range cases {
		o.verdicts = append(o.verdicts, c.Judge(mode))
	}
	return o, err
}

// Faults prints the offending rows, and is nil if there are none.
func (o *Outcome) Faults(out io.Writer) error {
	var failed, remedies []string
	for i, v := range o.verdicts {
		name := o.cases[i].Name
		for _, fault := range v.Faults[:min(len(v.Faults), maxFaults)] {
			fmt.Fprintf(out, "FAIL %s: %s\n", name, fault)
		}
		if more := len(v.Faults) - maxFaults; more > 0 {
			fmt.Fprintf(out, "FAIL %s: and %d more\n", name, more)
		}
		if v.Faults != nil {
			failed = append(failed, o.cases[i].Baseline)
			remedies = append(remedies, name+": "+v.Remedy)
		}
	}
	if failed == nil {
		return nil
	}
	return cli.Errorf(cli.Refused, "the quality gate failed against %s", strings.Join(failed, ", ")).
		Hint("%s", strings.Join(remedies, "\nnightshift: hint: "))
}

// Record writes the baselines and prints the last line.
func (o *Outcome) Record(out io.Writer, memory string) error {
	word, figures := "OK", map[string]string{quality.Memory: memory}
	for i, c := range o.cases {
		switch v := o.verdicts[i]; {
		case v.Write != nil:
			// A verifier's files are thrown away, and one left here would fail its next run.
			if !c.Discarded {
				if err := renameio.WriteFile(c.Baseline, v.Write.Bytes(), 0o644); err != nil {
					return err
				}
				fmt.Fprintf(out, "wrote %s; commit it\n", c.Baseline)
			}
			if c.Recorded == nil {
				word = "BASELINE"
			}
		case v.Behind:
			fmt.Fprintf(out, "%s has better or new rows; record them with `scripts/quality --update`\n", c.Name)
		}
		if figures[c.Name] = quality.Format(c.Measured.Headline()); c.Kind != quality.Custom {
			figures[c.Name] = fmt.Sprintf("%.2f", c.Measured.Headline())
		}
	}
	line := "QUALITY " + word
	for _, suite := range o.config {
		if figures[suite.Name] == "" {
			return cli.Errorf(cli.BadInput, "there is no figure for %s", suite.Name).Hint("pass --memory")
		}
		line += " " + suite.Name + "=" + figures[suite.Name]
	}
	_, err := fmt.Fprintln(out, line)
	return err
}
