// Package secrets finds and hides credentials, by gitleaks' default rules and by the values of
// token-like variables in the environment. Nothing in the scanned text can switch a rule off.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Secret is where a secret stands in a text.
type Secret struct {
	Kind       string // a rule's name, or a variable's
	Start, End int
}

// span is a run of whole lines.
type span struct{ start, end int }

// Prepare reads the rules ahead of their first use.
func Prepare() { defaults() }

// Find gives the secrets in a file's text, in order. The path is "" for text that is no file.
func Find(path, text string) []Secret { return FindNew(path, "", text) }

// FindNew is Find for the lines that an older text does not have.
func FindNew(path, old, text string) []Secret {
	fresh := freshLines(old, text)
	if len(fresh) == 0 {
		return nil
	}
	found := literals(text)
	lower := lowerASCII(text)
	for _, rule := range defaults().Rules {
		if rule.Regex == nil || !rule.mentionedIn(lower) || rule.Path != nil && !rule.Path.compiled().MatchString(path) {
			continue
		}
		for _, window := range rule.windows(lower, fresh) {
			found = append(found, rule.find(path, text, window)...)
		}
	}
	found = slices.DeleteFunc(found, func(s Secret) bool { return !overlaps(fresh, span{s.Start, s.End}) })
	slices.SortStableFunc(found, func(a, b Secret) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(vagueness(a), vagueness(b)))
	})
	return slices.CompactFunc(found, func(a, b Secret) bool { return a.Start == b.Start })
}

func vagueness(s Secret) int { return strings.Count(s.Kind, "generic") }

// InPath gives the secrets that a file's name holds, or stands for.
func InPath(path string) []Secret {
	found := Find("", path)
	for _, rule := range defaults().Rules {
		if rule.Regex == nil && rule.Path.compiled().MatchString(path) {
			found = append(found, Secret{Kind: rule.ID})
		}
	}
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

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

func freshLines(old, text string) (fresh []span) {
	known := map[string]bool{}
	for line := range strings.Lines(old) {
		known[line] = true
	}
	offset := 0
	for line := range strings.Lines(text) {
		if !known[line] {
			fresh = extend(fresh, span{offset, offset + len(line)})
		}
		offset += len(line)
	}
	return fresh
}

// extend adds a span that starts no earlier than the last, joining the two if they touch.
func extend(spans []span, next span) []span {
	if n := len(spans) - 1; n >= 0 && next.start <= spans[n].end {
		spans[n].end = max(spans[n].end, next.end)
		return spans
	}
	return append(spans, next)
}

func overlaps(spans []span, s span) bool {
	i, _ := slices.BinarySearchFunc(spans, s.start+1, func(other span, offset int) int { return cmp.Compare(other.end, offset) })
	return i < len(spans) && spans[i].start < s.end
}
