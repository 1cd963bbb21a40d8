// Package defuse makes a model's text inert on GitHub.
package defuse

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"nightshift/tools/internal/lazy"
)

// gap is a zero-width space: it breaks a word for GitHub and not for a reader.
const gap = "\u200b"

// reach is how far behind a closing keyword its reference is looked for.
const reach = 512

var (
	entity  = lazy.Regexp(`&(?:#[0-9]+|#[xX][0-9a-fA-F]+|commat|num|fjlig);?`)
	at      = lazy.Regexp(`@`)
	domain  = lazy.Regexp(`^[a-zA-Z0-9-]{1,63}\.[a-zA-Z0-9]`)
	keyword = lazy.Regexp(`(?i)close[sd]?|fix(?:e[sd])?|resolve[sd]?`)
	// Markup may stand between the keyword and #1, GH-1, owner/repo#1 or an address.
	reference = lazy.Regexp(`(?i)^(?:[^\pL\pN]|&#?\w+;|<[^>]*>|\[[^\]]*\]\(|issues?)*` +
		`(?:(?:[\w.-]+(?:/[\w.-]+)?)?\\?#\d|gh\\?-\d|\S*/(?:issues|pull)/\d|\[[^\]]*\]\[|<a\s)`)
	// These stop GitHub Actions, and other services, from running on a commit.
	skipMarker  = lazy.Regexp(`(?i)\[(?:(?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]|\*\*\*NO_CI\*\*\*`)
	skipTrailer = lazy.Regexp(`(?im)^[ \t]*skip-checks[ \t]*:.*\n?`)
)

// Text gives text that reads the same, but mentions nobody and closes no issue.
func Text(text string) string {
	text = insertGaps(text, entity(), func(start, end int) int {
		spelt, _ := utf8.DecodeRuneInString(html.UnescapeString(text[start:end]))
		return when(isAlnum(spelt) || spelt == '@' || spelt == '#', end)
	})
	text = insertGaps(text, at(), func(start, end int) int {
		return when(couldMention(text[:start], text[end:]), end)
	})
	return insertGaps(text, keyword(), func(start, end int) int {
		rest := strings.TrimLeftFunc(text[end:], unicode.IsSpace)
		return when(reference().MatchString(rest[:min(len(rest), reach)]), start+1)
	})
}

// Message is Text for a commit message, which also loses whatever would keep CI from running.
func Message(text string) string {
	text = skipMarker().ReplaceAllStringFunc(text, func(marker string) string {
		return "(" + strings.Trim(marker, "[]*") + ")"
	})
	return Text(skipTrailer().ReplaceAllString(text, ""))
}

func couldMention(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	address := isAlnum(previous) || (unicode.IsLetter(previous) || previous == '_') && domain().MatchString(after)
	return !address && (isAlnum(next) || strings.ContainsRune("&<", next))
}

func isAlnum(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

func when(needed bool, offset int) int {
	if needed {
		return offset
	}
	return -1
}

// insertGaps puts a gap at the offset that place gives for each match, or none for -1.
func insertGaps(text string, matches *regexp.Regexp, place func(start, end int) int) string {
	var out strings.Builder
	done := 0
	for _, match := range matches.FindAllStringIndex(text, -1) {
		if offset := place(match[0], match[1]); offset >= 0 && !strings.HasPrefix(text[offset:], gap) {
			out.WriteString(text[done:offset] + gap)
			done = offset
		}
	}
	return out.String() + text[done:]
}
