package defuse

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

// In these, ¦ is where a gap must go.
var texts = []string{
	"@¦octocat, (@¦acme/team), _@¦a_, \\@¦b, x-@¦c, é@¦d",
	"&#64;¦octocat &commat;¦a @¦&#111;¦ctocat",
	"a@example.com, josé@example.com, a_@example.com, pkg@1.2, @ home, &amp;",
	"F¦ixes #1, c¦loses: #2, R¦ESOLVED acme/app#3, f¦ix GH-4",
	"**C¦loses** https://github.com/acme/app/issues/5 and f¦ixed\n#6",
	"f¦ixes [the bug](https://github.com/acme/app/issues/7), r¦esolves <https://github.com/acme/app/pull/8>",
	"Fixes the parser, as #9 asks. See #10; close the file.",
}

func TestText(t *testing.T) {
	for _, marked := range texts {
		if got := strings.ReplaceAll(Text(strings.ReplaceAll(marked, "¦", "")), gap, "¦"); got != marked {
			t.Errorf("got  %s\nwant %s", got, marked)
		}
	}
}

func TestMessageLetsCIRun(t *testing.T) {
	got := Message("A [skip ci] [CI SKIP] [no ci] [skip actions] [actions skip] [[skip ci]]\n\n\nskip-checks:true\n")
	if want := "A (skip ci) (CI SKIP) (no ci) (skip actions) (actions skip) [(skip ci)]\n\n\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzText(f *testing.F) {
	for _, marked := range texts {
		f.Add(strings.ReplaceAll(marked, "¦", ""))
	}
	live := regexp.MustCompile(`(?:^|[ (\n])@[a-zA-Z0-9]|(?i:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#\d`)
	f.Fuzz(func(t *testing.T, text string) {
		got := Text(text)
		switch {
		case live.MatchString(got), live.MatchString(html.UnescapeString(got)):
			t.Errorf("%q is live", got)
		case strings.ReplaceAll(got, gap, "") != strings.ReplaceAll(text, gap, ""):
			t.Errorf("%q reads differently", got)
		}
	})
}
