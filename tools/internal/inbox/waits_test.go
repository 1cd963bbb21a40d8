package inbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightshift/tools/internal/command"
	"nightshift/tools/internal/record"
)

func TestAnOldAnswerDoesNotBlockATaskThatANightWentPast(t *testing.T) {
	w := newWorld(t)
	r := w.write(w.start("land", time.Hour).Task(2, "T").PR(2).Blocked("no").Stop(1, "task 2 is blocked"))
	w.facts.Blocked = []string{r.URL("pull", 2)}
	blocked := Fact{State: "open", Labels: []string{"land:blocked"}, Task: "2", Title: "T"}
	w.see("pull", 2, blocked)
	w.now = w.now.Add(time.Minute)
	w.live(w.start("land", 0).Task(3, "Next"))
	rows := []string{"working | Starting | app night task 3 | Next", "done | Blocked | app night task 2 | T | a later night went on"}
	w.expect(rows...)

	w.now = w.now.Add(time.Minute)
	w.see("pull", 2, blocked)
	w.expect(append([]string{"needs-you | Blocked | app task 2 | T"}, rows...)...)
}

func TestAChildsPullRequestIsNotLostInItsParentsFailure(t *testing.T) {
	w := newWorld(t)
	spec := w.start("ticket", time.Hour).Job(record.Spec, "1", "Whole").Stage("wait", 0)
	child := w.write(spec.Child().Issue(2, "Part").PR(3).Ready().Stop(0, "done"))
	w.write(spec.Stop(1, "#2 has not landed"))
	w.expect("needs-you | Failed | app #1 | Whole | issue 2 waits for review: " + child.URL("pull", 3))
	w.see("issues", 1, Fact{State: "closed"})
	w.expect("ready | Ready | app #2 | Part | unknown")
	w.see("pull", 3, Fact{State: "merged"})
	w.expect("done | Failed | app #1 | Whole | issue closed")
}

func TestACommandWhoseDriverSawItKilledHasDied(t *testing.T) {
	w := newWorld(t)
	w.write(w.start("land", time.Hour).Task(1, "T").Begin("generator", "gate").Stop(3, command.ErrOrphaned.Error()))
	w.expect("needs-you | Died | app night task 1 | T")
}

func TestAFoldedFailureIsInNeedsYouWithItsRemedy(t *testing.T) {
	w := newWorld(t)
	for n := 1; n <= 2; n++ {
		w.write(w.start("ticket", time.Duration(n)*time.Hour).Issue(n, "T").Event(record.Event{Kind: record.KindStop, Status: new(3), Text: "full", Hint: "make room"}))
	}
	row, err := w.Row("2", w.now)
	if w.must(err); row.Section != NeedsYou || row.Next != "make room" || len(w.Refresh(w.now).Rows(NeedsYou)) != 1 {
		t.Errorf("the row is %+v", row)
	}
}

func TestDamagedDismissalsAndFiringsAreNamed(t *testing.T) {
	w := newWorld(t)
	w.must(os.MkdirAll(filepath.Join(w.state, record.PassesDir), 0o700))
	for _, name := range []string{record.DismissalsFile, record.PassesDir + "/pickup.json"} {
		path := filepath.Join(w.state, name)
		w.must(os.WriteFile(path, []byte("{"), 0o600))
		if problems := w.Refresh(w.now).Problems; len(problems) != 1 || !strings.Contains(problems[0], path) {
			t.Errorf("with %s damaged, the problems are %q", name, problems)
		}
		w.must(os.Remove(path))
		if problems := w.Refresh(w.now).Problems; len(problems) != 0 {
			t.Errorf("with %s deleted, the problems are %q", name, problems)
		}
	}
}
