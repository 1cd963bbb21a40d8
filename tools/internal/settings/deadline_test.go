package settings

import (
	"os"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestDeadline(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	at := func(text string) time.Time {
		moment, err := time.Parse("2006-01-02 15:04:05 -07", "2026-"+text)
		if err != nil {
			t.Fatal(err)
		}
		return moment.In(berlin)
	}
	for _, c := range []struct{ name, schedule, installed, now, deadline, want string }{
		{"by hand", "", "", "01-10 15:00:00 +01", "6h", "01-10 21:00:00 +01"},
		{"a clock time is the next one", "", "", "01-10 23:00:00 +01", "07:00", "01-11 07:00:00 +01"},
		{"an interval counts from now", "every 5m", "", "01-10 15:00:00 +01", "6h", "01-10 21:00:00 +01"},
		{"a moment early", "00:00", "", "01-09 23:59:59 +01", "6h", "01-10 06:00:00 +01"},
		{"late", "02:00", "01-09 15:00:00 +01", "01-10 05:00:00 +01", "6h", "01-10 08:00:00 +01"},
		{"late, past midnight", "23:30", "", "01-10 01:00:00 +01", "6h", "01-10 05:30:00 +01"},
		{"too late", "02:00", "01-09 15:00:00 +01", "01-10 09:00:00 +01", "07:00", "01-10 07:00:00 +01"},
		{"started just after installing", "02:00", "01-10 14:59:00 +01", "01-10 15:00:00 +01", "6h", "01-10 21:00:00 +01"},
		{"the hour that comes twice", "02:00", "", "10-25 02:00:05 +02", "6h", "10-25 07:00:00 +01"},
		{"the hour that is skipped", "02:00", "", "03-29 03:00:05 +02", "07:00", "03-29 07:00:00 +02"},
	} {
		file := filepath.Join(t.TempDir(), "unit")
		if c.installed != "" {
			if os.WriteFile(file, nil, 0o600) != nil || os.Chtimes(file, at(c.installed), at(c.installed)) != nil {
				t.Fatal("cannot write", file)
			}
		}
		t.Setenv(ScheduleVar, c.schedule)
		t.Setenv(ScheduleFileVar, file)
		if got := DeadlineAt(c.deadline, started(at(c.now))); !got.Equal(at(c.want)) {
			t.Errorf("%s: got %v, want %v", c.name, got, at(c.want))
		}
	}
}
