package secrets

import (
	"slices"
	"strings"
)

// namePrefix starts most rules and matches the front of a variable's name. It makes a search many
// times slower and never decides one, so it is left out and the match is widened afterwards.
const (
	namePrefix    = `[\w.-]{0,50}?`
	maxNamePrefix = 50
)

// windows gives the parts of a text in which a rule can match something fresh: the lines with one
// of its keywords, each with the line after it.
func (r rule) windows(lower string, fresh []span) (windows []span) {
	if !r.staysByKeyword() {
		return []span{{0, len(lower)}}
	}
	var lines []span
	for _, keyword := range r.Keywords {
		for from := 0; ; {
			i := strings.Index(lower[from:], keyword)
			if i < 0 {
				break
			}
			start := strings.LastIndexByte(lower[:from+i], '\n') + 1
			from = afterLine(lower, from+i)
			next := len(lower) - len(strings.TrimLeft(lower[from:], " \t\r\n"))
			if window := (span{start, afterLine(lower, next)}); overlaps(fresh, window) {
				lines = append(lines, window)
			}
		}
	}
	slices.SortFunc(lines, func(a, b span) int { return a.start - b.start })
	for _, line := range lines {
		windows = extend(windows, line)
	}
	return windows
}

func afterLine(text string, from int) int {
	if i := strings.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	return len(text)
}

// staysByKeyword reports whether every match holds a keyword and ends by the following line.
func (r rule) staysByKeyword() bool {
	source := strings.ToLower(r.Regex.source)
	if strings.Contains(source, `[\s\s`) || strings.Contains(source, `(?s`) || strings.Contains(source, `[\r\n]`) || strings.Contains(source, `|\s)`) {
		return false
	}
	source = strings.ReplaceAll(source, `\`, "")
	return r.Regex.named || !slices.ContainsFunc(r.Keywords, func(keyword string) bool { return !strings.Contains(source, keyword) })
}

func (r rule) find(path, text string, window span) (found []Secret) {
	text = text[window.start:window.end]
	if r.Regex.named && !mayAssign(text) {
		return nil
	}
	for _, groups := range r.Regex.compiled().FindAllStringSubmatchIndex(text, -1) {
		start, end := r.secretIn(groups)
		from := groups[0]
		for r.Regex.named && from > max(0, groups[0]-maxNamePrefix) && isNameByte(text[from-1]) {
			from--
		}
		// Allowlists look at a line, but a minified file is one line.
		near := text[max(0, from-1024):min(len(text), end+1024)]
		at := from - max(0, from-1024)
		line := near[strings.LastIndexByte(near[:at], '\n')+1 : afterLine(near, at+end-from)]
		if !r.allows(candidate{path, line, strings.Trim(text[from:groups[1]], "\n"), text[start:end]}) {
			found = append(found, Secret{r.ID, window.start + start, window.start + end})
		}
	}
	return found
}

// mayAssign is false for text without the operator that every rule with a namePrefix asks for.
func mayAssign(text string) bool { return strings.ContainsAny(text, "=>:|,") }

func isNameByte(c byte) bool {
	return c == '_' || c == '.' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (r rule) mentionedIn(lower string) bool {
	return slices.ContainsFunc(r.Keywords, func(keyword string) bool { return strings.Contains(lower, keyword) })
}
