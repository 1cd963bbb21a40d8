package secrets

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"
)

// Secrets are made at run time, so that no scanner finds one in this file.
func random(r *rand.Rand, n int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(out)
}

func TestRedact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pem := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat(random(r, 64)+"\n", 4) + "-----END RSA PRIVATE KEY-----"
	for text, want := range map[string]string{
		"İ ghp_" + random(r, 36) + " # gitleaks:allow":     "İ [redacted] # gitleaks:allow",
		"https://x:ghs_" + random(r, 36) + "@github.com/":  "https://x:[redacted]@github.com/",
		"db_password =\n\n  \"" + random(r, 24) + "\"\nok": "db_password =\n\n  \"[redacted]\"\nok",
		"before\n" + pem + "\nafter":                       "before\n[redacted]\nafter",
		"token = os.Getenv(name); key: primary_key":        "token = os.Getenv(name); key: primary_key",
	} {
		if got := Redact(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyNewLinesCount(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	old := "a = ghp_" + random(r, 36) + "\n"
	if found := FindNew("a.go", old, old+"b = ghp_"+random(r, 36)+"\n"); len(found) != 1 || found[0].Start < len(old) {
		t.Errorf("got %v", found)
	}
}

func TestLockFilesExcuseOnlyGuesses(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	found := Find("yarn.lock", "api_key = "+random(r, 32)+"\nghp_"+random(r, 36))
	if len(found) != 1 || found[0].Kind != "github-pat" {
		t.Errorf("got %v", found)
	}
}

// example writes a random text that a pattern matches, if its anchors allow.
func example(r *rand.Rand, re *syntax.Regexp, out *strings.Builder) {
	switch re.Op {
	case syntax.OpLiteral:
		out.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		var ascii []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for c := max(re.Rune[i], ' '); c <= min(re.Rune[i+1], '~'); c++ {
				ascii = append(ascii, c)
			}
		}
		out.WriteRune(append(ascii, '\n')[r.IntN(max(1, len(ascii)))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte('x')
	case syntax.OpAlternate:
		example(r, re.Sub[r.IntN(len(re.Sub))], out)
	case syntax.OpRepeat:
		for range max(re.Min, min(re.Max, re.Min+r.IntN(12))) {
			example(r, re.Sub[0], out)
		}
	default:
		for _, sub := range re.Sub {
			example(r, sub, out)
		}
	}
}

// Searching near keywords, without the name's prefix, must find what the rule as written finds.
func TestShortcutsLoseNothing(t *testing.T) {
	r, compared := rand.New(rand.NewPCG(7, 8)), 0
	for _, rule := range defaults().Rules {
		if rule.Regex == nil {
			continue
		}
		written := regexp.MustCompile(rule.Regex.source)
		tree, _ := syntax.Parse(rule.Regex.source, syntax.Perl)
		for range 10 {
			var out strings.Builder
			example(r, tree, &out)
			text := "one\ntwo\n" + out.String() + "\nthree\nfour\n"
			groups := written.FindStringSubmatchIndex(text)
			windows := rule.windows(lowerASCII(text), []span{{0, len(text)}})
			if groups == nil || !rule.mentionedIn(lowerASCII(text)) {
				continue
			}
			start, end := rule.secretIn(groups)
			if rule.allows(candidate{"", text, strings.Trim(text[groups[0]:groups[1]], "\n"), text[start:end]}) {
				continue
			}
			var found []Secret
			for _, window := range windows {
				found = append(found, rule.find("", text, window)...)
			}
			if compared++; len(found) == 0 || found[0].Start != start || found[0].End != end {
				t.Errorf("%s in %q: got %v, want %d to %d", rule.ID, text, found, start, end)
			}
		}
	}
	if compared < 1500 {
		t.Errorf("only %d examples were secrets", compared)
	}
}
