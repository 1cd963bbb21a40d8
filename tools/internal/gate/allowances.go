package gate

import (
	"strings"

	"github.com/yuin/goldmark/ast"

	"nightshift/tools/internal/lazy"
	"nightshift/tools/internal/markdown"
)

var (
	allowance = lazy.Regexp("(?i)^(?:\\[[ x]\\]\\s*)?([*_`]*)may\\s+(change|remove\\s+tests?)([*_`]*)\\s*:(.*)")
	// A path in backticks or quotes, a link, an aside, a separator, or a bare word.
	allowanceToken = lazy.Regexp("`([^`]+)`|\"([^\"]+)\"|\\[([^\\]]+)\\]\\([^)]*\\)|\\([^)]*\\)(?:[\\s,.]|$)|[,;]|(?:\\{[^}]*\\}|[^\\s,;`])+")
)

// Allowances gives the paths on a brief's `May change:` and `May remove tests:` lines.
func Allowances(brief string) (mayChange, mayRemoveTests []string) {
	if !strings.Contains(strings.ToLower(brief), "may") {
		return nil, nil
	}
	source := []byte(brief)
	root, _ := markdown.Blocks(source)
	if root == nil {
		return nil, nil
	}
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		lines := proseLines(node, source)
		for i, line := range lines {
			found := allowance().FindStringSubmatch(line)
			if found == nil {
				continue
			}
			list := strings.TrimSpace(withoutEmphasis(found[1], found[3], found[4]))
			if i+1 == len(lines) && list == "" {
				list = listItems(node.NextSibling(), source)
			}
			for next := i + 1; next < len(lines) && (list == "" || strings.HasSuffix(list, ",")) && !allowance.Matches(lines[next]); next++ {
				list += " " + lines[next]
			}
			if strings.EqualFold(found[2], "change") {
				mayChange = append(mayChange, pathsIn(list)...)
			} else {
				mayRemoveTests = append(mayRemoveTests, pathsIn(list)...)
			}
		}
		return ast.WalkContinue, nil
	})
	return mayChange, mayRemoveTests
}

// proseLines gives a block's lines as they are written, since Markdown takes a glob for emphasis.
func proseLines(node ast.Node, source []byte) (lines []string) {
	switch node.(type) {
	case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
		for i := range node.Lines().Len() {
			line := node.Lines().At(i)
			lines = append(lines, strings.TrimSpace(string(line.Value(source))))
		}
	}
	return lines
}

func listItems(node ast.Node, source []byte) string {
	var items []string
	if list, ok := node.(*ast.List); ok {
		for item := list.FirstChild(); item != nil; item = item.NextSibling() {
			items = append(items, strings.Join(proseLines(item.FirstChild(), source), " "))
		}
	}
	return strings.Join(items, ", ")
}

// withoutEmphasis drops the mark that closes what opened before the label.
func withoutEmphasis(opened, closed, rest string) string {
	if opened == "" || closed != "" {
		return rest
	}
	if after, ok := strings.CutPrefix(rest, opened); ok {
		return after
	}
	return strings.TrimSuffix(strings.TrimRight(rest, ". "), opened)
}

// pathsIn reads a list of paths, and stops where it turns into a sentence.
func pathsIn(list string) (paths []string) {
	expected := true
	for _, token := range allowanceToken().FindAllStringSubmatch(list, -1) {
		name := strings.Trim(token[1]+token[2]+token[3], "` ")
		switch word := token[0]; {
		case word == "," || word == ";" || word == "and" || word == "&":
			expected = true
			continue
		case word[0] == '(' || strings.Trim(word, "*_.") == "" && len(paths) > 0:
			continue
		case name == "":
			name = bare(word)
			if !expected && !strings.ContainsAny(name, "/.*") && !strings.HasSuffix(name, "file") || isNegation(name) {
				return paths
			}
		}
		if name = strings.TrimLeft(strings.TrimPrefix(name, "./"), "/"); name != "" {
			paths, expected = append(paths, name), false
		}
	}
	return paths
}

func isNegation(word string) bool {
	return strings.Contains(" but not never no none nothing except ", " "+strings.ToLower(word)+" ")
}

// bare frees a word of the full stop and the emphasis around it.
func bare(word string) string {
	word = strings.Trim(strings.TrimRight(word, ".:\\"), "'")
	for _, mark := range []string{"**", "*", "_"} {
		inner, opens := strings.CutPrefix(word, mark)
		inner, closes := strings.CutSuffix(inner, mark)
		if opens && closes && inner != "" && !strings.ContainsAny(inner[:1], "/*_.") {
			return strings.ReplaceAll(inner, `\`, "")
		}
	}
	return strings.ReplaceAll(word, `\`, "")
}
