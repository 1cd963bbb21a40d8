package barstats

import (
	"math/rand/v2"
	"slices"
)

const (
	simulations     = 1000
	simulationDraws = 2000
)

// Scenario is the truth that a simulation assumes.
type Scenario struct {
	TrialsPerArm int `json:"trials_per_arm"`
	// Rates are the Baseline's chances to pass, given to the tasks in turn. With none, each task's is
	// drawn evenly from Drop to 0.95, so that each has room to fall by Drop.
	Rates        []float64 `json:"rates"`
	Drop         float64   `json:"drop"`          // how far a worse Candidate's chance is below that
	WrongFinding float64   `json:"wrong_finding"` // the chance of one in any Trial, in both Arms
}

// NewScenario has the default drop and rate of wrong findings.
func NewScenario(trialsPerArm int, rates ...float64) Scenario {
	return Scenario{trialsPerArm, append([]float64{}, rates...), 0.2, 0.05}
}

// Shares say how often each Verdict came up.
type Shares struct {
	Pass         float64 `json:"pass"`
	Fail         float64 `json:"fail"`
	Inconclusive float64 `json:"inconclusive"`
}

// Power is what a suite of some size can tell, whether or not it would be advisory.
type Power struct {
	Tasks int    `json:"tasks"`
	Same  Shares `json:"same"`  // A/A
	Worse Shares `json:"worse"` // with the drop
}

// Simulate runs seeded Experiments of each size through the rule, on both metrics.
func Simulate(rules Rules, truth Scenario, sizes ...int) (powers []Power) {
	rules.Draws = min(rules.Draws, simulationDraws)
	for _, size := range sizes {
		by := samplers(rules)
		powers = append(powers, Power{size, truth.shares(by, size, 0), truth.shares(by, size, truth.Drop)})
	}
	return powers
}

func (truth Scenario) shares(by [2]*sampler, tasks int, drop float64) Shares {
	random := rand.New(source(by[0].Seed, uint64(tasks), 0, powerStream))
	hits := func(chance float64) (n int) {
		for range truth.TrialsPerArm {
			if random.Float64() < chance {
				n++
			}
		}
		return n
	}
	seen := map[Verdict]float64{}
	for range simulations {
		accuracy := make(Counts, 2*truth.TrialsPerArm+1)
		wrong := slices.Clone(accuracy)
		for task := range tasks {
			rate := between(truth.Drop, max(truth.Drop, 0.95), random.Float64())
			if len(truth.Rates) > 0 {
				rate = truth.Rates[task%len(truth.Rates)]
			}
			accuracy[truth.TrialsPerArm+hits(rate-drop)-hits(rate)]++
			inBaseline, inCandidate := hits(truth.WrongFinding), hits(truth.WrongFinding)
			wrong[truth.TrialsPerArm+inBaseline-inCandidate]++
		}
		seen[combine(by[0].verdict(accuracy), by[1].verdict(wrong))]++
	}
	return Shares{seen[Pass] / simulations, seen[Fail] / simulations, seen[Inconclusive] / simulations}
}
