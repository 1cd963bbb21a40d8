// Package origins keeps Bug origins: which pull request introduced each bug. They live in the
// repository, so every machine sees the same ones.
package origins

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/pelletier/go-toml/v2"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/textfile"
)

// File is under loop/, which no task may change.
const File = "loop/origins.toml"

const (
	version  = 1
	maxBytes = 8 << 20
	heading  = "# Which pull request introduced each bug. `nightshift origins` adds entries; a bug's last decision counts.\nversion = 1\n"
)

// State is how far an origin has got.
type State string

// The states. Only a confirmed origin counts.
const (
	Proposed  State = "proposed"
	Confirmed State = "confirmed"
	Rejected  State = "rejected"
)

// Origin is one entry of File.
type Origin struct {
	Bug    int       `toml:"bug"              json:"bug"`
	State  State     `toml:"state"            json:"state"`
	PR     int       `toml:"pr,omitempty"     json:"pr,omitempty"`
	Commit string    `toml:"commit,omitempty" json:"commit,omitempty"` // that the blame pointed at
	Fix    string    `toml:"fix,omitempty"    json:"fix,omitempty"`    // the commit that brought in the fix
	Note   string    `toml:"note,omitempty"   json:"note,omitempty"`
	By     string    `toml:"by,omitempty"     json:"by,omitempty"`
	At     time.Time `toml:"at,omitempty"     json:"at,omitzero"`
}

// Set is the entry that stands for each bug.
type Set map[int]Origin

// put takes a later entry, unless it is a proposal for a bug that is decided.
func (s Set) put(o Origin) {
	if old, known := s[o.Bug]; !known || o.State != Proposed || old.State == Proposed {
		s[o.Bug] = o
	}
}

// With adds what another copy of the file decided later. An entry with no time was just written by hand, so it stands.
func (s Set) With(other Set) Set {
	if s == nil {
		return other
	}
	for bug, o := range other {
		if old, known := s[bug]; !known || old.State == Proposed && o.State != Proposed || !old.At.IsZero() && o.At.After(old.At) {
			s.put(o)
		}
	}
	return s
}

// Sorted lists the entries by bug.
func (s Set) Sorted() []Origin {
	list := make([]Origin, 0, len(s))
	for _, o := range s {
		list = append(list, o)
	}
	slices.SortFunc(list, func(a, b Origin) int { return cmp.Compare(a.Bug, b.Bug) })
	return list
}

// ByPull gives the confirmed bugs of each pull request.
func (s Set) ByPull() map[int][]int {
	bugs := map[int][]int{}
	for _, o := range s.Sorted() {
		if o.State == Confirmed {
			bugs[o.PR] = append(bugs[o.PR], o.Bug)
		}
	}
	return bugs
}

// Parse reads the text of File; name is for messages.
func Parse(name, text string) (Set, error) {
	var file struct {
		Version int
		Origin  []Origin
	}
	bad := func(line int, format string, args ...any) *cli.Error {
		return cli.Errorf(cli.BadInput, "%s:%d: %s", name, line, fmt.Sprintf(format, args...)).
			Hint("an [[origin]] has bug, state and pr, and may have commit, fix, note, by and at")
	}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file)
	if file.Version > version {
		return nil, bad(1, "its version is %d", file.Version).Hint("a later nightshift wrote it, so upgrade")
	}
	if stray, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := stray.Errors[0].Position()
		return nil, bad(line, "there is no key called %s", strings.Join(stray.Errors[0].Key(), "."))
	}
	if err != nil {
		line := 1
		if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = wrong.Position()
		}
		return nil, bad(line, "%s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	if file.Version != version && len(file.Origin) > 0 {
		return nil, bad(1, "it names no version").Hint("put `version = 1` at the top")
	}
	set := Set{}
	for i, o := range file.Origin {
		switch o.State = State(strings.ToLower(string(o.State))); {
		case o.Bug <= 0:
			return nil, bad(lineOfEntry(text, i), "this origin names no bug")
		case !slices.Contains([]State{Proposed, Confirmed, Rejected}, o.State):
			return nil, bad(lineOfEntry(text, i), "%q is not a state", o.State).Hint("use proposed, confirmed or rejected")
		case o.State == Confirmed && o.PR <= 0:
			return nil, bad(lineOfEntry(text, i), "this confirmed origin names no pr")
		}
		set.put(o)
	}
	return set, nil
}

func lineOfEntry(text string, entry int) int {
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "[[") {
			if entry--; entry < 0 {
				return i + 1
			}
		}
	}
	return 1
}

// Append adds entries to a checkout's File, and leaves the earlier ones and their comments as they are.
func Append(checkout string, entries ...Origin) error {
	path := filepath.Join(checkout, File)
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cli.Errorf(cli.BadInput, "%w", err).Hint("check its permissions")
	}
	text, err := textfile.Decode(File, raw)
	if err != nil {
		return err
	}
	var old map[string]any
	if toml.Unmarshal([]byte(text), &old) == nil && len(old) == 0 {
		text = heading + text
	}
	more, err := toml.Marshal(struct {
		Origin []Origin `toml:"origin"`
	}{entries})
	if err != nil {
		return err
	}
	text = strings.TrimRight(text, "\n") + "\n\n" + string(more)
	if _, err := Parse(File, text); err != nil {
		return err
	}
	if bytes.Contains(raw, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), renameio.WriteFile(path, []byte(text), 0o666, renameio.WithTempDir(filepath.Dir(path)))); err != nil {
		return cli.Errorf(cli.Unknown, "cannot write %s: %w", File, err).Hint("check that there is room, and that you may write there")
	}
	return nil
}
