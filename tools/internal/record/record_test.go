package record

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// version1 is a record as this format's first release wrote it. Every later one must read it.
const version1 = `{"version":1,"time":"2026-01-02T02:00:00Z","kind":"open","driver":"land","repo":"github.com/o/r","host":"mac","pid":7,"scratch":"/absent"}
{"version":1,"time":"2026-01-02T02:00:01Z","kind":"job","job":"2026-01-02-t3","id":"3","name":"task 3","title":"Add it"}
{"version":1,"time":"2026-01-02T02:00:02Z","kind":"stage","job":"2026-01-02-t3","name":"task 3","stage":"generator"}
{"version":1,"time":"2026-01-02T02:10:00Z","kind":"session","job":"2026-01-02-t3","name":"task 3","session":{"version":1,"cost_usd":1.5}}
{"version":1,"time":"2026-01-02T02:10:00Z","kind":"stage","job":"2026-01-02-t3","name":"task 3","stage":"verifier"}
{"version":1,"time":"2026-01-02T02:11:00Z","kind":"pr","job":"2026-01-02-t3","name":"task 3","url":"https://github.com/o/r/pull/1"}
{"version":1,"time":"2026-01-02T02:20:00Z","kind":"landed","job":"2026-01-02-t3","name":"task 3"}
{"version":1,"time":"2026-01-02T02:20:01Z","kind":"stop","text":"done: 1 task(s) landed tonight","status":0}
`

func writeRecord(t *testing.T, events string) string {
	dir := filepath.Join(t.TempDir(), CommandsDir, "c")
	if err := appendTo(filepath.Join(dir, EventsFile), events); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestVersion1Opens(t *testing.T) {
	c, err := Load(writeRecord(t, version1))
	if err != nil {
		t.Fatal(err)
	}
	job := c.Jobs[0]
	got := fmt.Sprintln(c.State, *c.Status, c.End.Sub(c.Start), c.Spend.Short(), job.Title, job.Outcome, job.URL, len(job.Stages))
	if want := "stopped 0 20m1s $1.50 Add it landed https://github.com/o/r/pull/1 2\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestARecordTornAnywhereStillFolds(t *testing.T) {
	stop := version1[strings.LastIndex(version1, `{"version"`):]
	for cut := strings.Index(version1, "\n"); cut < len(version1)-1; cut += 7 {
		dir := writeRecord(t, version1[:cut])
		if c, err := Load(dir); err != nil || c.State != Killed || c.Damaged != 0 {
			t.Fatalf("cut at %d: %+v, %v", cut, c, err)
		}
		if err := appendTo(filepath.Join(dir, EventsFile), stop); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(dir); err != nil || c.State != Stopped {
			t.Fatalf("cut at %d, then stopped: %+v, %v", cut, c, err)
		}
	}
}

func TestParallelWritersDoNotMix(t *testing.T) {
	dir := writeRecord(t, version1)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 50 {
				if err := appendTo(filepath.Join(dir, EventsFile), strings.Split(version1, "\n")[3]+"\n"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if c, err := Load(dir); err != nil || c.Damaged != 0 || c.Spend.Sessions != 401 {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestProgress(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("NIGHTSHIFT_RUN", scratch)
	now := time.Date(2026, 1, 2, 2, 12, 5, 0, time.UTC)
	if got := Progress(now); got != "" {
		t.Errorf("before open: %q", got)
	}
	for events, want := range map[int]string{
		1: "land | 12m05s elapsed",
		3: "task 3: generator 12m03s | 12m05s elapsed",
		5: "task 3: verifier 2m05s | 12m05s elapsed | $1.50",
		7: "land | 12m05s elapsed | $1.50",
		8: "",
	} {
		dir := writeRecord(t, strings.Join(strings.SplitAfter(version1, "\n")[:events], ""))
		if err := os.WriteFile(filepath.Join(scratch, RecordFile), []byte(filepath.Join(dir, EventsFile)), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Progress(now); got != want {
			t.Errorf("after %d events: %q, want %q", events, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(version1)
	f.Fuzz(func(t *testing.T, events string) {
		dir := writeRecord(t, events)
		c, err := Load(dir)
		if err != nil {
			return
		}
		for _, job := range c.Jobs {
			if filepath.Dir(job.Dir) != filepath.Dir(filepath.Dir(dir)) {
				t.Fatalf("the run directory %s is outside the state directory", job.Dir)
			}
		}
	})
}
