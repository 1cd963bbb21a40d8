package sample

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"nightshift/tools/internal/command"
	"nightshift/tools/internal/record"
	"nightshift/tools/internal/trace"
)

// Writer makes records as the drivers would, at any time in the past. It keeps its first error.
type Writer struct {
	Root    string // gets a state directory for each repository
	Scratch string // gets the folders of live Commands
	Owner   string // HOST/OWNER of the repositories
	Err     error

	made  int
	locks []*flock.Flock
}

// Close ends the live Commands, as SIGKILL would.
func (w *Writer) Close() {
	for _, lock := range w.locks {
		lock.Close()
	}
}

func (w *Writer) check(err error) {
	if w.Err == nil {
		w.Err = err
	}
}

// Command is a record in the making. Its clock, At, moves on with each stage.
type Command struct {
	ID, Repo, State string
	At              time.Time
	JobDir          string

	w        *Writer
	job      record.Event
	sessions map[string]int
}

// Open starts a Command on a repository called NAME.
func (w *Writer) Open(name, driver string, at time.Time, parent string) *Command {
	w.made++
	c := &Command{w: w, At: at, Repo: w.Owner + "/" + name, State: filepath.Join(w.Root, name)}
	c.ID = fmt.Sprintf("%s-%06d", at.UTC().Format("20060102T150405"), w.made)
	w.check(os.MkdirAll(c.dir(), 0o755))
	return c.Add(record.Event{Kind: record.KindOpen, Driver: driver, Repo: c.Repo, Host: "sample", Parent: parent, Scratch: filepath.Join(w.Scratch, c.ID)})
}

func (c *Command) dir() string { return filepath.Join(c.State, record.CommandsDir, c.ID) }

// URL is that of something in the repository, such as "pull/3".
func (c *Command) URL(part string) string { return "https://" + c.Repo + "/" + part }

// Add records an event, of the current job unless it is a stop.
func (c *Command) Add(e record.Event) *Command {
	if e.Version, e.Time = record.Version, c.At.Truncate(time.Millisecond); e.Kind != record.KindStop {
		e.Job, e.Name = c.job.Job, c.job.Name
	}
	line, err := json.Marshal(e)
	c.w.check(errors.Join(err, appendTo(filepath.Join(c.dir(), record.EventsFile), string(line)+"\n")))
	return c
}

// Job starts a task, an issue or a Pass.
func (c *Command) Job(kind record.JobType, number int, title string) *Command {
	id := strconv.Itoa(number)
	c.job, c.sessions = record.Event{Kind: record.KindJob, Type: kind, ID: id, Name: "issue " + id, Title: title, URL: c.URL("issues/" + id)}, map[string]int{}
	switch kind {
	case record.Task:
		c.job.Name, c.job.URL = "task "+id, ""
	case record.Architect, record.Secure, record.Process:
		c.job.ID, c.job.Name, c.job.URL = string(kind), string(kind), ""
	}
	c.job.Job = record.RunName(c.At, kind, id) + "_" + c.ID[len(c.ID)-6:]
	c.JobDir = filepath.Join(c.State, c.job.Job)
	return c.Add(c.job)
}

// Stage starts one, and moves the clock on.
func (c *Command) Stage(name string, takes time.Duration) *Command {
	c.Add(record.Event{Kind: record.KindStage, Stage: name})
	c.At = c.At.Add(takes)
	return c
}

// Begin starts a session's stage.
func (c *Command) Begin(role, purpose string) *Command {
	c.sessions[role]++
	return c.Add(record.Event{Kind: record.KindStage, Stage: role, Purpose: purpose, Files: role + "-" + strconv.Itoa(c.sessions[role]-1)})
}

// Session records a whole session.
func (c *Command) Session(role, purpose string, takes time.Duration, usd float64) *Command {
	const model = "sample-model"
	c.Begin(role, purpose)
	c.At = c.At.Add(takes)
	input, output := int64(usd*900_000), int64(usd*14_000)
	summary, err := json.Marshal(map[string]any{
		"version": trace.Version, "role": role, "harness": trace.Claude, "model": model, "outcome": trace.Finished, "seconds": takes.Seconds(), "cost_usd": usd,
		"tokens":      map[string]int64{"all_input": input, "cache_read": input * 8 / 10, "cache_write": input / 10, "output": output},
		"models":      map[string]any{model: map[string]any{"input": input, "cache_read": input * 8 / 10, "cache_write": input / 10, "output": output, "cost_usd": usd}},
		"tool_errors": output % 3, "denials": 0, "killed_work": 0, "repeated_calls": output % 2, "shell_commands": 12, "flags": []string{},
	})
	c.w.check(err)
	return c.Add(record.Event{Kind: record.KindSession, Session: summary})
}

// Pull records the job's pull request.
func (c *Command) Pull(number int) *Command {
	return c.Add(record.Event{Kind: record.KindPR, URL: c.URL("pull/" + strconv.Itoa(number))})
}

// Mark records one.
func (c *Command) Mark(kind record.MarkKind, url, text string) *Command {
	return c.Add(record.Event{Kind: record.KindMark, Mark: kind, URL: url, Text: text})
}

// Stop ends the Command.
func (c *Command) Stop(status int, reason, hint string) *Command {
	return c.Add(record.Event{Kind: record.KindStop, Status: &status, Text: reason, Hint: hint})
}

// File adds to a file of the job, at the Command's time.
func (c *Command) File(name, text string) *Command {
	path := filepath.Join(c.JobDir, name)
	c.w.check(errors.Join(os.MkdirAll(c.JobDir, 0o755), appendTo(path, text), os.Chtimes(path, c.At, c.At)))
	return c
}

// Live holds the Command's lock, as supervise would, until the Writer is closed.
func (c *Command) Live() *Command {
	scratch := filepath.Join(c.w.Scratch, c.ID)
	lock := flock.New(filepath.Join(scratch, command.AliveLock))
	c.w.locks = append(c.w.locks, lock)
	c.w.check(errors.Join(os.MkdirAll(scratch, 0o700), lock.Lock(), appendTo(filepath.Join(scratch, record.RecordFile), filepath.Join(c.dir(), record.EventsFile))))
	return c
}

func (w *Writer) json(path string, value any) {
	text, err := json.Marshal(value)
	w.check(errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), appendTo(path, string(text))))
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
