// Package secrets finds and hides credentials, by gitleaks' default rules and by the values of
// token-like variables in the environment. Nothing in the scanned text can switch a rule off.
package secrets

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// Secret is where a secret stands in a text.
type Secret struct {
	Kind       string // a rule's name, or a variable's
	Start, End int
}

// Find gives the secrets in a file's text, in order. The path is "" for text that is no file.
func Find(path, text string) []Secret {
	found := literals(text)
	lower := strings.ToLower(text)
	for _, rule := range defaults().Rules {
		if rule.Regex == nil || !slices.ContainsFunc(rule.Keywords, func(k string) bool { return strings.Contains(lower, k) }) {
			continue
		}
		if rule.Path != nil && !rule.Path.compiled().MatchString(path) {
			continue
		}
		for _, groups := range rule.Regex.compiled().FindAllStringSubmatchIndex(text, -1) {
			start, end := rule.secretIn(groups)
			match := strings.Trim(text[groups[0]:groups[1]], "\n")
			if !rule.allows(candidate{path, match, match, text[start:end]}) {
				found = append(found, Secret{rule.ID, start, end})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// Redact replaces every secret in text with [redacted].
func Redact(text string) string {
	var out strings.Builder
	done := 0
	for _, secret := range Find("", text) {
		if secret.Start >= done {
			out.WriteString(text[done:secret.Start] + "[redacted]")
		}
		done = max(done, secret.End)
	}
	return out.String() + text[done:]
}

func literals(text string) (found []Secret) {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if len(value) < 8 || !strings.Contains(name, "TOKEN") && !strings.Contains(name, "KEY") && !strings.Contains(name, "SECRET") {
			continue
		}
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			from += i + len(value)
			found = append(found, Secret{"$" + name, from - len(value), from})
		}
	}
	return found
}
