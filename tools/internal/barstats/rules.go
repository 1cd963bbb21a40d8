// Package barstats turns paired Scores into intervals and a Verdict. It reads no file and no clock:
// the same Scores and Rules always give the same answer.
package barstats

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"nightshift/tools/internal/cli"
)

// method is the version of the arithmetic. A change that moves any draw needs a new one, beside the old.
const method = 1

// Rules are the numbers of a Bar.
type Rules struct {
	Method    int     `json:"method"`
	PassLevel float64 `json:"pass_level"`
	FailLevel float64 `json:"fail_level"`
	Margin    float64 `json:"margin"`
	Prior     float64 `json:"prior"` // the weight, in tasks, spread evenly over all differences
	Draws     int     `json:"draws"`
	Seed      uint64  `json:"seed"`
	MinTasks  int     `json:"min_discriminating_tasks"`
}

// Defaults are the Rules of a new Experiment.
var Defaults = Rules{Method: method, PassLevel: 0.70, FailLevel: 0.95, Margin: -0.10, Prior: 1, Draws: 20_000, MinTasks: 20}

// Marks are what a Score says of a Trial.
type Marks struct {
	Passed       bool `json:"passed"`
	WrongFinding bool `json:"wrong_finding"`
}

// Check refuses Rules that make no sense.
func (r Rules) Check() error {
	bad := func(format string, args ...any) *cli.Error { return cli.Errorf(cli.BadInput, format, args...) }
	switch {
	case r.Method != method:
		return bad("the Bar uses method %d", r.Method).Hint("a later nightshift made it, so upgrade")
	case !(0 < r.PassLevel && r.PassLevel <= r.FailLevel && r.FailLevel < 1):
		return bad("the pass level is %s and the fail level %s", Percent(r.PassLevel), Percent(r.FailLevel)).
			Hint("both lie between 0%% and 100%%, and the pass level is not above the fail level")
	case !(-1 < r.Margin && r.Margin <= 0):
		return bad("the margin cannot be %v", r.Margin).Hint("it is the drop that you can bear, from 0 down to -1, such as -0.1")
	case !(0.01 <= r.Prior && r.Prior <= 1000):
		return bad("the prior cannot be %v", r.Prior).Hint("give a weight from 0.01 to 1000")
	case r.Draws < 100 || r.Draws > 1_000_000:
		return bad("there cannot be %d draws", r.Draws).Hint("give a number from 100 to 1000000")
	case r.MinTasks < 0:
		return bad("the minimum of discriminating tasks cannot be %d", r.MinTasks).Hint("give 0 or more")
	}
	return nil
}

// LevelFlags adds --pass-level and --fail-level.
func LevelFlags(flags *cli.Flags, setPass, setFail func(float64)) {
	add := func(name, does string, otherwise float64, set func(float64)) {
		flags.Func(name, "the `LEVEL` of the interval that "+does+" (default "+Percent(otherwise)+")", func(text string) error {
			level, err := ParseLevel(text)
			set(level)
			return err
		})
	}
	add("pass-level", "passes", Defaults.PassLevel, setPass)
	add("fail-level", "fails", Defaults.FailLevel, setFail)
}

// ParseLevel reads 0.7, 70 or 70%.
func ParseLevel(text string) (float64, error) {
	digits, percent := strings.CutSuffix(text, "%")
	level, err := strconv.ParseFloat(digits, 64)
	if percent || level > 1 {
		level = math.Round(level*1e6) / 1e8
	}
	if err != nil || !(0 < level && level < 1) {
		return 0, errors.New("a level lies between 0% and 100%, and is written as 70% or 0.7")
	}
	return level, nil
}

// Percent writes a level.
func Percent(level float64) string {
	return strconv.FormatFloat(math.Round(level*1e8)/1e6, 'f', -1, 64) + "%"
}
