package settings

import (
	"os"
	"time"
)

// What a scheduler puts in the environment of a run.
const (
	ScheduleVar     = "NIGHTSHIFT_SCHEDULE"      // 02:00, or "every 5m"
	ScheduleFileVar = "NIGHTSHIFT_SCHEDULE_FILE" // the installed file, whose age says since when
)

// LastAt gives the latest time, up to now, at which the local clock showed clock's hour and minute.
func LastAt(clock, now time.Time) time.Time {
	day := now.Day()
	if now.Hour()*60+now.Minute() < clock.Hour()*60+clock.Minute() {
		day--
	}
	at := time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), 0, 0, now.Location())
	// When the clocks go back an hour comes twice, and Date may pick the one that is still to come.
	if at.After(now) {
		return at.Add(-time.Hour)
	}
	return at
}

// started is the moment from which the deadline counts: when a scheduled run was due, or else now.
func started(now time.Time) time.Time {
	clock, err := time.Parse(ClockLayout, os.Getenv(ScheduleVar))
	if err != nil {
		return now
	}
	// A firing a moment early is for today, not a day late.
	due := LastAt(clock, now.Add(time.Minute))
	// No firing can be late for a time at which the schedule was not yet installed.
	if file, err := os.Stat(os.Getenv(ScheduleFileVar)); err == nil && file.ModTime().After(due) {
		return now
	}
	return due
}

// DeadlineAt gives the end of a night that starts at start, for a checked value of DEADLINE.
func DeadlineAt(deadline string, start time.Time) time.Time {
	clock, err := time.Parse(ClockLayout, deadline)
	if err != nil {
		length, _ := time.ParseDuration(deadline) // its type has checked it
		return start.Add(length)
	}
	for day := start.Day(); ; day++ {
		if end := time.Date(start.Year(), start.Month(), day, clock.Hour(), clock.Minute(), 0, 0, start.Location()); end.After(start) {
			return end
		}
	}
}
