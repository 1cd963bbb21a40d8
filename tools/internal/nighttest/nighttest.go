// Package nighttest sets up a small project, a scripted agent and a stand-in, for tests of whole nights.
// The programs in testdata/night/bin come with it.
package nighttest

import (
	"maps"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"nightshift/tools/internal/modeltest"
	"nightshift/tools/internal/scripttest"
	"nightshift/tools/internal/standin/standintest"
)

// Commands gives scripts those of the stand-in and the scripted model, and
//
//	project [--ci CMD]   publish $WORK/app, which gets the files of testdata/night/app that it lacks
//
// which also sets $JOURNAL, $STATE and $CLONE.
func Commands() scripttest.Commands {
	commands := scripttest.Commands{"project": project}
	maps.Copy(commands, standintest.Commands)
	maps.Copy(commands, modeltest.Commands)
	return commands
}

// Bin is the folder of the tests' own programs.
func Bin(toolkit string) string { return filepath.Join(toolkit, "testdata", "night", "bin") }

func project(ts *testscript.TestScript, neg bool, args []string) {
	work := ts.Getenv("WORK")
	ts.Setenv("PATH", Bin(ts.Getenv("TOOLKIT"))+":"+ts.Getenv("PATH"))
	ts.Setenv("STATE", ts.Getenv("HOME")+"/.local/state/nightshift/app")
	ts.Setenv("JOURNAL", ts.Getenv("STATE")+"/journal.md")
	ts.Setenv("CLONE", work+"/app-nightshift/clone.git")
	ts.Check(ts.Exec("project"))
	standintest.Commands["github"](ts, neg, append(args, work+"/app"))
}
