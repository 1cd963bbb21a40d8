package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// claudeLine is a line of `claude -p --output-format stream-json --verbose`.
type claudeLine struct {
	Type, Subtype string
	Subagent      string `json:"parent_tool_use_id"`
	Error         string // the kind of a failed request
	Message       struct {
		ID, Model string
		Content   []claudeBlock
		Usage     struct {
			Input      int64 `json:"input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
		}
	}

	Model       string
	Version     string `json:"claude_code_version"`
	Mode        string `json:"permissionMode"`
	HookEvent   string `json:"hook_event"`
	Stdout      string
	Attempt     int
	RetryStatus int `json:"error_status"`
	RateLimit   struct {
		claudeWindow
		Status, RateLimitType string
		UnifiedWindows        map[string]claudeWindow
	} `json:"rate_limit_info"`

	IsError bool   `json:"is_error"`
	Reason  string `json:"terminal_reason"`
	Status  int    `json:"api_error_status"`
	Result  string
	Errors  []string
	Cost    *float64    `json:"total_cost_usd"`
	Total   claudeUsage `json:"modelUsage"`
	New     claudeUsage `json:"model_usage_since_last_result"`
	Denials []struct {
		Call string `json:"tool_use_id"`
	} `json:"permission_denials"`
}

type claudeBlock struct {
	Type, ID, Name, Text string
	Call                 string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

type claudeWindow struct {
	Utilization float64
	ResetsAt    int64
}

type (
	claudeUsage map[string]claudeCounts // by model

	claudeCounts struct {
		Input      int64   `json:"inputTokens"`
		CacheWrite int64   `json:"cacheCreationInputTokens"`
		CacheRead  int64   `json:"cacheReadInputTokens"`
		Output     int64   `json:"outputTokens"`
		Cost       float64 `json:"costUSD"`
	}
)

func (c *claudeCounts) add(sign int64, usage claudeUsage) {
	for _, more := range usage {
		c.Input += sign * more.Input
		c.CacheWrite += sign * more.CacheWrite
		c.CacheRead += sign * more.CacheRead
		c.Output += sign * more.Output
		c.Cost += float64(sign) * more.Cost
	}
}

func (c *claudeCounts) tokens() Tokens {
	return Tokens{&c.Input, &c.CacheWrite, &c.CacheRead, &c.Output, new(c.Input + c.CacheWrite + c.CacheRead)}
}

// An expired token is refreshed on the first retry; after this many, more will not help.
const loginAttempts = 3

type claude struct {
	trace       Trace
	unproved    []string
	wantAuto    bool
	opened      bool
	rejected    bool   // by a usage limit
	failure     string // the kind of the last failed request
	first, last *claudeLine
	responses   claudeUsage // by message id: each content block repeats its response's usage
	// Tool calls, by id.
	commands, failed, denied map[string]bool
}

func newClaude(expect Expect) *claude {
	return &claude{
		unproved: slices.Clone(expect.Proofs), wantAuto: expect.Auto, responses: claudeUsage{},
		commands: map[string]bool{}, failed: map[string]bool{}, denied: map[string]bool{},
	}
}

// decode keeps the other fields of a line in which one has a type that we do not expect.
func decode(text []byte, into any) bool {
	err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

func (c *claude) line(text []byte) error {
	var l claudeLine
	if !decode(text, &l) {
		return nil
	}
	switch l.Type {
	case "system":
		return c.system(&l)
	case "assistant":
		c.assistant(&l)
	case "user":
		for _, block := range l.Message.Content {
			delete(c.commands, block.Call)
			if block.IsError {
				c.failed[block.Call] = true
			}
		}
	case "rate_limit_event":
		c.rateLimit(&l)
	case "result":
		c.first, c.last = cmp.Or(c.first, &l), &l
		for _, denial := range l.Denials {
			c.denied[denial.Call] = true
		}
	}
	return nil
}

func (c *claude) system(l *claudeLine) error {
	switch l.Subtype {
	case "hook_response":
		if !c.opened && l.HookEvent == "SessionStart" {
			said := strings.Split(l.Stdout, "\n")
			c.unproved = slices.DeleteFunc(c.unproved, func(proof string) bool { return slices.Contains(said, proof) })
		}
	case "init":
		c.opened, c.trace.Model, c.trace.HarnessVersion = true, l.Model, l.Version
		if len(c.unproved) > 0 {
			return ErrUnguarded
		}
		if c.wantAuto && l.Mode == "default" { // what it falls back to, and there it can write nothing
			return ErrNoAuto
		}
	case "api_retry":
		c.trace.Retrying = cmp.Or(byStatus(l.RetryStatus), Overloaded)
		if c.trace.Retrying == Login && l.Attempt >= loginAttempts {
			return ErrLogin
		}
	}
	return nil
}

func (c *claude) assistant(l *claudeLine) {
	if l.Subagent == "" {
		c.failure = l.Error
	}
	if l.Message.Model == "<synthetic>" {
		return
	}
	c.trace.Retrying = ""
	used := l.Message.Usage
	c.responses[l.Message.ID] = claudeCounts{Input: used.Input, CacheWrite: used.CacheWrite, CacheRead: used.CacheRead}
	for _, block := range l.Message.Content {
		if block.Type == "tool_use" && block.Name == "Bash" {
			c.commands[block.ID] = true
		}
		if block.Type == "text" && l.Subagent == "" {
			c.trace.Report = block.Text
		}
	}
}

func (c *claude) rateLimit(l *claudeLine) {
	info := l.RateLimit
	c.rejected, c.trace.ResetsAt = info.Status == "rejected", info.ResetsAt
	week := info.UnifiedWindows["seven_day"]
	if week.ResetsAt == 0 && info.RateLimitType == "seven_day" {
		week = info.claudeWindow
	}
	if week.Utilization > 0 {
		c.trace.Weekly = Window{Percent: round(100 * week.Utilization), ResetsAt: week.ResetsAt}
	}
}

func (c *claude) begun() bool { return c.opened }

func (c *claude) running() bool { return len(c.commands) > 0 }

func (c *claude) finish(exit int) Trace {
	t := c.trace
	t.Outcome, t.Detail = c.outcome(exit)
	if c.opened && len(c.unproved) > 0 {
		t.Outcome, t.Detail = Unguarded, "no hook printed `"+c.unproved[0]+"`"
	}
	if t.Outcome == Finished {
		t.Report = c.last.Result
	}
	if t.Outcome != Limit {
		t.ResetsAt = 0
	}
	for call := range c.denied {
		delete(c.failed, call)
	}
	t.ToolErrors = new(len(c.failed))

	var sum claudeCounts
	if c.last == nil || c.last.Cost == nil {
		if t.Outcome == Missing {
			t.CostUSD = new(0.0)
		} else if len(c.responses) > 0 {
			// A response's own line has its true input, but only the opening figure of its output.
			sum.add(1, c.responses)
			t.Tokens = sum.tokens()
			t.Tokens.Output = nil
		}
		return t
	}
	sum.add(1, c.last.Total)
	sum.Cost = *c.last.Cost
	if c.first.New != nil {
		// The totals of a resumed session include the earlier runs.
		sum.add(-1, c.first.Total)
		sum.add(1, c.first.New)
	}
	t.Tokens = sum.tokens()
	t.CostUSD, t.Denials = new(max(0, round(sum.Cost))), new(len(c.denied))
	return t
}

func (c *claude) outcome(exit int) (Outcome, string) {
	end := c.last
	if end == nil {
		return brokenOff(c.opened, exit), exitDetail(exit)
	}
	said := strings.Join(end.Errors, "; ")
	switch {
	case end.Reason == "completed" && !end.IsError && exit == 0:
		return Finished, ""
	case end.Reason == "api_error":
		return c.outage(end.Status), end.Result
	case end.Subtype == "error_max_budget_usd":
		return Budget, said
	case end.Subtype == "error_max_turns":
		return Turns, said
	case strings.HasPrefix(end.Reason, "aborted_"):
		return Interrupted, ""
	case slices.ContainsFunc(end.Errors, func(e string) bool { return strings.HasSuffix(e, "[auto_mode_unchecked]") }):
		return Missing, "the server did not check its commands, which PERMISSION_MODE=auto needs and acceptEdits does not"
	case end.Reason == "completed":
		return Failed, cmp.Or(said, exitDetail(exit))
	}
	return Failed, cmp.Or(said, end.Reason, exitDetail(exit))
}

func (c *claude) outage(status int) Outcome {
	switch {
	case c.failure == "rate_limit" && c.rejected:
		return Limit
	case c.failure == "authentication_failed":
		return Login
	case c.failure == "billing_error":
		return Billing
	case c.failure == "server_error", c.failure == "rate_limit":
		return Overloaded
	}
	return cmp.Or(byStatus(status), refused(len(c.responses) > 0))
}
