package trace

import (
	"maps"
	"strings"
)

// usage gives what each model used, and the cost of the session if the CLI gave one.
func (c *claude) usage() (used account, cost *float64) {
	used = account{}
	for _, r := range c.responses {
		used.call(r.model, r.used)
	}
	if c.last == nil {
		return used, nil
	}
	totals, cost := account{}, c.last.Cost
	add := func(sign int64, usage claudeUsage) {
		for name, more := range usage {
			name = c.answeredAs(name, used)
			totals[name] = totals[name].plus(sign, more)
		}
	}
	add(1, c.last.Total)
	if c.first.New != nil {
		// The totals of a resumed session include the earlier runs.
		for sign, usage := range map[int64]claudeUsage{-1: c.first.Total, 1: c.first.New} {
			add(sign, usage)
			for _, more := range usage {
				cost = both(cost, plus(new(0.0), float64(sign), more.CostUSD))
			}
		}
	}
	for model := range totals {
		if _, answered := used[model]; !answered {
			// This total may hold, under another name, the calls of a model that has none.
			maps.DeleteFunc(used, func(model string, _ reported) bool { _, ok := totals[model]; return !ok })
		}
	}
	for model, total := range totals {
		used.total(model, total)
	}
	return used, cost
}

// answeredAs turns the name on a total, which may be the one that was asked for, into the name on the answers.
func (c *claude) answeredAs(name string, answers account) string {
	plain, _, _ := strings.Cut(name, "[") // as in claude-opus-4-6[1m]
	if _, answered := answers[plain]; answered {
		return plain
	}
	if _, listed := c.last.Total[c.trace.Model]; name == c.asked && !listed {
		return c.trace.Model
	}
	return name
}
