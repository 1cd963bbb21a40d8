package trace

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const recordedStreams = "../../../testdata/streams/"

func script(stream []byte) string {
	var text strings.Builder
	for _, turn := range Transcript(stream) {
		fmt.Fprintf(&text, "%s %s|%s|%s|%s|failed=%t sub=%t\n", turn.Voice, turn.Tool, turn.Text, turn.Input, turn.Result, turn.Failed, turn.Subagent)
	}
	return text.String()
}

func TestTranscript(t *testing.T) {
	for name, wanted := range map[string][]string{
		"claude-tool-error": {
			"called Bash|cat missing.txt||Exit code 1\ncat: missing.txt: No such file or directory|failed=true",
			"called Edit|/home/dev/app/greet.txt|replace_all: false\nold_string: absent\nnew_string: x|",
			"said |I could not finish: the file is missing.",
		},
		"claude-subagent":   {"sub=true"},
		"claude-max-turns":  {"noted |The session ended early: "},
		"claude-529":        {"noted |A request failed and is tried again"},
		"codex-tool-error":  {"'cat missing.txt'||cat: missing.txt: No such file or directory\n|failed=true", "said |I could not finish"},
		"codex-success":     {"called Edit|/home/dev/app/greet.txt|||failed=false"},
		"codex-usage-limit": {"The session ended early: You’ve hit your usage limit"},
	} {
		stream, err := os.ReadFile(recordedStreams + name + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		got := script(stream)
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", name, want, got)
			}
		}
		if strings.Contains(got, "called Result") {
			t.Errorf("%s has a result without its call:\n%s", name, got)
		}
		if saved := append([]byte("\ufeff"), bytes.ReplaceAll(stream, []byte("\n"), []byte("\r\n\r\n"))...); script(saved) != got {
			t.Errorf("%s reads differently with a BOM, CRLF and blank lines", name)
		}
	}
}

func TestTranscriptOfAPiece(t *testing.T) {
	got := script([]byte(`t"}]` + "\n" + `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":[{"text":"one"},{"text":"two"}]}]}}`))
	if want := "noted |Not a whole event: t\"}]|||failed=false sub=false\ncalled Result|||one\ntwo|failed=false sub=false\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzTranscript(f *testing.F) {
	paths, _ := filepath.Glob(recordedStreams + "*-tool-error.jsonl")
	for _, path := range paths {
		stream, _ := os.ReadFile(path)
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, turn := range Transcript(stream) {
			if turn.Voice == "" || turn.Voice != Called && turn.Text == "" {
				t.Errorf("an empty turn: %+v", turn)
			}
		}
	})
}
