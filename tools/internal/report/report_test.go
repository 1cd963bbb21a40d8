package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightshift/tools/internal/record/recordtest"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "report", recordtest.Commands) }

func TestMissedNight(t *testing.T) {
	state := t.TempDir()
	night := time.Date(2026, 1, 2, 2, 0, 0, 0, time.UTC)
	check := func(due time.Time, want bool) {
		t.Helper()
		now := night.Add(30 * time.Hour)
		m, err := LastNight(state, due, now)
		if err != nil {
			t.Fatal(err)
		}
		if text := m.Text(now); strings.HasPrefix(text, "No night ran when one was due") != want {
			t.Errorf("due at %v:\n%s", due, text)
		}
	}
	check(time.Time{}, false)
	check(night, true)

	dir := filepath.Join(state, "commands", "1")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	events := `{"version":1,"time":"2026-01-02T02:00:03Z","kind":"open","driver":"land"}` + "\n"
	if err := os.WriteFile(filepath.Join(dir, "events.jsonl"), []byte(events), 0o600); err != nil {
		t.Fatal(err)
	}
	check(night, false)
	check(night.Add(24*time.Hour), true)
}
