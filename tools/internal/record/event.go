// Package record keeps each Command's events, writes the journal from them, and folds them back
// into what happened.
package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"nightshift/tools/internal/plain"
)

// Version is the format of the events that this release writes.
const Version = 1

// Names in the state directory.
const (
	JournalFile    = "journal.md"
	DismissalsFile = "dismissals.json"
	CommandsDir    = "commands"
	EventsFile     = "events.jsonl"
	ownerFile      = ".record" // in a run directory: the id of the Command that made it
)

// Files in a Command's scratch folder.
const (
	RecordFile  = "record"  // the path of events.jsonl
	JobFile     = "job"     // the latest job's run directory
	ParentFile  = "parent"  // the scratch folder of the Command that started this one
	StoppedFile = "stopped" // there once the Command has said why it stops
)

// Kind says what an event is about.
type Kind string

// The kinds. A reader passes over one that it does not know.
const (
	KindOpen    Kind = "open"
	KindJob     Kind = "job"
	KindNote    Kind = "note"
	KindStage   Kind = "stage"
	KindSession Kind = "session"
	KindPR      Kind = "pr"
	KindLanded  Kind = "landed"
	KindBlocked Kind = "blocked"
	KindNeeds   Kind = "needs"
	KindMark    Kind = "mark"
	KindStop    Kind = "stop"
)

// Event is one line of events.jsonl. docs/records.md says which fields each kind has.
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`

	Driver   string    `json:"driver,omitempty"`
	Repo     string    `json:"repo,omitempty"`
	Host     string    `json:"host,omitempty"`
	PID      int       `json:"pid,omitempty"`
	Scratch  string    `json:"scratch,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"`
	Proof    bool      `json:"proof,omitempty"` // MAX is 0
	Parent   string    `json:"parent,omitempty"`
	Checkout string    `json:"checkout,omitempty"` // the folder that it was started in
	Plan     string    `json:"plan,omitempty"`
	Base     string    `json:"base,omitempty"`

	Job     string          `json:"job,omitempty"` // the name of its run directory
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Type    JobType         `json:"type,omitempty"`
	Title   string          `json:"title,omitempty"`
	Stage   string          `json:"stage,omitempty"`
	Files   string          `json:"files,omitempty"` // ROLE-N, if the stage runs a session
	Purpose string          `json:"purpose,omitempty"`
	Session json.RawMessage `json:"session,omitempty"`
	URL     string          `json:"url,omitempty"`
	Text    string          `json:"text,omitempty"`

	Mark     MarkKind       `json:"mark,omitempty"`
	Severity string         `json:"severity,omitempty"`
	Counts   map[string]int `json:"counts,omitempty"`

	Request string `json:"request,omitempty"` // stop or requeue, if a person asked for it
	Status  *int   `json:"status,omitempty"`
	Hint    string `json:"hint,omitempty"`
	Yielded bool   `json:"yielded,omitempty"` // it left because an earlier Command was running
}

// Session is the part of a session's summary that the journal and the folds use.
type Session struct {
	Role    string   `json:"role"`
	Harness string   `json:"harness"`
	Model   string   `json:"model"`
	Outcome string   `json:"outcome"`
	Seconds *float64 `json:"seconds"`
	CostUSD *float64 `json:"cost_usd"`

	Summary string `json:"-"` // all of it, as JSON: a trace.Trace
}

// journal gives the event's text in the journal. Only a stop with a remedy has two lines.
func (e Event) journal() string {
	stamp := e.Time.Local().Format(time.DateTime) + " "
	text := stamp + plain.Line(e.sentence()) + "\n"
	if e.Hint != "" {
		text = stamp + "hint: " + plain.Line(e.Hint) + "\n" + text
	}
	return text
}

func (e Event) sentence() string {
	switch e.Kind {
	case KindOpen:
		text := Join(" ", e.Driver, "started", prefixed("for ", e.Repo), prefixed("on ", e.Host))
		if !e.Deadline.IsZero() {
			text += ", with its deadline at " + e.Deadline.Local().Format("15:04")
		}
		return text
	case KindJob:
		return Join(": ", e.Name+" started", e.Title)
	case KindSession:
		return Join(": ", e.Name, sessionSentence(e.Session))
	case KindPR:
		return e.Name + ": pull request " + e.URL
	case KindLanded:
		return e.Name + " landed"
	case KindBlocked:
		return Join(": ", e.Name+" is blocked", e.Text)
	case KindNeeds:
		return Join(": ", e.Name+" needs you", Join(" ", e.Text, e.URL))
	case KindMark:
		return Join(": ", e.Name, e.markSentence())
	case KindStop:
		return "STOP: " + e.Text
	default:
		return Join(": ", e.Name, e.Stage, e.Text)
	}
}

func sessionSentence(summary json.RawMessage) string {
	s := readSession(summary)
	text := Join(" ", s.Role, "session:", cmp.Or(s.Outcome, "ended"))
	if s.Seconds != nil {
		text += " after " + Span(time.Duration(*s.Seconds*float64(time.Second)))
	}
	if s.CostUSD == nil {
		return text + "; the harness reports no cost, so it is bounded by time"
	}
	return text + ", " + Dollars(*s.CostUSD)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// Span writes a duration as 45s, 3m07s or 1h02m.
func Span(d time.Duration) string {
	switch s := int64(max(0, d).Round(time.Second).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
}

// Dollars writes an amount in cents, and never as zero unless it is.
func Dollars(usd float64) string {
	if 0 < usd && usd < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", usd)
}
