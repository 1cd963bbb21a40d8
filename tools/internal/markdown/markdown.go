// Package markdown divides text into CommonMark's blocks.
package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// MaxDepth bounds the list and quote marks on one line, because the parser's time grows with their square.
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

func depth(line []byte) int {
	marks := 0
	for i, c := range line {
		switch {
		case c == '>':
			marks++
		case c == '-', c == '*', c == '+', c == '.', c == ')':
			if i+1 < len(line) && (line[i+1] == ' ' || line[i+1] == '\t') {
				marks++
			}
		case c != ' ' && c != '\t' && (c < '0' || c > '9'):
			return marks
		}
	}
	return marks
}
