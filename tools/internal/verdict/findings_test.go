package verdict

import (
	"slices"
	"strings"
	"testing"
)

func TestFindings(t *testing.T) {
	for report, want := range map[string][]string{
		"Fine.\nFINDING: none\nVERDICT: OK":                               nil,
		"1. **FINDING:** a.go:3: x\r\n- FINDING: b: y\r\n\r\nVERDICT: OK": {"a.go:3: x", "b: y"},
		"No FINDING: here\n\nVERDICT: OK":                                 nil,
		"It is wrong.\nVERDICT: REFUTED":                                  {"It is wrong. VERDICT: REFUTED"},
	} {
		if got, refuted, err := Findings(report); err != nil || !slices.Equal(got, want) || refuted != strings.HasSuffix(report, "REFUTED") {
			t.Errorf("%q gives %q, %v, %v", report, got, refuted, err)
		}
	}
	if _, _, err := Findings("FINDING: a: b"); err == nil {
		t.Error("a report without a verdict was accepted")
	}
	if got := Question("QUESTION: early?\nI stopped.\n**QUESTION:** Which port?\n"); got != "Which port?" {
		t.Errorf("the question is %q", got)
	}
}

func FuzzFindings(f *testing.F) {
	f.Add("- FINDING: a.go:1: b\nVERDICT: REFUTED")
	f.Fuzz(func(t *testing.T, report string) {
		findings, refuted, _ := Findings(report)
		if refuted && len(findings) == 0 || strings.Contains(strings.Join(findings, "")+Question(report), "\n") {
			t.Errorf("%q gives %q", report, findings)
		}
	})
}
