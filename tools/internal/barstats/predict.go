package barstats

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	futures         = 200
	futureDraws     = 512
	mostFutureTasks = 2000
	clearFutures    = futures * 8 / 10

	// These keep the streams of a simulation apart from those of the draws.
	predictStream, powerStream = 1, 2
)

// Prediction is how many more tasks would give an inconclusive metric an 80% chance of a clear result.
type Prediction struct {
	MoreTasks *int `json:"more_tasks"` // null if Limit would not
	Limit     int  `json:"limit"`
}

func (p Prediction) String() string {
	if p.MoreTasks == nil {
		return fmt.Sprintf("even %d more tasks are unlikely to make it clear", p.Limit)
	}
	return fmt.Sprintf("about %d more task(s) would give an 80%% chance of a clear result", *p.MoreTasks)
}

// future is one way that further tasks could fall, with chances drawn from what the counts allow.
type future struct {
	next  distuv.Categorical
	cells []int
}

func (f *future) after(counts Counts, tasks int) Counts {
	for len(f.cells) < tasks {
		f.cells = append(f.cells, int(f.next.Rand()))
	}
	counts = slices.Clone(counts)
	for _, cell := range f.cells[:tasks] {
		counts[cell]++
	}
	return counts
}

// Predict gives nil unless the metric is inconclusive and has a task to go by.
func Predict(rules Rules, m Metric) *Prediction {
	if m.Verdict != Inconclusive || m.Counts.Tasks() == 0 {
		return nil
	}
	rules.Draws = futureDraws
	s, all := newSampler(rules), make([]future, futures)
	for i := range all {
		from, chances := rand.New(source(rules.Seed, uint64(i), 0, predictStream)), make([]float64, len(m.Counts))
		for cell := range chances {
			chances[cell] = s.weight(m.Counts, cell, from).Rand()
		}
		all[i].next = distuv.NewCategorical(chances, from)
	}
	enough := func(tasks int) bool {
		unclear := 0
		for i := 0; i < futures && unclear <= futures-clearFutures; i++ {
			if s.verdict(all[i].after(m.Counts, tasks)) == Inconclusive {
				unclear++
			}
		}
		return unclear <= futures-clearFutures
	}
	for tooFew, tasks := 0, 1; tooFew < mostFutureTasks; tooFew, tasks = tasks, min(2*tasks, mostFutureTasks) {
		if enough(tasks) {
			fewest := tooFew + 1 + sort.Search(tasks-tooFew-1, func(i int) bool { return enough(tooFew + 1 + i) })
			return &Prediction{&fewest, mostFutureTasks}
		}
	}
	return &Prediction{nil, mostFutureTasks}
}
