package wer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// vocabulary turns text into words, and words into small numbers.
type vocabulary struct {
	raw     bool
	symbols map[string]uint32
	words   []string
}

// split appends the words of a text. It stops once there are more than MaxWords.
func (v *vocabulary) split(symbols []uint32, text string) []uint32 {
	if !v.raw {
		text = normalise(text)
	}
	for word := range strings.FieldsSeq(text) {
		if !v.raw && word[0] == '\'' && strings.Trim(word, "'") == "" {
			continue
		}
		symbol, known := v.symbols[word]
		if !known {
			symbol = uint32(len(v.words))
			v.symbols[word] = symbol
			v.words = append(v.words, word)
		}
		if symbols = append(symbols, symbol); len(symbols) > MaxWords {
			break
		}
	}
	return symbols
}

// normalise folds case, and blanks out tags and all but letters, digits and apostrophes.
func normalise(text string) string {
	if !isASCII(text) {
		text = norm.NFC.String(cases.Fold().String(strings.Map(wordRune, text)))
	}
	out := []byte(text)
	for i := 0; i < len(out); i++ {
		b := out[i]
		if b == '<' || b == '[' {
			for end := i + tagLength(text[i:]); i < end; i++ {
				out[i] = ' '
			}
		}
		out[i] = wordByte[out[i]]
	}
	return string(out)
}

// tagLength is the offset of the bracket that closes a one-word tag at the start of text, or 0.
func tagLength(text string) int {
	end := 1 + strings.IndexAny(text[1:], "<>[] \t\n")
	if pair := text[:1] + text[end:end+1]; pair == "<>" || pair == "[]" {
		return end
	}
	return 0
}

var wordByte = func() (table [256]byte) {
	for i := range table {
		switch b := byte(i); {
		case 'A' <= b && b <= 'Z':
			table[i] = b - 'A' + 'a'
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9', b == '\'', b >= utf8.RuneSelf:
			table[i] = b
		default:
			table[i] = ' '
		}
	}
	return table
}()

// wordRune does for the rest of Unicode what wordByte does for ASCII.
func wordRune(r rune) rune {
	switch {
	case r == '’' || r == '‘' || r == 'ʼ':
		return '\''
	case r < utf8.RuneSelf || unicode.In(r, unicode.L, unicode.M, unicode.N):
		return r
	case r != '\u200b' && unicode.Is(unicode.Cf, r): // soft hyphens and joiners do not end a word
		return -1
	}
	return ' '
}

func isASCII(text string) bool {
	var all byte
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}
