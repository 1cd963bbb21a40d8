// Package spelling finds the name that a person meant to type.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest gives the choice that typed is a slip for, or "".
func Nearest(typed string, choices []string) string {
	best, least := "", 2+len(typed)/6
	if len(typed) > 100 {
		return ""
	}
	for _, choice := range slices.Backward(choices) {
		if d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(choice)); d <= least {
			best, least = choice, d
		}
	}
	return best
}

// Hint names the nearest choice, or else all of them.
func Hint(typed string, choices []string) string {
	if near := Nearest(typed, choices); near != "" {
		return "did you mean " + near + "?"
	}
	return "the choices are " + strings.Join(choices, ", ")
}
