package trace

import "cmp"

// UnknownModel stands for a model that answered and was not named.
const UnknownModel = "unknown"

// Usage is what one model used. Input includes both cache counts, whatever the harness.
type Usage struct {
	Input      *int64   `json:"input"`
	CacheWrite *int64   `json:"cache_write"`
	CacheRead  *int64   `json:"cache_read"`
	Output     *int64   `json:"output"`
	CostUSD    *float64 `json:"cost_usd"`
}

// Add adds what more knows to u. A figure that neither knows stays missing.
func (u *Usage) Add(more Usage) {
	*u = Usage(reported(*u).plus(1, reported(more)))
}

// reported is a Usage as Claude Code gives it, with an Input that leaves out the cache.
type reported struct {
	Input      *int64   `json:"inputTokens"`
	CacheWrite *int64   `json:"cacheCreationInputTokens"`
	CacheRead  *int64   `json:"cacheReadInputTokens"`
	Output     *int64   `json:"outputTokens"`
	CostUSD    *float64 `json:"costUSD"`
}

func (r reported) plus(sign int64, more reported) reported {
	return reported{
		plus(r.Input, sign, more.Input), plus(r.CacheWrite, sign, more.CacheWrite), plus(r.CacheRead, sign, more.CacheRead),
		plus(r.Output, sign, more.Output), plus(r.CostUSD, float64(sign), more.CostUSD),
	}
}

func plus[N int64 | float64](sum *N, sign N, more *N) *N {
	switch {
	case more == nil:
		return sum
	case sum == nil:
		return new(sign * *more)
	}
	return new(*sum + sign**more)
}

func (r reported) usage() Usage {
	if r.Input != nil {
		r.Input = plus(plus(r.Input, 1, r.CacheWrite), 1, r.CacheRead)
	}
	if r.CostUSD != nil {
		r.CostUSD = new(max(0, round(*r.CostUSD)))
	}
	return Usage(r)
}

// account holds a session's usage by model. Calls add up; a total replaces only the figures that it gives.
type account map[string]reported

func (a account) call(model string, used reported) { a[model] = a[model].plus(1, used) }

func (a account) total(model string, used reported) {
	old := a[model]
	a[model] = reported{
		cmp.Or(used.Input, old.Input), cmp.Or(used.CacheWrite, old.CacheWrite), cmp.Or(used.CacheRead, old.CacheRead),
		cmp.Or(used.Output, old.Output), cmp.Or(used.CostUSD, old.CostUSD),
	}
}

// settle fills in a trace's usage. The session's own cost wins, even if it is zero. A sum over the
// models is missing if one of its parts is, because the budget would take it for the whole.
func (a account) settle(t *Trace, sessionCost *float64) {
	sum := reported{new(int64(0)), new(int64(0)), new(int64(0)), new(int64(0)), new(0.0)}
	t.Models = map[string]Usage{}
	for model, used := range a {
		t.Models[model] = used.usage()
		sum = reported{
			both(sum.Input, used.Input), both(sum.CacheWrite, used.CacheWrite), both(sum.CacheRead, used.CacheRead),
			both(sum.Output, used.Output), both(sum.CostUSD, used.CostUSD),
		}
	}
	if sessionCost != nil || len(a) == 0 {
		sum.CostUSD = sessionCost
	}
	all := sum.usage()
	t.Tokens, t.CostUSD = Tokens{sum.Input, sum.CacheWrite, sum.CacheRead, sum.Output, all.Input}, all.CostUSD
}

func both[N int64 | float64](a, b *N) *N {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}

// AllTo gives all of a trace's tokens to one model, for a harness that does not split them.
func (t *Trace) AllTo(model string) {
	if k := t.Tokens; k != (Tokens{}) {
		t.Models = map[string]Usage{cmp.Or(model, UnknownModel): {k.AllInput, k.CacheWrite, k.CacheRead, k.Output, t.CostUSD}}
	}
}

// Or fills the figures that k lacks from an earlier count.
func (k Tokens) Or(earlier Tokens) Tokens {
	return Tokens{
		cmp.Or(k.Input, earlier.Input), cmp.Or(k.CacheWrite, earlier.CacheWrite), cmp.Or(k.CacheRead, earlier.CacheRead),
		cmp.Or(k.Output, earlier.Output), cmp.Or(k.AllInput, earlier.AllInput),
	}
}
