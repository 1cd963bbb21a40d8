package wer

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"nightshift/tools/internal/wer/align"
)

// Alignment is an utterance that has errors, word by word.
type Alignment struct {
	ID    string `json:"id"`
	Steps []Step `json:"steps"`
}

// Step is one column of an alignment. Op is C (correct), S, D or I.
type Step struct {
	Op  string `json:"op"`
	Ref string `json:"ref,omitempty"`
	Hyp string `json:"hyp,omitempty"`
}

var opLetters = [...]string{align.Match: "C", align.Substitute: "S", align.Delete: "D", align.Insert: "I"}

func (s *scorer) spell(script []align.Op) []Step {
	steps := make([]Step, len(script))
	ref, hyp := s.ref, s.hyp
	for i, op := range script {
		steps[i].Op = opLetters[op]
		if op != align.Insert {
			steps[i].Ref, ref = s.words[ref[0]], ref[1:]
		}
		if op != align.Delete {
			steps[i].Hyp, hyp = s.words[hyp[0]], hyp[1:]
		}
	}
	return steps
}

// Print writes the alignments, if any, and then the table of speakers.
func (r *Report) Print(to io.Writer) error {
	out := bufio.NewWriterSize(to, 64<<10)
	for _, alignment := range r.Alignments {
		alignment.print(out)
	}
	width := len("speaker")
	for _, row := range r.Speakers {
		width = max(width, min(utf8.RuneCountInString(row.Speaker), 60))
	}
	fmt.Fprintf(out, "%-*s %8s %7s %7s %7s %7s %7s\n", width, "speaker", "words", "sub", "del", "ins", "errors", "WER %")
	for _, row := range append(r.Speakers, Row{"total", r.Total}) {
		fmt.Fprintf(out, "%-*s %8d %7d %7d %7d %7d %7.2f\n", width, row.Speaker, row.Words, row.Substitutions, row.Deletions, row.Insertions, row.Errors, row.WER)
	}
	return out.Flush()
}

// print folds the alignment into lines that fit a terminal, and leaves out those without an error.
func (a Alignment) print(out io.Writer) {
	const lineWidth = 74
	var ref, hyp, marks []byte
	word := 1
	for steps := a.Steps; len(steps) > 0; {
		ref, hyp, marks = ref[:0], hyp[:0], marks[:0]
		first, wrong := word, false
		for ; len(steps) > 0; steps = steps[1:] {
			step := steps[0]
			width := max(utf8.RuneCountInString(step.Ref), utf8.RuneCountInString(step.Hyp))
			if len(marks) > 0 && len(marks)+width > lineWidth {
				break
			}
			mark := " "
			if step.Op != opLetters[align.Match] {
				mark, wrong = step.Op, true
			}
			if step.Ref != "" {
				word++
			}
			ref, hyp, marks = cell(ref, step.Ref, width), cell(hyp, step.Hyp, width), cell(marks, mark, width)
		}
		if wrong {
			fmt.Fprintf(out, "%s, from word %d\nREF: %s\nHYP: %s\n     %s\n\n", a.ID, first, trim(ref), trim(hyp), trim(marks))
		}
	}
}

func cell(line []byte, word string, width int) []byte {
	if word == "" {
		word = strings.Repeat("*", width)
	}
	line = append(line, word...)
	for range width + 1 - utf8.RuneCountInString(word) {
		line = append(line, ' ')
	}
	return line
}

func trim(line []byte) []byte { return bytes.TrimRight(line, " ") }
