package corpus

import (
	"fmt"
	"os"
	"strings"
)

// Percent is a rate of errors. With nothing to get right, any error makes it 100.
func Percent(errors, of float64) float64 {
	switch {
	case of > 0:
		return 100 * errors / of
	case errors > 0:
		return 100
	}
	return 0
}

// Warn says on standard error what holds for some names, if there are any.
func Warn(what string, names []string) {
	const shown = 10
	if len(names) == 0 {
		return
	}
	list := strings.Join(names[:min(shown, len(names))], ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more (--json lists them all)", len(names)-shown)
	}
	fmt.Fprintf(os.Stderr, "nightshift: warning: %s: %s\n", what, list)
}
