// Package words measures text.
package words

import "strings"

// Split gives the words of a text.
func Split(text string) []string { return strings.Fields(text) }
