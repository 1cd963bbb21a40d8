// Package lazy puts off compiling a regular expression until it is used, so that a program with
// many of them still starts fast.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern gives its compiled expression when called.
type Pattern func() *regexp.Regexp

// Regexp makes a Pattern.
func Regexp(source string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// Matches reports whether text holds a match. A nil Pattern matches nothing.
func (p Pattern) Matches(text string) bool { return p != nil && p().MatchString(text) }

// All gives the offsets of every match and of its groups. A nil Pattern has none.
func (p Pattern) All(text string) [][]int {
	if p == nil {
		return nil
	}
	return p().FindAllStringSubmatchIndex(text, -1)
}
