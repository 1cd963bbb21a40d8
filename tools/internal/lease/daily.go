package lease

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
)

// Day is what all Passes of the repository, on all machines, have spent on one day of GitHub's, in UTC.
type Day struct {
	Date  string  `json:"date"`
	Spent float64 `json:"spent"`
	By    string  `json:"by"` // makes two equal changes two different commits
}

func today() string { return command.GitHubNow().UTC().Format(time.DateOnly) }

// underPass reports whether the Command is a Pass, or was started by one.
func underPass() bool {
	return slices.ContainsFunc(command.Family(), func(dir string) bool { return command.ReadIn(dir, command.PassFile) != "" })
}

func (l *Lease) readDay(ctx context.Context) (Day, string, error) {
	record, commit, err := Fetch(ctx, l.clone, Ref("spend"))
	if record.Day == nil || record.Day.Date < today() {
		return Day{Date: today()}, commit, err
	}
	return *record.Day, commit, err
}

func (d Day) room(amount float64) error {
	if rounded(d.Spent+amount) <= dollars("DAILY_BUDGET") {
		return nil
	}
	return cli.Errorf(cli.Stop, "today's budget for Passes is spent: $%.2f of $%.2f, and a session may cost $%.2f", d.Spent, dollars("DAILY_BUDGET"), amount).
		Hint("it starts again at midnight UTC; DAILY_BUDGET sets the limit")
}

// DayHasRoom says why a Pass could not start a generator today, or nothing.
func (l *Lease) DayHasRoom(ctx context.Context) error {
	day, _, err := l.readDay(ctx)
	if err != nil {
		return err
	}
	return day.room(dollars("GEN_BUDGET"))
}

func (l *Lease) chargeDay(ctx context.Context, amount float64) error {
	if !underPass() {
		return nil
	}
	return l.changeDay(ctx, func(day *Day) error {
		l.ChargedOn = day.Date
		err := day.room(amount)
		day.Spent += amount
		return err
	})
}

// settleDay may fail without harm: the day then stays dearer than it was.
func (l *Lease) settleDay(ctx context.Context, amount float64) {
	if l.ChargedOn != "" && amount != 0 {
		_ = l.changeDay(ctx, func(day *Day) error {
			if day.Date == l.ChargedOn {
				day.Spent += amount
			}
			return nil
		})
	}
	l.ChargedOn = ""
}

// changeDay is a compare-and-swap, repeated until no other Pass comes between.
func (l *Lease) changeDay(ctx context.Context, change func(*Day) error) error {
	sender, err := l.sender()
	if err != nil {
		return err
	}
	ref := Ref("spend")
	for try := range 50 {
		day, old, err := l.readDay(ctx)
		if err == nil {
			err = change(&day)
		}
		if err != nil {
			return err
		}
		day.Spent, day.By = rounded(max(0, day.Spent)), self().Command
		text, _ := json.Marshal(Record{Version: version, Day: &day})
		commit, err := sender.Feed(ctx, string(text), "commit-tree", "--no-gpg-sign", emptyTree)
		if err != nil {
			return err
		}
		refused, _, err := send(ctx, sender, []string{"--force-with-lease=" + ref + ":" + old, commit + ":" + ref})
		if err != nil || len(refused) == 0 {
			return err
		}
		if err := command.Sleep(ctx, rand.N(time.Duration(try+1)*50*time.Millisecond)); err != nil {
			return err
		}
	}
	return cli.Errorf(cli.Unknown, "GitHub keeps refusing %s", ref).Hint("check that this login may push")
}
