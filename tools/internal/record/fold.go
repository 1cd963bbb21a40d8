package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"nightshift/tools/internal/command"
)

// State says whether a Command has ended, and how.
type State string

// The states.
const (
	Running State = "running"
	Stopped State = "stopped" // it said why
	Killed  State = "killed"  // it is gone, with no stop event
)

// Outcome is how far a job got.
type Outcome string

// The outcomes.
const (
	Unfinished Outcome = "unfinished"
	Landed     Outcome = "landed"
	Blocked    Outcome = "blocked"
)

// Command is what the events of one run of a driver add up to.
type Command struct {
	ID       string    `json:"id"`
	Driver   string    `json:"driver"`
	Repo     string    `json:"repo"`
	Host     string    `json:"host"`
	PID      int       `json:"pid,omitempty"`
	State    State     `json:"state"`
	Start    time.Time `json:"start"`
	End      time.Time `json:"last_event"`
	Deadline time.Time `json:"deadline,omitzero"`
	Proof    bool      `json:"proof,omitempty"`
	Yielded  bool      `json:"yielded,omitempty"`
	Status   *int      `json:"status"`
	Reason   string    `json:"reason,omitempty"`
	Hint     string    `json:"hint,omitempty"`
	Spend    Spend     `json:"spend"`
	Jobs     []*Job    `json:"jobs,omitempty"`
	Needs    []Need    `json:"needs,omitempty"`
	Damaged  int       `json:"damaged_lines,omitempty"`

	scratch string
}

// Job is one run of a task.
type Job struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Title   string    `json:"title"`
	Dir     string    `json:"dir"`
	Outcome Outcome   `json:"outcome"`
	Reason  string    `json:"reason,omitempty"`
	URL     string    `json:"url,omitempty"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"last_event"`
	Stages  []Stage   `json:"stages,omitempty"`
	Spend   Spend     `json:"spend"`

	inSession bool
}

// Stage lasts until the next one starts, or the job ends.
type Stage struct {
	Name  string    `json:"name"`
	Start time.Time `json:"start"`
}

// Stage gives the job's latest stage, or the zero Stage.
func (j *Job) Stage() Stage {
	if len(j.Stages) == 0 {
		return Stage{}
	}
	return j.Stages[len(j.Stages)-1]
}

// Need is something that waits for a person.
type Need struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	URL    string `json:"url,omitempty"`
}

// Spend adds up sessions. A cost that was not reported is missing, never zero.
type Spend struct {
	USD      *float64 `json:"usd"` // nil if no session reported a cost
	Sessions int      `json:"sessions"`
	Unpriced int      `json:"sessions_without_cost"`
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Sessions, s.Unpriced = s.Sessions+other.Sessions, s.Unpriced+other.Unpriced
	if other.USD != nil {
		sum := *other.USD
		if s.USD != nil {
			sum += *s.USD
		}
		s.USD = &sum
	}
}

// Short gives the spend in a few words, or "" if there was no session.
func (s Spend) Short() string {
	switch {
	case s.Sessions == 0:
		return ""
	case s.USD == nil:
		return "cost not reported"
	case s.Unpriced > 0:
		return "at least " + Dollars(*s.USD)
	}
	return Dollars(*s.USD)
}

// Load folds the record in a Command's folder. A damaged line spoils only itself.
func Load(dir string) (*Command, error) {
	c, err := fold(dir)
	if err != nil || c.State == Stopped {
		return c, err
	}
	// A scratch folder's name may be used again, so it must also point back to this record.
	owner, _ := os.ReadFile(filepath.Join(c.scratch, RecordFile))
	if filepath.Base(filepath.Dir(string(owner))) == c.ID && command.Alive(c.scratch) {
		c.State = Running
		return c, nil
	}
	// It may have stopped in order since it was read.
	if c, err = fold(dir); err != nil {
		return nil, err
	}
	return c.ended(), nil
}

func fold(dir string) (*Command, error) {
	path := filepath.Join(dir, EventsFile)
	all, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &Command{ID: filepath.Base(dir), State: Killed}
	jobs := map[string]*Job{}
	for line := range bytes.Lines(all) {
		var e Event
		switch err := json.Unmarshal(line, &e); {
		case err == nil && e.Version == Version && !e.Time.IsZero():
			if isFileName(e.Job) && jobs[e.Job] == nil {
				jobs[e.Job] = &Job{Name: e.Name, Dir: filepath.Join(stateOf(path), e.Job), Outcome: Unfinished, Start: e.Time}
				c.Jobs = append(c.Jobs, jobs[e.Job])
			}
			c.apply(e, jobs[e.Job])
		case bytes.HasSuffix(line, []byte("\n")) && len(line) > 1: // else it is torn, or still being written
			c.Damaged++
		}
	}
	if c.Start.IsZero() {
		return nil, fmt.Errorf("%s holds no event that this release can read", path)
	}
	if c.State == Stopped {
		c.ended()
	}
	return c, nil
}

// ended counts the sessions that the Command's end cut off before they reported a cost.
func (c *Command) ended() *Command {
	for _, job := range c.Jobs {
		if job.inSession {
			job.inSession = false
			job.Spend.Add(Spend{Sessions: 1, Unpriced: 1})
			c.Spend.Add(Spend{Sessions: 1, Unpriced: 1})
		}
	}
	return c
}

func (c *Command) apply(e Event, job *Job) {
	if c.Start.IsZero() {
		c.Start = e.Time
	}
	if c.End = e.Time; job == nil {
		job = &Job{}
	}
	job.End = e.Time
	switch e.Kind {
	case KindOpen:
		c.Driver, c.Repo, c.Host, c.PID = e.Driver, e.Repo, e.Host, e.PID
		c.scratch, c.Deadline, c.Proof = e.Scratch, e.Deadline, e.Proof
	case KindJob:
		job.ID, job.Title = e.ID, e.Title
	case KindStage:
		job.Stages = append(job.Stages, Stage{e.Stage, e.Time})
		job.inSession = e.Stage == "generator" || e.Stage == "skeptic"
	case KindSession:
		var s Session
		spend := Spend{Sessions: 1, Unpriced: 1}
		if json.Unmarshal(e.Session, &s) == nil && s.CostUSD != nil {
			spend = Spend{Sessions: 1, USD: s.CostUSD}
		}
		job.inSession = false
		job.Spend.Add(spend)
		c.Spend.Add(spend)
	case KindPR:
		job.URL = e.URL
	case KindLanded:
		job.Outcome = Landed
	case KindBlocked:
		job.Outcome, job.Reason = Blocked, e.Text
	case KindNeeds:
		c.Needs = append(c.Needs, Need{e.Name, e.Text, e.URL})
	case KindStop:
		c.State, c.Status, c.Reason, c.Hint, c.Yielded = Stopped, e.Status, e.Text, e.Hint, e.Yielded
	}
}

// firstEvent reads only the start of a record. It gives the zero Event if that is damaged.
func firstEvent(dir string) (e Event) {
	file, err := os.Open(filepath.Join(dir, EventsFile))
	if err != nil {
		return e
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	_ = json.Unmarshal(line, &e)
	return e
}
