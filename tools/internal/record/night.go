package record

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"nightshift/tools/internal/cli"
)

// NightDriver is the driver whose Commands are nights.
const NightDriver = "land"

const (
	shortestNight = 6 * time.Hour  // a start this soon after another is a restart, whatever the deadline
	longestNight  = 48 * time.Hour // how far back a restart looks for the night's first start
)

// Find loads the Command with an id.
func Find(state, id string) (*Command, error) {
	c, err := Load(filepath.Join(state, CommandsDir, id))
	if !isFileName(id) || errors.Is(err, fs.ErrNotExist) {
		return nil, cli.Errorf(cli.BadInput, "there is no command %q", id).Hint("each folder in %s is one", filepath.Join(state, CommandsDir))
	}
	return c, err
}

// Family gives a Command, then the Commands that it started and theirs.
func Family(state string, c *Command) []*Command {
	family := []*Command{c}
	ids, _ := commandIDs(state)
	for _, id := range ids {
		dir := filepath.Join(state, CommandsDir, id)
		if id <= c.ID {
			continue
		}
		if parent := Opening(dir).Parent; slices.ContainsFunc(family, func(c *Command) bool { return c.ID == parent }) {
			if child, err := Load(dir); err == nil {
				family = append(family, child)
			}
		}
	}
	return family
}

// commandIDs lists the records, oldest first.
func commandIDs(state string) ([]string, error) {
	dir, err := os.Open(filepath.Join(state, CommandsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	ids, err := dir.Readdirnames(0)
	slices.Sort(ids)
	return ids, err
}

// newest loads a driver's Commands from the end of ids, until one started before *since,
// which the caller may move. Of other drivers' records it reads one line.
// A record whose first line is lost may be any driver's, and is taken in.
func newest(state string, ids []string, driver string, since *time.Time) iter.Seq2[*Command, error] {
	return func(yield func(*Command, error) bool) {
		for _, id := range slices.Backward(ids) {
			dir := filepath.Join(state, CommandsDir, id)
			first := Opening(dir)
			if !first.Time.IsZero() && first.Time.Before(*since) {
				return
			}
			if first.Driver != "" && first.Driver != driver {
				continue
			}
			if !yield(Load(dir)) {
				return
			}
		}
	}
}

// LastNight gives the Commands of the latest night, oldest first: one, or more if it was restarted.
// Proofs and Commands that yielded to another are no nights. unreadable names the records newer
// than that night that could not be read.
func LastNight(state string) (night []*Command, unreadable []error, err error) {
	ids, err := commandIDs(state)
	var since time.Time
	for c, err := range newest(state, ids, NightDriver, &since) {
		switch {
		case err != nil:
			if night == nil && !isStray(err) {
				unreadable = append(unreadable, err)
			}
		case len(c.Jobs) == 0 && (c.Proof || c.Yielded):
		case night == nil:
			night, since = []*Command{c}, c.Start.Add(-longestNight)
		case c.reaches(night[0].Start):
			night = append(night, c)
		default:
			since = night[0].Start // nothing older is read
		}
	}
	slices.Reverse(night)
	return night, unreadable, err
}

// reaches reports whether a start at some time is part of the same night as c.
func (c *Command) reaches(start time.Time) bool {
	return c.State == Running || start.Before(c.Deadline) || start.Before(c.End) || start.Before(c.Start.Add(shortestNight))
}

// isStray is true of what is no record at all, such as .DS_Store.
func isStray(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
