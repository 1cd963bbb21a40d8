package record

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// prune deletes the run directories last used before cutoff, except the latest night's. Events are
// small and metrics need them, so they stay.
// It is housekeeping, so what cannot be deleted waits for the next start.
func prune(state string, cutoff time.Time) {
	var old []string
	entries, _ := os.ReadDir(state)
	for _, entry := range entries {
		dir := filepath.Join(state, entry.Name())
		if entry.IsDir() && isOldRun(dir, cutoff) {
			old = append(old, dir)
		}
	}
	if len(old) == 0 {
		return
	}
	spared := map[string]bool{}
	night, _, err := LastNight(state)
	for _, c := range night {
		for _, job := range c.Jobs {
			spared[job.Dir] = true
		}
	}
	for _, dir := range old {
		if err == nil && !spared[dir] {
			_ = os.RemoveAll(dir)
		}
	}
}

func isOldRun(dir string, cutoff time.Time) bool {
	name := filepath.Base(dir)
	day, err := time.ParseInLocation(time.DateOnly, name[:min(len(name), len(time.DateOnly))], time.Local)
	if err != nil || !day.Before(cutoff) {
		return false
	}
	owner, err := os.ReadFile(filepath.Join(dir, ownerFile))
	if id := strings.TrimSpace(string(owner)); isFileName(id) {
		if c, err := Find(filepath.Dir(dir), id); err == nil {
			return c.State != Running && c.End.Before(cutoff)
		}
	}
	return (err == nil || isNumbered(name[len(time.DateOnly):])) && day.AddDate(0, 0, 1).Before(cutoff)
}

// isNumbered recognises a run directory that does not name its Command: one for task 3, 2.1, 3a or A1,
// on any run of that day. A person's 2026-01-31-todo is not among them.
func isNumbered(suffix string) bool {
	id, ok := strings.CutPrefix(suffix, "-t")
	letters := 0
	for _, c := range id {
		if !strings.ContainsRune("0123456789._", c) {
			letters++
		}
	}
	return ok && letters <= 1 && strings.ContainsAny(id, "0123456789")
}
