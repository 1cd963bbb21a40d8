package record

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// prune deletes the records and run directories last used before cutoff, except the latest night's.
// It is housekeeping, so what cannot be deleted waits for the next start.
func prune(state string, cutoff time.Time) {
	var old []string
	spared := map[string]bool{}
	ids, _ := commandIDs(state)
	for _, id := range ids {
		dir := filepath.Join(state, commandsDir, id)
		c, err := Load(dir)
		if err != nil {
			continue // not ours, or a later release's
		}
		if !c.Start.Before(cutoff) {
			break
		}
		for _, job := range c.Jobs {
			if isRunName(filepath.Base(job.Dir)) {
				old = append(old, job.Dir)
			}
		}
		if old = append(old, dir); c.State == Running || !c.End.Before(cutoff) {
			c.spare(state, spared)
		}
	}
	entries, _ := os.ReadDir(state)
	for _, entry := range entries {
		if day, ok := numberedRun(entry.Name()); ok && entry.IsDir() && day.AddDate(0, 0, 1).Before(cutoff) {
			old = append(old, filepath.Join(state, entry.Name()))
		}
	}
	if len(old) == 0 {
		return
	}
	night, _, err := LastNight(state)
	for _, c := range night {
		c.spare(state, spared)
	}
	for _, dir := range old {
		if err == nil && !spared[dir] {
			_ = os.RemoveAll(dir)
		}
	}
}

func (c *Command) spare(state string, spared map[string]bool) {
	spared[filepath.Join(state, commandsDir, c.ID)] = true
	for _, job := range c.Jobs {
		spared[job.Dir] = true
	}
}

func splitRunName(name string) (day time.Time, id string, ok bool) {
	date, id, found := strings.Cut(name, "-t")
	day, err := time.ParseInLocation(time.DateOnly, date, time.Local)
	return day, id, found && err == nil
}

func isRunName(name string) bool {
	_, _, ok := splitRunName(name)
	return ok
}

// numberedRun recognises a run directory without its record: one for task 3, 2.1, 3a or A1, on any
// run of that day. A person's 2026-01-31-todo is not among them.
func numberedRun(name string) (day time.Time, ok bool) {
	day, id, ok := splitRunName(name)
	letters := 0
	for _, c := range id {
		if !strings.ContainsRune("0123456789._", c) {
			letters++
		}
	}
	return day, ok && letters <= 1 && strings.ContainsAny(id, "0123456789")
}
