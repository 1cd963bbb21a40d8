package measure

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"nightshift/tools/internal/quality"
)

func TestRows(t *testing.T) {
	got, err := parseRows("\n  main bundle \t 1200\ncovered\t81.5 %\n\nsmall\t-2e-3\t\n")
	if want := map[string]float64{"main bundle": 1200, "covered": 81.5, "small": -0.002}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	for text, want := range map[string]string{
		"a\t1\nb 2":  "line 2 has no tab",
		"a\t":        "line 1 has no tab",
		"a\t1,200":   "no plain number",
		"a\tNaN":     "no plain number",
		"a\t1e999":   "no plain number",
		"a\t0x10":    "no plain number",
		"a\t1\t2":    "no plain number",
		"a\t1\na\t1": "line 2 repeats a row",
		"\x1b[1m\t1": "control character",
	} {
		if _, err := parseRows(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseRows(f *testing.F) {
	f.Add("a\t1\nb c\t2.5%\n")
	f.Fuzz(func(t *testing.T, text string) {
		b := quality.NewBaseline(quality.Lower, "")
		if b.Rows, _ = parseRows(strings.ToValidUTF8(text, "")); len(b.Rows) > 0 {
			if again, err := quality.ParseBaseline("b.json", b.Bytes()); err != nil || !maps.Equal(again.Rows, b.Rows) {
				t.Errorf("the rows do not survive being recorded: %v", err)
			}
		}
	})
}
