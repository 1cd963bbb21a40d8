package secrets

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"

	"nightshift/tools/internal/lazy"
)

// pattern is compiled on first use. Compiling every rule, as gitleaks' own detector does, costs
// far more than scanning a usual diff.
type pattern struct {
	source   string
	named    bool // it starts with namePrefix, which compiled leaves out
	compiled lazy.Pattern
}

func (p *pattern) UnmarshalText(text []byte) error {
	p.source = string(text)
	front, rest, found := strings.Cut(p.source, namePrefix)
	if p.named = found && (front == "" || front == "(?i)"); !p.named {
		front, rest = "", p.source
	}
	p.compiled = lazy.Regexp(front + rest)
	return nil
}

func anyMatch(patterns []pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.compiled().MatchString(text) })
}

// The fields of gitleaks' default configuration.
type (
	ruleSet struct {
		Title, MinVersion string
		Allowlist         allowlist
		Rules             []rule
	}
	rule struct {
		ID, Description string
		Regex, Path     *pattern
		SecretGroup     int
		Entropy         float64
		Keywords        []string
		Allowlists      []allowlist
	}
	allowlist struct {
		Description, Condition, RegexTarget string
		Paths, Regexes                      []pattern
		Stopwords                           []string
	}
)

var defaults = sync.OnceValue(func() *ruleSet {
	var set ruleSet
	// Strict, so that the tests notice when a newer gitleaks means more than is read here.
	if err := toml.NewDecoder(strings.NewReader(gitleaks.DefaultConfig)).DisallowUnknownFields().Decode(&set); err != nil {
		panic(err)
	}
	return &set
})

// candidate is a match of a rule, not yet held against the allowlists.
type candidate struct{ path, line, match, secret string }

func (a allowlist) allows(c candidate) bool {
	target := c.secret
	switch a.RegexTarget {
	case "match":
		target = c.match
	case "line":
		target = c.line
	}
	if a.Condition == "AND" {
		return anyMatch(a.Paths, c.path) && anyMatch(a.Regexes, target)
	}
	lower := strings.ToLower(c.secret)
	return slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(lower, word) }) ||
		anyMatch(a.Regexes, target) || c.path != "" && anyMatch(a.Paths, c.path)
}

func (r rule) allows(c candidate) bool {
	if r.Entropy != 0 && entropy(c.secret) <= r.Entropy || slices.ContainsFunc(r.Allowlists, func(a allowlist) bool { return a.allows(c) }) {
		return true
	}
	// Gitleaks skips lock files, images and vendored code. Here that excuses only the rules that go
	// by a variable's name, so that no file name hides a token that is known by its shape.
	if !r.Regex.named && r.staysByKeyword() || r.ID == "private-key" {
		c.path = ""
	}
	return defaults().Allowlist.allows(c)
}

// secretIn gives the span of the secret within a match and its groups.
func (r rule) secretIn(groups []int) (start, end int) {
	for i := max(1, r.SecretGroup); 2*i < len(groups); i++ {
		if groups[2*i] < groups[2*i+1] {
			return groups[2*i], groups[2*i+1]
		}
	}
	return groups[0], groups[1]
}

// entropy is Shannon's, in bits for each character.
func entropy(text string) (bits float64) {
	var counts [256]float64
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := count / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
