package evals

import (
	"fmt"

	"nightshift/tools/internal/barstats"
)

// SuitePower is what one suite of an Experiment can tell.
type SuitePower struct {
	Name        string `json:"name"`
	Advisory    bool   `json:"advisory"`
	Judged      int    `json:"judged"`
	Measurement int    `json:"measurement"`
	// The simulation is of the judged tasks at their recorded Difficulty. With none, it is of what the
	// measurement tasks could tell once they are judged.
	barstats.Power
	Drop float64 `json:"drop"`
}

// Power simulates each suite under the Bar. It needs no Trial, so it can be shown before any money is spent.
func (e *Experiment) Power() (powers []SuitePower) {
	for _, suite := range e.Bar.Suites {
		truth := barstats.NewScenario(suite.TrialsPerArm)
		for _, t := range suite.Tasks {
			if t.Judged && t.Difficulty.Measured() {
				truth.Rates = append(truth.Rates, t.Difficulty.rate())
			}
		}
		judged, size := len(truth.Rates), len(truth.Rates)
		if judged == 0 {
			size = len(suite.Tasks)
		}
		power := barstats.Simulate(e.Bar.Rules, truth, size)[0]
		powers = append(powers, SuitePower{suite.Name, judged < e.Bar.MinTasks, judged, len(suite.Tasks) - judged, power, truth.Drop})
	}
	return powers
}

// String takes two lines.
func (p SuitePower) String() string {
	head, simulated := fmt.Sprintf("%s: %d judged, %d measurement-only", p.Name, p.Judged, p.Measurement), "power"
	if p.Advisory {
		head += "; advisory, so it cannot decide the Verdict"
	}
	if p.Judged == 0 {
		simulated = "power if all were judged"
	}
	return fmt.Sprintf("%s\n  %s: A/A passes %.0f%% of the time; a real drop of %v is caught %.0f%% of the time, and passes %.0f%%",
		head, simulated, 100*p.Same.Pass, p.Drop, 100*p.Worse.Fail, 100*p.Worse.Pass)
}
