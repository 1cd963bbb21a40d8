package schedule

import (
	"fmt"
	"strings"
	"time"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/settings"
)

// When is a daily local time or an interval. Its text, 02:00 or "every 5m", is what a run finds in NIGHTSHIFT_SCHEDULE.
type When struct {
	Hour, Minute int
	Every        time.Duration // zero for a daily time
}

// ParseWhen reads what String wrote.
func ParseWhen(text string) (When, error) {
	interval, repeats := strings.CutPrefix(text, "every ")
	if !repeats {
		clock, err := time.Parse(settings.ClockLayout, text)
		if err != nil {
			return When{}, cli.Errorf(cli.BadInput, "%q is not a clock time", text).Hint("write a 24-hour time, such as --at 02:00")
		}
		return When{Hour: clock.Hour(), Minute: clock.Minute()}, nil
	}
	// cron starts its count again each hour and each day, so no other interval would be even.
	d, err := time.ParseDuration(interval)
	if err != nil || d <= 0 || (d%time.Minute != 0 || time.Hour%d != 0) && (d%time.Hour != 0 || d > 12*time.Hour || 24*time.Hour%d != 0) {
		return When{}, cli.Errorf(cli.BadInput, "cannot run every %s", interval).
			Hint("give minutes that divide an hour or hours that divide a day, such as 5m, 30m or 6h; for once a day use --at")
	}
	return When{Every: d}, nil
}

func (w When) String() string {
	switch {
	case w.Every >= time.Hour:
		return fmt.Sprintf("every %dh", w.Every/time.Hour)
	case w.Every > 0:
		return fmt.Sprintf("every %dm", w.Every/time.Minute)
	}
	return fmt.Sprintf("%02d:%02d", w.Hour, w.Minute)
}

// MarshalText is String.
func (w When) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText is ParseWhen.
func (w *When) UnmarshalText(text []byte) (err error) {
	*w, err = ParseWhen(string(text))
	return err
}

func (w When) inWords() string {
	if w.Every > 0 {
		return w.String()
	}
	return "daily at " + w.String()
}

// Cron gives the five fields of a crontab line.
func (w When) Cron() string {
	switch {
	case w.Every >= time.Hour:
		return fmt.Sprintf("0 */%d * * *", w.Every/time.Hour)
	case w.Every > 0:
		return fmt.Sprintf("*/%d * * * *", w.Every/time.Minute)
	}
	return fmt.Sprintf("%d %d * * *", w.Minute, w.Hour)
}

// Calendar gives a calendar event of systemd.time(7).
func (w When) Calendar() string {
	switch {
	case w.Every >= time.Hour:
		return fmt.Sprintf("*-*-* 00/%d:00:00", w.Every/time.Hour)
	case w.Every > 0:
		return fmt.Sprintf("*-*-* *:00/%d:00", w.Every/time.Minute)
	}
	return "*-*-* " + w.String() + ":00"
}

// last gives a time at or after which a run must have started, by now.
func (w When) last(now time.Time) time.Time {
	if w.Every > 0 {
		return now.Add(-w.Every)
	}
	return settings.LastAt(time.Date(0, 1, 1, w.Hour, w.Minute, 0, 0, time.UTC), now)
}
