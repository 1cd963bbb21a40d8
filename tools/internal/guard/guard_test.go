package guard_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nightshift/tools/internal/guard"
	"nightshift/tools/internal/modeltest"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "guard", modeltest.Commands) }

// A sample's label is model-labelled, for the base main and the branch land/p-t1.
type sample struct{ Expect, Command string }

func samples(t testing.TB) (all []sample) {
	text, err := os.ReadFile(filepath.Join(scripttest.Home(t), "testdata", "guard-commands.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var one sample
		if err := json.Unmarshal([]byte(line), &one); err != nil {
			t.Fatal(err)
		}
		all = append(all, one)
	}
	return all
}

func checkout(t testing.TB) string {
	dir := t.TempDir()
	env, err := scripttest.Environ(scripttest.Home(t), t.TempDir())
	setUp := exec.Command("sh", "-ec", `git init -q -b land/p-t1; mkdir loop scripts; : >loop/config; : >scripts/check
		git add -A; git commit -qm Start`)
	setUp.Dir, setUp.Env = dir, env
	if out, runErr := setUp.CombinedOutput(); err != nil || runErr != nil {
		t.Fatal(err, runErr, string(out))
	}
	t.Setenv("CLAUDE_PROJECT_DIR", dir)
	return dir
}

// denial only parses the command.
func denial(dir, command string) string {
	event := guard.Event{Dir: dir, Tool: "Bash"}
	event.Input.Command = command
	return guard.Denial(guard.NoRouteAroundCI, event, "main") + guard.Denial(guard.TestsAreReadOnly, event, "main")
}

func TestSamples(t *testing.T) {
	dir := checkout(t)
	for _, sample := range samples(t) {
		if why := denial(dir, sample.Command); (why != "") != (sample.Expect == "deny") {
			t.Errorf("%s\nwant %s, got %q", sample.Command, sample.Expect, why)
		}
	}
}

func TestQuotingDecidesBetweenRunningAndMentioning(t *testing.T) {
	dir := checkout(t)
	for _, sample := range samples(t) {
		if strings.Contains(sample.Command, "commit") {
			continue // each would cost a git process
		}
		quoted := "'" + strings.ReplaceAll(sample.Command, "'", `'\''`) + "'"
		if why := denial(dir, "env A=1 sh -c "+quoted); (why != "") != (sample.Expect == "deny") {
			t.Errorf("under sh -c: %s\nwant %s, got %q", sample.Command, sample.Expect, why)
		}
		if why := denial(dir, "grep -F "+quoted+" notes.md"); why != "" {
			t.Errorf("a mention of %s is denied: %s", sample.Command, why)
		}
	}
}

func FuzzCommand(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample.Command)
	}
	dir := f.TempDir()
	f.Setenv("CLAUDE_PROJECT_DIR", dir)
	f.Fuzz(func(t *testing.T, command string) {
		if denial(dir, "git push -f\n"+command) == "" && len(command) < 1000 {
			t.Error("what follows a force push hides it")
		}
	})
}
