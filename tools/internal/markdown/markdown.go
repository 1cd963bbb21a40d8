// Package markdown divides text into CommonMark's blocks.
package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// MaxDepth bounds the nesting of lists and quotes, because the parser's time grows with its square.
const MaxDepth = 100

// Blocks parses source without its inline markup. If a line is nested too deep, it gives nil and the line's offset.
func Blocks(source []byte) (root ast.Node, tooDeep int) {
	offset := 0
	for line := range bytes.Lines(source) {
		if depth(line) > MaxDepth {
			return nil, offset
		}
		offset += len(line)
	}
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source)), 0
}

// depth is the most containers that a line can open or continue, if it opens any. Each takes two columns.
func depth(line []byte) int {
	levels, columns := 0, 0
	for i, c := range line {
		switch {
		case c == ' ', '0' <= c && c <= '9':
			columns++
		case c == '\t':
			columns += 4
		case c == '>', strings.IndexByte("-*+.)", c) >= 0 && (i+1 == len(line) || line[i+1] <= ' '):
			levels, columns = levels+columns/2+1, 0
		default:
			return levels
		}
	}
	return levels
}
