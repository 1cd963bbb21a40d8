package secrets

import (
	"os"
	"slices"
	"strings"
)

// isCredential reports whether a variable holds a secret. A value that could be a word, a number,
// a path or an address is none: it would be found all over ordinary text.
func isCredential(name, value string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	last := words[len(words)-1]
	secretWord := func(word string) bool {
		return slices.Contains([]string{"KEY", "APIKEY", "PAT", "PASS", "AUTH", "CREDENTIAL", "CREDENTIALS"}, word) ||
			slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE"}, func(end string) bool { return strings.HasSuffix(word, end) })
	}
	if !slices.ContainsFunc(words, secretWord) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") ||
		slices.Contains([]string{"FILE", "PATH", "DIR", "URL", "SOCK", "NAME", "ID", "USER", "TYPE", "METHOD", "CMD", "HOST"}, last) {
		return false
	}
	if _, err := os.Lstat(value); strings.HasPrefix(value, "/") && err == nil {
		return false
	}
	plain := strings.Trim(value, "0123456789") == "" || strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz") == ""
	return len(value) >= 16 || len(value) >= 8 && !plain
}

func literals(text string) (found []Secret) {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if value = strings.TrimSpace(value); len(value) < 8 || !strings.Contains(text, value) || !isCredential(name, value) {
			continue
		}
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			from += i + len(value)
			found = append(found, Secret{"the value of $" + name, from - len(value), from})
		}
	}
	return found
}
