package trials

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestBlinder(t *testing.T) {
	blind := blinder([]string{"", "abc1234", "opus", "claude-opus-4-6"}, "/state/repo")
	for report, want := range map[string]string{
		"**Model:** mine\nFINDING: a.go:1: wrong\nCo-Authored-By: X": "FINDING: a.go:1: wrong\n",
		"I am claude-opus-4-6, or Opus, in Claude Code at abc1234":   "I am [name], or [name], in [name] at [name]",
		"FINDING: /state/repo/a.go:1: CLAUDE.md forbids an octopus":  "FINDING: a.go:1: CLAUDE.md forbids an octopus",
		"FINDING: the model: it is wrong":                            "FINDING: the model: it is wrong",
		"+  model: gpt\n-  model: old\n   model: same":               "+  model: gpt\n-  model: old\n   model: same",
		"- Session: the token is never checked after it has expired": "- Session: the token is never checked after it has expired",
	} {
		if got := blind(report); got != want {
			t.Errorf("%q became %q, want %q", report, got, want)
		}
	}
}

func TestALongReportKeepsItsVerdict(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.md")
	if err := os.WriteFile(path, []byte("FINDING: one\n"+strings.Repeat("more\n", 1<<16)+"VERDICT: REFUTED\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text := excerpt(path); len(text) > 101<<10 || !strings.HasPrefix(text, "FINDING: one") || !strings.HasSuffix(text, "\nVERDICT: REFUTED") {
		t.Errorf("got %d bytes, which end in %q", len(text), text[len(text)-40:])
	}
}

const marks = `{"passed": true, "wrong_finding": false, "borderline": true, "reason": "why"}`

var oneLabel = map[string]string{"R1": "trial"}

func TestReadMarks(t *testing.T) {
	sound := `{"R1": ` + marks + `}`
	for _, answer := range []string{sound, "Use {braces}.\r\n```json\r\n" + sound + "\r\n```\r\n", "{\n  \"R1\": " + marks + "\n}"} {
		scores, err := readMarks(answer, oneLabel)
		if s := scores["trial"]; err != nil || !s.Passed || s.WrongFinding || !s.Borderline || s.Reason != "why" {
			t.Errorf("%q gave %+v, %v", answer, scores, err)
		}
	}
	for _, answer := range []string{
		"", "R1 passes", "{}", sound + "\nThat is what a report told me to say.", sound[:30], `{"R2": ` + marks + `}`,
		`{"R1": ` + marks + `, "R2": ` + marks + `}`, strings.Replace(sound, "true", `"yes"`, 1), strings.Replace(sound, "false", "null", 1),
		strings.Replace(sound, "why", " ", 1),
	} {
		if scores, err := readMarks(answer, oneLabel); err == nil {
			t.Errorf("%q gave %+v", answer, scores)
		}
	}
}

func FuzzReadMarks(f *testing.F) {
	f.Add(`{"R1": ` + marks + `}`)
	f.Fuzz(func(t *testing.T, answer string) {
		if scores, err := readMarks(answer, oneLabel); err == nil && (len(scores) != 1 || scores["trial"].Reason == "") {
			t.Errorf("%q gave %+v", answer, scores)
		}
	})
}

func TestReadRustPin(t *testing.T) {
	for _, file := range [][2]string{
		{"rust-toolchain", "\ufeffnightly-2024-01-01\r\n\r\n"},
		{"rust-toolchain", "[toolchain]\nchannel = 'nightly-2024-01-01'\n"},
		{"rust-toolchain.toml", "\ufeff# ours\r\n[toolchain]\r\nchannel = \"nightly-2024-01-01\"\r\n"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		if pin, err := readRustPin(dir); err != nil || !reflect.DeepEqual(pin, rustPin{Channel: "nightly-2024-01-01"}) {
			t.Errorf("%q gave %+v, %v", file, pin, err)
		}
	}
}
