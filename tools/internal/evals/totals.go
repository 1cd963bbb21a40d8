package evals

import "nightshift/tools/internal/trace"

// Totals add up sessions, Void ones included. What no session reported stays null.
type Totals struct {
	Sessions   int                    `json:"sessions"`
	Minutes    float64                `json:"minutes"`
	CostUSD    *float64               `json:"cost_usd"`
	Unpriced   int                    `json:"sessions_without_cost"`
	Models     map[string]trace.Usage `json:"models"`
	Voids      map[string]int         `json:"voids"`       // by cause
	MemoryCaps map[string]int         `json:"memory_caps"` // by what enforced them
}

// ArmView is one side of the comparison, over judged and measurement tasks alike.
type ArmView struct {
	Arm
	Totals
	Scored           int  `json:"scored"`
	Passed           int  `json:"passed"`
	WrongFindings    int  `json:"wrong_findings"`
	Borderline       int  `json:"borderline"`
	RepeatedCapKills bool `json:"repeated_cap_kills"`
}

func newTotals() Totals {
	return Totals{Models: map[string]trace.Usage{}, Voids: map[string]int{}, MemoryCaps: map[string]int{}}
}

func (t *Totals) add(session Ending) {
	if session.Outcome == "" && session.Void == "" {
		return
	}
	t.Sessions++
	t.Minutes += session.Seconds / 60
	cost := trace.Usage{CostUSD: t.CostUSD}
	cost.Add(trace.Usage{CostUSD: session.CostUSD})
	if t.CostUSD = cost.CostUSD; session.CostUSD == nil {
		t.Unpriced++
	}
	for model, used := range session.Models {
		sum := t.Models[model]
		sum.Add(used)
		t.Models[model] = sum
	}
	if session.Void != "" {
		t.Voids[session.Void]++
	}
	if session.MemoryCap != "" {
		t.MemoryCaps[session.MemoryCap]++
	}
}

func (e *Experiment) armView(arm string) ArmView {
	v := ArmView{Arm: e.Arm(arm), Totals: newTotals()}
	count := func(n *int, counts bool) {
		if counts {
			*n++
		}
	}
	for _, t := range e.Trials() {
		if t.Arm != arm {
			continue
		}
		for _, attempt := range t.Attempts {
			v.add(attempt.Ending)
		}
		if t.Score != nil {
			v.Scored++
			count(&v.Passed, t.Marks().Passed)
			count(&v.WrongFindings, t.Marks().WrongFinding)
			count(&v.Borderline, t.Score.Borderline)
		}
	}
	v.RepeatedCapKills = v.Voids[VoidMemoryCap] > 1
	return v
}

func (e *Experiment) graderTotals() Totals {
	totals := newTotals()
	for _, entry := range e.Entries {
		for _, session := range entry.Graders {
			totals.add(session.Ending)
		}
	}
	return totals
}
