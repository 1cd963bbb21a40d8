package settings

// Entry is a value in a file whose names are not in Table.
type Entry struct {
	Text string
	Line uint
}

// ParseOther reads a file that has loop/config's form and other names. outer gives the variables that
// the file does not set, and stray gives the remedy for a name that it may not set, else "".
func ParseOther(text, label string, outer func(name string) (string, bool), stray func(name string) string) (map[string]Entry, error) {
	assignments, err := parseNames(text, label, outer, stray)
	entries := map[string]Entry{}
	for name, a := range assignments {
		entries[name] = Entry{a.text, a.line}
	}
	return entries, err
}
