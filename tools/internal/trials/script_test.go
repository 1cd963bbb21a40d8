package trials_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"nightshift/tools/internal/footprint/ballast"
	"nightshift/tools/internal/modeltest"
	"nightshift/tools/internal/scripttest"
)

func TestMain(m *testing.M) {
	ballast.Main()
	os.Exit(m.Run())
}

func TestScripts(t *testing.T) {
	commands := scripttest.Commands{"lab": lab, "named": named}
	maps.Copy(commands, modeltest.Commands)
	scripttest.Run(t, "experiment", commands)
}

// lab runs the program of that name, and moves to its repository. Sandboxes can read $CONTROL and $BALLAST.
func lab(ts *testscript.TestScript, _ bool, _ []string) {
	work := ts.Getenv("WORK")
	self, err := os.Executable()
	ts.Check(err)
	for name, value := range map[string]string{
		"PATH":  filepath.Join(ts.Getenv("TOOLKIT"), "testdata", "experiment", "bin") + ":" + ts.Getenv("PATH"),
		"EVALS": work + "/evals", "STATE": ts.Getenv("HOME") + "/.local/state/nightshift/app", "CONTROL": work + "/control", "BALLAST": self,
		"NIGHTSHIFT_SANDBOX_READ": work + "/control," + self, "NIGHTSHIFT_SANDBOX_VARIABLES": "CONTROL,BALLAST,WORK",
	} {
		ts.Setenv(name, value)
	}
	ts.Check(ts.Exec("lab"))
	ts.Check(ts.Chdir(work + "/app"))
}

// named sets $ID, and $EVIDENCE, from the last line of an Experiment. `named FINGERPRINT` reads a recheck's.
func named(ts *testscript.TestScript, _ bool, args []string) {
	pattern, name := `(?m)^experiment (\w+) \w+\n\z`, "ID"
	if len(args) > 0 {
		pattern, name = `"fingerprint": "(\w+)"`, args[0]
	}
	found := regexp.MustCompile(pattern).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("the output has no %s", strings.ToLower(name))
	}
	ts.Setenv(name, found[1])
	ts.Setenv("EVIDENCE", filepath.Join(ts.Getenv("STATE"), "experiments", ts.Getenv("ID")))
}
