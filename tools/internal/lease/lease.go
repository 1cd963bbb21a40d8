package lease

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/clone"
	"nightshift/tools/internal/command"
)

// Lease is the reservations that one Command holds. Between calls it rests in the scratch folder.
type Lease struct {
	Ref       string            // the reservation of the work itself
	Record    Record            // what that one says, or will say at the next push
	Held      map[string]string // every ref that we hold, Ref and a turn to merge, and its commit on GitHub
	ChargedOn string            // the day against whose cap it counts, if any
	Charge    float64           // the cap of the session that is not yet settled

	clone *clone.Clone
}

// With runs change on the Command's lease, shutting out the renewer.
func With(change func(ctx context.Context, l *Lease) error) error {
	ctx, done := command.Lingering(20 * time.Second)
	defer done()
	c, err := clone.Open()
	if err != nil {
		return err
	}
	lock := flock.New(command.Path("lease.lock"))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	l := &Lease{Held: map[string]string{}, clone: c}
	if text := command.Read(command.LeaseFile); text != "" {
		if err := json.Unmarshal([]byte(text), l); err != nil {
			return err
		}
	}
	failure := change(ctx, l)
	if len(l.Held) == 0 {
		_ = os.Remove(command.Path(command.LeaseFile))
		return failure
	}
	text, err := json.Marshal(l)
	if err == nil {
		err = command.Write(command.LeaseFile, string(text))
	}
	return errors.Join(failure, err)
}

// claim takes ref if nobody holds it, and otherwise gives the holder. prepare may change the record first.
func (l *Lease) claim(ctx context.Context, ref string, prepare func(Record)) (*Holder, error) {
	for range 5 {
		record, commit, err := Fetch(ctx, l.clone, ref)
		if err != nil || record.Holder.holds() {
			return record.Holder, err
		}
		prepare(record)
		if won, err := l.swap(ctx, ref, commit); won || err != nil {
			return nil, err
		}
	}
	return nil, cli.Errorf(cli.Unknown, "GitHub keeps refusing %s", ref).Hint("check that this login may push")
}

// Take reserves the work called name. A night that was killed leaves its spend to this one.
func (l *Lease) Take(ctx context.Context, name string) error {
	holder, err := l.claim(ctx, Ref(name), func(record Record) {
		now := command.GitHubNow()
		record.Accounts = slices.DeleteFunc(record.Accounts, func(a Account) bool { return a.Spent == 0 || now.After(a.Until) })
		record.Accounts = append(record.Accounts, Account{Command: self().Command, Until: now.Add(time.Until(command.Deadline())).UTC()})
		l.Ref, l.Record = Ref(name), record
	})
	if err == nil && holder != nil {
		return cli.Errorf(cli.Stop, "%s is at work on %s: %s", rival(name), name, holder).
			Hint("if that machine is gone, its reservation ends by itself within %.0f minutes", term.Minutes())
	}
	return err
}

func rival(name string) string {
	if strings.HasPrefix(name, "plan/") {
		return "another night"
	}
	return "another command"
}

// TakeTurn waits until no other Command has the turn called name, such as the one to merge into a branch.
func (l *Lease) TakeTurn(ctx context.Context, name string) error {
	ref := Ref(name)
	if won, err := l.swap(ctx, ref, ""); won || err != nil {
		return err
	}
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 10*time.Second) {
		holder, err := l.claim(ctx, ref, func(Record) {})
		if err != nil || holder == nil {
			return err
		}
		// The deadline bounds the wait, and a holder that is gone expires.
		if err := errors.Join(command.Going(), command.Sleep(ctx, pause)); err != nil {
			return err
		}
	}
}

// LeaveTurn lets others merge.
func (l *Lease) LeaveTurn(ctx context.Context) error {
	return l.push(ctx, push{leave: l.turns("merge/")})
}

func (l *Lease) turns(prefix string) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(l.Held)), func(ref string) bool { return ref == l.Ref || !strings.HasPrefix(ref, Ref(prefix)) })
}

// Renew extends all that we hold.
func (l *Lease) Renew(ctx context.Context) error {
	return l.push(ctx, push{})
}

// Release gives everything back. The account stays open after an outage, since the night may be started again.
func (l *Lease) Release(ctx context.Context, closeAccount bool) error {
	if closeAccount {
		l.Record.Accounts = nil
		for _, work := range l.Record.Work {
			if work.Passed != "" { // it only waits, perhaps for days, and may need judging again
				work.Spent = 0
			}
		}
	}
	leave := l.turns("")
	if len(l.Record.Accounts)+len(l.Record.Work)+len(l.Record.Visits) == 0 {
		leave = append(leave, l.Ref)
	}
	err := l.push(ctx, push{leave: leave, release: true})
	clear(l.Held) // never renew again: what could not be given back expires
	return err
}
