package barstats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "barstats", nil) }

func near(a, b Interval, by float64) bool {
	return math.Abs(a[0]-b[0]) <= by && math.Abs(a[1]-b[1]) <= by
}

// The intervals were worked out by another program, from 400,000 draws.
func TestReferenceFigures(t *testing.T) {
	for _, want := range []Metric{
		{Counts: Counts{0, 1, 1, 8, 0, 0, 0}, Pass: Interval{-0.172, -0.018}, Fail: Interval{-0.270, 0.068}, Verdict: Inconclusive},
		{Counts: Counts{0, 0, 0, 10, 0, 0, 0}, Pass: Interval{-0.039, 0.039}, Fail: Interval{-0.129, 0.127}, Verdict: Pass},
		{Counts: Counts{2, 25, 3}, Pass: Interval{-0.042, 0.107}, Fail: Interval{-0.118, 0.186}, Verdict: Pass},
		{Counts: Counts{1, 28, 1}, Pass: Interval{-0.047, 0.047}, Fail: Interval{-0.108, 0.108}, Verdict: Pass},
		{Counts: Counts{0, 0, 5, 55, 0, 0, 0}, Pass: Interval{-0.042, -0.013}, Fail: Interval{-0.061, 0.002}, Verdict: Pass, Worse: true},
		{Counts: Counts{0, 0, 120, 880, 0, 0, 0}, Pass: Interval{-0.044, -0.036}, Fail: Interval{-0.047, -0.033}, Verdict: Fail},
	} {
		for _, s := range samplers(Defaults) {
			got := s.measure(want.Counts)
			if got.Verdict != want.Verdict || got.Worse != want.Worse || !near(got.Pass, want.Pass, 0.006) || !near(got.Fail, want.Fail, 0.01) {
				t.Errorf("seed %d: got %+v, want %+v", s.Seed, got, want)
			}
		}
	}
}

// If a new Go or gonum moves these, it moves the Verdicts of saved Experiments.
func TestTheDrawsOfMethodOneNeverMove(t *testing.T) {
	for _, want := range []Metric{
		{Counts: Counts{2, 25, 3}, Fail: Interval{-0.1173309727, 0.1898977534}},
		{Counts: Counts{0, 1, 1, 8, 0, 0, 0}, Fail: Interval{-0.2721204095, 0.0683060895}},
	} {
		if got := Measure(Defaults, want.Counts); !near(got.Fail, want.Fail, 1e-9) {
			t.Errorf("%v: got %v", want.Counts, [2]float64(got.Fail))
		}
	}
}

// The mean and variance of a Dirichlet's weighted sum are known exactly.
func TestDrawsForAnyNumberOfTrials(t *testing.T) {
	random := rand.New(source(1))
	for _, trials := range []int{1, 2, 3, 4, 7, 25} {
		counts := make(Counts, 2*trials+1)
		for range 1 + random.IntN(12) {
			counts[random.IntN(len(counts))]++
		}
		var mean, square, gotMean, gotSquare float64
		total := float64(counts.Tasks()) + 1
		for cell, count := range counts {
			share, value := (float64(count)+1/float64(len(counts)))/total, float64(cell-trials)/float64(trials)
			mean, square = mean+share*value, square+share*value*value
		}
		s := newSampler(Defaults)
		s.draw(counts)
		for _, draw := range s.draws {
			gotMean, gotSquare = gotMean+draw/float64(s.Draws), gotSquare+(draw-mean)*(draw-mean)/float64(s.Draws)
		}
		if variance := (square - mean*mean) / (total + 1); math.Abs(gotMean-mean) > 0.01 || math.Abs(gotSquare/variance-1) > 0.06 {
			t.Errorf("%v: got mean %v and variance %v, want %v and %v", counts, gotMean, gotSquare, mean, variance)
		}
	}
}

func TestTheVerdictIsThatOfTheIntervalsShown(t *testing.T) {
	random, rules, seen := rand.New(source(2)), Defaults, map[Verdict]int{}
	rules.Draws = 100 // so few that a threshold often falls between the two draws that make a bound
	for range 2000 {
		m, want := Measure(rules, Counts{random.IntN(10), 1 + random.IntN(30), random.IntN(5)}), Inconclusive
		if m.Fail[1] < 0 {
			want = Fail
		} else if m.Pass[0] > rules.Margin {
			want = Pass
		}
		if seen[want]++; m.Verdict != want || m.Fail[0] > m.Pass[0] || m.Pass[1] > m.Fail[1] {
			t.Fatalf("got %+v, want %s", m, want)
		}
	}
	if len(seen) != 3 {
		t.Error("only these came up:", seen)
	}
}

// suiteOf has a task for each letter: a tie, the Candidate's loss, its wrong finding, a drop, or a loss in measurement.
func suiteOf(name string, counts map[rune]int) Suite {
	s := Suite{Name: name, TrialsPerArm: 1}
	for kind, count := range counts {
		for range count {
			candidate := Marks{Passed: kind != 'l' && kind != 'm', WrongFinding: kind == 'w'}
			s.Tasks = append(s.Tasks, Task{"", kind == 'm', kind == 'd', []Trial{{"b", Marks{Passed: true}}}, []Trial{{"c", candidate}}})
		}
	}
	return s
}

func TestSuitesMakeTheOverallVerdict(t *testing.T) {
	type tasks = map[rune]int
	rules := Defaults
	rules.Draws = 1000
	for _, c := range []struct {
		suites []tasks
		want   string
	}{
		{nil, "inconclusive: every suite is advisory"},
		{[]tasks{{'t': 20}}, "pass: each suite that decides has passed"},
		{[]tasks{{'t': 19, 'm': 30}}, "inconclusive: every suite is advisory"},
		{[]tasks{{'t': 20, 'm': 30}}, "pass: each suite that decides has passed"},
		{[]tasks{{'t': 20}, {'l': 19}, {'d': 19}}, "pass: each suite that decides has passed"},
		{[]tasks{{'t': 20}, {'t': 10, 'l': 10}}, "fail: s1 is worse on accuracy"},
		{[]tasks{{'t': 18, 'l': 2}, {'t': 10, 'w': 10}}, "fail: s1 is worse on wrong findings"},
		{[]tasks{{'t': 20}, {'t': 18, 'w': 2}}, "inconclusive: s1 is not clear on wrong findings"},
		{[]tasks{{'t': 18, 'd': 2}}, "pass: each suite that decides has passed"},
		{[]tasks{{'l': 26, 'd': 3}}, "inconclusive: 3 of 29 judged tasks dropped out, which is more than a tenth"},
		{[]tasks{{'l': 20}, {'t': 15, 'd': 5}}, "inconclusive: 5 of 40 judged tasks dropped out, which is more than a tenth"},
		{[]tasks{{'t': 40}, {'t': 17, 'd': 3}}, "inconclusive: more than a tenth of the judged tasks of s1 dropped out"},
	} {
		var suites []Suite
		for i, counts := range c.suites {
			suites = append(suites, suiteOf(fmt.Sprint("s", i), counts))
		}
		if r := Judge(rules, suites); string(r.Verdict)+": "+r.Why != c.want {
			t.Errorf("%v: got %s: %s", c.suites, r.Verdict, r.Why)
		}
	}
	rules.MinTasks, rules.Margin = 0, -0.99
	if r := Judge(rules, []Suite{suiteOf("s", tasks{'m': 5})}); r.Verdict != Inconclusive || r.Why != "s has no judged task" {
		t.Errorf("with no judged task: got %s: %s", r.Verdict, r.Why)
	}
}

func TestArmsThatFailEverythingDoNotPass(t *testing.T) {
	rules, suite := Defaults, suiteOf("s", map[rune]int{'l': 40})
	rules.Draws = 1000
	for _, task := range suite.Tasks {
		task.Baseline[0].Passed = false
	}
	suite.Tasks = append(suite.Tasks, suiteOf("", map[rune]int{'m': 1}).Tasks...)
	if r := Judge(rules, []Suite{suite}); r.Verdict != Inconclusive || r.Why != "no judged Trial of s passed in either Arm" || len(r.Flips) != 80 {
		t.Errorf("got %s: %s, with %d flips", r.Verdict, r.Why, len(r.Flips))
	}
	suite.Tasks[0].Candidate[0].Passed = true
	if r := Judge(rules, []Suite{suite}); r.Verdict != Pass || !slices.Equal(r.Flips, []Flip{{"c", "passed", false, Inconclusive}}) {
		t.Errorf("with one pass: got %s and %v", r.Verdict, r.Flips)
	}
}

func TestFlipsAreThoseFoundByTryingEach(t *testing.T) {
	random, rules, found := rand.New(source(3)), Defaults, 0
	rules.Draws, rules.MinTasks, rules.Margin = 100, 5, -0.3
	for range 12 {
		var suites []Suite
		var all []*Trial
		for s := range 2 {
			suite := Suite{TrialsPerArm: 1 + random.IntN(3)}
			for task := range 4 + random.IntN(6) {
				trials := make([]Trial, 2*suite.TrialsPerArm)
				for i := range trials {
					trials[i] = Trial{fmt.Sprint(s, task, i), Marks{random.IntN(4) > 0, random.IntN(8) == 0}}
					all = append(all, &trials[i])
				}
				suite.Tasks = append(suite.Tasks, Task{Measurement: task == 1, Baseline: trials[:suite.TrialsPerArm], Candidate: trials[suite.TrialsPerArm:]})
			}
			suites = append(suites, suite)
		}
		report, want := Judge(rules, suites), []Flip{}
		for _, trial := range all {
			for name, mark := range map[string]*bool{"passed": &trial.Passed, "wrong_finding": &trial.WrongFinding} {
				*mark = !*mark
				if after := Judge(rules, suites).Verdict; after != report.Verdict {
					want = append(want, Flip{trial.ID, name, *mark, after})
				}
				*mark = !*mark
			}
		}
		if found += len(want); len(want) != len(report.Flips) || slices.ContainsFunc(want, func(f Flip) bool { return !slices.Contains(report.Flips, f) }) {
			t.Fatalf("got %v, want %v", report.Flips, want)
		}
	}
	if found == 0 {
		t.Error("no case had a flip")
	}
}

func TestPrediction(t *testing.T) {
	more := func(counts ...int) *Prediction { return Predict(Defaults, Measure(Defaults, counts)) }
	if more(2, 25, 3) != nil || more(0, 0, 0) != nil {
		t.Error("a clear or an empty metric has a prediction")
	}
	quiet, noisy := more(1, 8, 0), more(6, 0, 5)
	if *quiet.MoreTasks < 2 || *noisy.MoreTasks <= *quiet.MoreTasks || *more(1, 8, 0).MoreTasks != *quiet.MoreTasks {
		t.Errorf("got %v and %v", quiet, noisy)
	}
	strict := Defaults
	strict.Margin = 0 // which ties can never clear
	if p := Predict(strict, Measure(strict, Counts{0, 5000, 0})); p.MoreTasks != nil {
		t.Error(p)
	}
}

// With many tasks the mean difference is nearly normal, which gives figures to hold the simulation to.
func TestPowerAgreesWithTheNormalCurve(t *testing.T) {
	const tasks, trials, rate, z70, z95 = 60, 3, 0.6, 1.036, 1.960
	below := func(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
	spread := func(other float64) float64 { return math.Sqrt((rate*(1-rate) + other*(1-other)) / trials / tasks) }
	truth := Scenario{TrialsPerArm: trials, Rates: []float64{rate}, Drop: 0.1}
	got := Simulate(Defaults, truth, tasks)[0]
	samePass, worseFail := below(0.1/spread(rate)-z70), below(0.1/spread(rate-0.1)-z95)
	if math.Abs(got.Same.Pass-samePass) > 0.05 || math.Abs(got.Worse.Fail-worseFail) > 0.05 || math.Abs(got.Same.Fail-0.025) > 0.015 {
		t.Errorf("got %+v, want A/A to pass %.2f and the drop to fail %.2f", got, samePass, worseFail)
	}
	if again := Simulate(Defaults, truth, 10, tasks)[1]; again != got {
		t.Errorf("the same seed gave %+v and then %+v", got, again)
	}
}
