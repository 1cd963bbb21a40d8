package ci

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func at(minute int) time.Time { return time.Date(2027, 1, 1, 2, minute, 0, 0, time.UTC) }

func job(name, result string, run int64, minute int) Check {
	return Check{Name: name, Workflow: "CI", Result: result, Run: run, Started: at(minute)}
}

func TestJudge(t *testing.T) {
	ok, bad := job("test", "SUCCESS", 1, 1), job("lint", "FAILURE", 1, 1)
	run := func(result string) []Check { return []Check{job("CI", result, 1, 0)} }
	for name, c := range map[string]struct {
		policy Policy
		board  Board
		want   Colour
	}{
		"one success":              {Policy{}, Board{Checks: []Check{ok}}, Green},
		"nothing yet":              {Policy{Registering: true}, Board{}, Pending},
		"nothing ever":             {Policy{}, Board{}, Silent},
		"no CI wanted":             {Policy{Optional: true, Registering: true}, Board{}, Green},
		"no CI wanted, yet red":    {Policy{Optional: true}, Board{Checks: []Check{bad}}, Red},
		"only skipped":             {Policy{}, Board{Checks: []Check{job("test", "SKIPPED", 1, 1)}}, Silent},
		"cancelled":                {Policy{}, Board{Checks: []Check{ok, job("lint", "CANCELLED", 1, 1)}}, Red},
		"a state that we lack":     {Policy{}, Board{Checks: []Check{ok, job("lint", "NOVEL", 1, 1)}}, Pending},
		"jobs still to appear":     {Policy{}, Board{Checks: []Check{ok}, Runs: run("IN_PROGRESS")}, Pending},
		"a workflow did not start": {Policy{}, Board{Checks: []Check{{Name: "other", Result: "SUCCESS"}}, Runs: run("STARTUP_FAILURE")}, Red},
		"ignored":                  {Policy{Ignored: []string{"lint"}}, Board{Checks: []Check{ok, bad}, Runs: run("FAILURE")}, Green},
		"only an ignored success":  {Policy{Ignored: []string{"test"}}, Board{Checks: []Check{ok}}, Silent},
		"expected beats ignored":   {Policy{Expected: []string{"lint"}, Ignored: []string{"lint"}}, Board{Checks: []Check{ok, bad}}, Red},
		"expected and absent":      {Policy{Expected: []string{"lint"}}, Board{Checks: []Check{ok}}, Pending},
		"usual and late":           {Policy{Registering: true}, Board{Checks: []Check{ok}, Usual: []string{"lint"}}, Pending},
		"usual and not coming":     {Policy{}, Board{Checks: []Check{ok}, Usual: []string{"lint"}}, Green},
		"replaced by a later run":  {Policy{}, Board{Checks: []Check{job("test", "CANCELLED", 1, 5), job("test", "SUCCESS", 2, 4)}}, Green},
		"replaced by one queued":   {Policy{}, Board{Checks: []Check{ok, {Name: "test", Workflow: "CI", Run: 1, Result: "QUEUED"}}}, Pending},
		"twins, one failing":       {Policy{}, Board{Checks: []Check{job("test", "FAILURE", 1, 0), ok}, Runs: run("FAILURE")}, Red},
		"asked to run again":       {Policy{Registering: true, Rerun: []Check{bad}}, Board{Checks: []Check{ok, bad}, Runs: run("FAILURE")}, Pending},
		"skipped while a draft":    {Policy{Registering: true}, Board{Checks: []Check{ok, job("slow", "SKIPPED", 1, 1)}, Readied: at(9)}, Pending},
	} {
		if got := c.policy.Judge(c.board); got.Colour != c.want {
			t.Errorf("%s: got %+v, want colour %d", name, got, c.want)
		}
	}
}

// Green needs a success and nothing worse than a skip, in whatever order GitHub lists the checks.
func TestGreenIsEarned(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	results := []string{"SUCCESS", "SUCCESS", "SUCCESS", "SKIPPED", "NEUTRAL", "FAILURE", "CANCELLED", "QUEUED", "PENDING", "STALE", ""}
	for range 5000 {
		var board Board
		succeeded, worse := false, false
		for _, i := range random.Perm(random.IntN(5)) {
			result := results[random.IntN(len(results))]
			board.Checks = append(board.Checks, job(string(rune('a'+i)), result, 1, random.IntN(3)))
			succeeded, worse = succeeded || result == "SUCCESS", worse || !slices.Contains(results[:5], result)
		}
		if green := (Policy{Registering: random.IntN(2) == 0}).Judge(board).Colour == Green; green != (succeeded && !worse) {
			t.Fatalf("green is %v for %+v", green, board.Checks)
		}
	}
}
