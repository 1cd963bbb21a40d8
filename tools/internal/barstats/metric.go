package barstats

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Verdict is an answer to "is the Candidate as good?".
type Verdict string

// The Verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// MaxTrialsPerArm bounds a suite's Trials of one task in one Arm.
const MaxTrialsPerArm = 100

// Counts has 2T+1 cells for T Trials per Arm. Cell i counts the tasks on which the Candidate did
// better than the Baseline in i-T Trials.
type Counts []int

// Tasks is the sum of the cells.
func (c Counts) Tasks() (n int) {
	for _, count := range c {
		n += count
	}
	return n
}

func (c Counts) value(cell int) float64 {
	trials := len(c) / 2
	return float64(cell-trials) / float64(trials)
}

// Interval is [low, high].
type Interval [2]float64

// Metric is the judgement of one count vector. Positive figures favour the Candidate.
type Metric struct {
	Verdict Verdict  `json:"verdict"`
	Worse   bool     `json:"worse"` // a pass whose whole interval is below zero, though within the margin
	Counts  Counts   `json:"counts"`
	Mean    float64  `json:"mean"`
	Pass    Interval `json:"pass"`
	Fail    Interval `json:"fail"`
	// Prediction is for the caller to fill, with Predict, since it takes longer than all the rest.
	Prediction *Prediction `json:"prediction,omitempty"`
}

// Measure judges one count vector.
func Measure(rules Rules, counts Counts) Metric { return newSampler(rules).measure(counts) }

// sampler makes a Bayesian bootstrap's draws. Each cell's weights depend only on the seed, the cell
// and its count, so two vectors that differ by a flip share all but two columns of them.
type sampler struct {
	Rules
	columns      map[[3]int][]float64
	verdicts     map[string]Verdict
	draws, total []float64
}

func newSampler(rules Rules) *sampler {
	return &sampler{rules, map[[3]int][]float64{}, map[string]Verdict{}, make([]float64, rules.Draws), make([]float64, rules.Draws)}
}

// source gives a stream of its own to each list of up to four numbers.
func source(parts ...uint64) rand.Source {
	var seed [32]byte
	for i, part := range parts {
		binary.LittleEndian.PutUint64(seed[8*i:], part)
	}
	return rand.NewChaCha8(seed)
}

func (s *sampler) weight(counts Counts, cell int, from rand.Source) distuv.Gamma {
	return distuv.Gamma{Alpha: float64(counts[cell]) + s.Prior/float64(len(counts)), Beta: 1, Src: from}
}

func (s *sampler) column(counts Counts, cell int) []float64 {
	key := [3]int{len(counts), cell, counts[cell]}
	if s.columns[key] == nil {
		gamma, column := s.weight(counts, cell, source(s.Seed, uint64(cell), uint64(counts[cell]))), make([]float64, s.Draws)
		for i := range column {
			column[i] = gamma.Rand()
		}
		s.columns[key] = column
	}
	return s.columns[key]
}

// draw fills s.draws.
func (s *sampler) draw(counts Counts) {
	clear(s.draws)
	for i := range s.total {
		s.total[i] = math.SmallestNonzeroFloat64 // with no task and a light prior, every weight can be 0
	}
	for cell := range counts {
		column := s.column(counts, cell)
		floats.AddScaled(s.draws, counts.value(cell), column)
		floats.Add(s.total, column)
	}
	floats.Div(s.draws, s.total)
}

func (s *sampler) measure(counts Counts) Metric {
	m := Metric{Verdict: s.verdict(counts), Counts: counts}
	for cell, count := range counts {
		m.Mean += counts.value(cell) * float64(count)
	}
	m.Mean /= float64(max(1, counts.Tasks()))
	s.draw(counts)
	slices.Sort(s.draws)
	m.Pass, m.Fail = s.interval(s.PassLevel), s.interval(s.FailLevel)
	m.Worse = m.Verdict == Pass && m.Pass[1] < 0
	return m
}

// interval needs s.draws sorted. No method of gonum's stat.Quantile interpolates at this rank.
func (s *sampler) interval(level float64) (bounds Interval) {
	for i, p := range []float64{(1 - level) / 2, (1 + level) / 2} {
		k, part := s.rank(p)
		bounds[i] = between(s.draws[k], s.draws[k+1], part)
	}
	return bounds
}

// rank places quantile p a part of the way from the kth smallest draw to the next.
func (s *sampler) rank(p float64) (k int, part float64) {
	at := p * float64(s.Draws-1)
	k = min(int(at), s.Draws-2)
	return k, at - float64(k)
}

func between(low, high, part float64) float64 { return low + (high-low)*part }

// excess has the sign of quantile p less x. It counts rather than sorts, as flips and simulations ask often.
func (s *sampler) excess(p, x float64) float64 {
	below, low, high := 0, math.Inf(-1), math.Inf(1)
	for _, draw := range s.draws {
		if draw < x {
			below++
		}
	}
	k, part := s.rank(p)
	if below != k+1 {
		return float64(k + 1 - below)
	}
	for _, draw := range s.draws {
		if draw < x {
			low = max(low, draw)
		} else {
			high = min(high, draw)
		}
	}
	return between(low, high, part) - x
}

// verdict is the rule.
func (s *sampler) verdict(counts Counts) Verdict {
	var key []byte
	for _, count := range counts {
		key = binary.AppendUvarint(key, uint64(count))
	}
	if known, ok := s.verdicts[string(key)]; ok {
		return known
	}
	verdict := Inconclusive
	switch s.draw(counts); {
	case counts.Tasks() == 0:
	case s.excess((1+s.FailLevel)/2, 0) < 0:
		verdict = Fail
	case s.excess((1-s.PassLevel)/2, s.Margin) > 0:
		verdict = Pass
	}
	s.verdicts[string(key)] = verdict
	return verdict
}
