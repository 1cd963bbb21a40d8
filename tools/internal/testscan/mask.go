package testscan

import (
	"strings"

	"nightshift/tools/internal/lazy"
)

// lexicon is as much of a language's syntax as it takes to tell code from comments and strings.
type lexicon struct {
	line    string   // starts a comment to the end of the line
	block   bool     // has /* */
	nested  bool     // whose pairs nest
	long    []string // quotes of strings that may span lines, longest first
	short   string   // quotes of strings that end with the line
	raw     string   // the long quote within which a backslash is plain
	heredoc lazy.Pattern
	special func(text string, at int) (end int) // other literals; 0 where none starts
}

// mask gives text with comments and strings blanked, and text with only comments blanked.
// Offsets stay, and so does the first character of each string.
func (l lexicon) mask(text string) (code, prose string) {
	masked, spoken := []byte(text), []byte(text)
	heredoc := ""
	for i := 0; i < len(text); {
		if end := l.comment(text, i); end > i {
			blank(masked[i:end])
			blank(spoken[i:end])
			i = end
			continue
		}
		end := l.literal(text, i)
		switch {
		case end > i:
			blank(masked[i+1 : end])
		case text[i] == '\n' && heredoc != "":
			end, heredoc = heredocEnd(text, i, heredoc), ""
			blank(masked[i:end])
		case l.heredoc != nil && strings.HasPrefix(text[i:], "<<"):
			if found := l.heredoc().FindStringSubmatch(text[i:min(len(text), i+80)]); found != nil {
				heredoc = found[1]
			}
			end = i + 2
		case text[i] == '\\':
			end = i + 2
		}
		i = max(end, i+1)
	}
	return string(masked), string(spoken)
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// past gives the offset after the next closer, or the end of the text.
func past(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

func lineEnd(text string, from int) int {
	if i := strings.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}

func (l lexicon) comment(text string, at int) int {
	switch rest := text[at:]; {
	case strings.HasPrefix(rest, l.line):
		// In shell, $# and ${x#y} start no comment.
		if l.heredoc == nil || at == 0 || strings.IndexByte(" \t\n;", text[at-1]) >= 0 {
			return lineEnd(text, at)
		}
	case l.block && strings.HasPrefix(rest, "/*"):
		for i, depth := at+2, 1; i+1 < len(text); i++ {
			if text[i:i+2] == "*/" {
				if depth, i = depth-1, i+1; depth == 0 {
					return i + 1
				}
			} else if l.nested && text[i:i+2] == "/*" {
				depth, i = depth+1, i+1
			}
		}
		return len(text)
	}
	return 0
}

func (l lexicon) literal(text string, at int) int {
	if l.special != nil {
		if end := l.special(text, at); end > at {
			return end
		}
	}
	for _, quote := range l.long {
		if strings.HasPrefix(text[at:], quote) {
			if quote == l.raw {
				return past(text, at+len(quote), quote)
			}
			return closing(text, at+len(quote), quote, true)
		}
	}
	if strings.IndexByte(l.short, text[at]) >= 0 {
		return closing(text, at+1, text[at:at+1], false)
	}
	return 0
}

// closing gives the offset after the quote that ends a string with escapes.
func closing(text string, from int, quote string, spansLines bool) int {
	for i := from; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '\n' && !spansLines:
			return i
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return len(text)
}

func heredocEnd(text string, from int, word string) int {
	for line := range strings.Lines(text[from:]) {
		if from += len(line); strings.TrimSpace(line) == word {
			break
		}
	}
	return from
}

// hashedString ends r#"…"# in Rust and #"…"# in Swift; at is the first # or the quote.
func hashedString(text string, at int) int {
	hashes := len(text[at:min(len(text), at+255)]) - len(strings.TrimLeft(text[at:min(len(text), at+255)], "#"))
	if !strings.HasPrefix(text[at+hashes:], `"`) {
		return 0
	}
	return past(text, at+hashes+1, `"`+text[at:at+hashes])
}

var rustChar = lazy.Regexp(`^'(?:\\[^']*'?|[^'\\])'`)

func rustLiteral(text string, at int) int {
	switch {
	case text[at] == '\'': // or else a lifetime
		return at + len(rustChar().FindString(text[at:min(len(text), at+5)]))
	case text[at] == 'r' && (at == 0 || !isWord(text[at-1]) || text[at-1] == 'b'):
		return hashedString(text, at+1)
	}
	return 0
}

func swiftLiteral(text string, at int) int {
	if text[at] != '#' {
		return 0
	}
	return hashedString(text, at)
}

// slashLiteral ends a regular expression: a slash where no value comes before it.
func slashLiteral(text string, at int) int {
	if text[at] != '/' {
		return 0
	}
	before := strings.TrimRight(text[:at], " \t")
	if before != "" && strings.IndexByte("(,=:[!&|?;~\n", before[len(before)-1]) < 0 &&
		!strings.HasSuffix(before, "=>") && !strings.HasSuffix(before, "return") {
		return 0
	}
	inClass := false
	for i := at + 1; i < min(len(text), at+1024) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = text[i] == '['
		case '/':
			if !inClass {
				return i + 1
			}
		}
	}
	return 0
}

func rubyLiteral(text string, at int) int {
	rest := text[at:]
	if at == 0 || text[at-1] == '\n' {
		if strings.HasPrefix(rest, "=begin") {
			return past(text, at, "\n=end")
		}
		if strings.HasPrefix(rest, "__END__") {
			return len(text)
		}
	}
	if len(rest) > 2 && rest[0] == '%' && strings.IndexByte("qQwWir", rest[1]) >= 0 {
		if i := strings.IndexByte("([{", rest[2]); i >= 0 {
			return past(text, at, ")]}"[i:i+1])
		}
	}
	return slashLiteral(text, at)
}

func isWord(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
