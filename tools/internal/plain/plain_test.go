package plain

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\x1b[K":                 "red",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\ y": "link y",
		"\x1b]0;title\aa":                            "a",
		"a\x1b(Bb\x1b":                               "ab",
		" a\r\nb\tc\x00\u009b\u202e ":                "a b c",
		"é\xff":                                      "é\ufffd",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("\x1b[1mé\x1b]0;x\a\n\xff ééé")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Clip(Line(text), 10); len(got) > 10 || !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("got %q", got)
		}
	})
}
