// Guard times the hooks against cc-safety-net, and the gate against the git command that shows the same diff.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
)

func main() { cli.Main(run) }

// scratch is an account with a repository whose branch changes a source file and its test.
type scratch struct{ home, dir string }

const setUp = `git init -q -b main repo && cd repo && git config user.name nightshift && git config user.email bench@example.com
mkdir loop scripts && : >loop/config && echo 'go test ./...' >scripts/check
cp -R "$NIGHTSHIFT_HOME/tools" "$NIGHTSHIFT_HOME/.claude" . && git add -A && git commit -qm Start && git checkout -qb task
echo 'func token(key string) string { return key }' >>tools/internal/gate/judge.go
echo 'func TestToken(t *testing.T) { token("key") }' >>tools/internal/gate/gate_test.go
git commit -qam Work && echo 'May change: Makefile' >../brief.md && "$NIGHTSHIFT_HOME/bin/gate" policy --base main`

func run([]string) error {
	home, err := os.Getwd()
	dir, tempErr := os.MkdirTemp("", "nightshift-bench-")
	if err := errors.Join(err, tempErr); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := scratch{home, dir}
	if err := s.process("", "", "", "sh", "-ec", setUp)(); err != nil {
		return err
	}
	if err := s.hooks(); err != nil {
		return err
	}
	fmt.Println()
	return s.gate()
}

// process runs a program, whose output must hold want.
func (s scratch) process(folder, stdin, want string, args ...string) func() error {
	return func() error {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Stdin = filepath.Join(s.dir, folder), strings.NewReader(stdin)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "NIGHTSHIFT_HOME=" + s.home, "NIGHTSHIFT_ROLE=generator"}
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) {
			return errors.Join(fmt.Errorf("%s printed %q", args[0], out), err)
		}
		return nil
	}
}

func (s scratch) hooks() error {
	peer, absent := exec.LookPath("cc-safety-net")
	bench.Header("hook call, whole process", "nightshift", "cc-safety-net", "faster by")
	for _, call := range []struct{ title, tool, field, text, want string }{
		{"allow a command", "Bash", "command", "go test ./... 2>&1 | tail -n 20", ""},
		{"deny a force push", "Bash", "command", "cd tools && git push --force origin task", `"deny"`},
		{"allow an edit", "Edit", "file_path", filepath.Join(s.dir, "repo", "tools", "gate", "main.go"), ""},
		{"allow a commit (only ours reads the diff)", "Bash", "command", "git add -A && git commit -m Work", ""},
	} {
		event, err := json.Marshal(map[string]any{
			"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": filepath.Join(s.dir, "repo"),
			"tool_name": call.tool, "tool_input": map[string]string{call.field: call.text},
		})
		if err != nil {
			return err
		}
		rivals := []func() error{s.process("repo", string(event), call.want, filepath.Join(s.home, ".claude", "hooks", "no-route-around-ci"))}
		if absent == nil {
			rivals = append(rivals, s.process("repo", string(event), call.want, peer, "hook", "--claude-code"))
		}
		times, err := bench.Medians(21, rivals...)
		if err != nil {
			return err
		}
		if absent == nil {
			bench.Row(call.title, bench.Millis(times[0]), bench.Millis(times[1]), bench.Ratio(times[1], times[0]))
		} else {
			bench.Row(call.title, bench.Millis(times[0]), "not installed", "")
		}
	}
	return nil
}

func (s scratch) gate() error {
	gate := filepath.Join(s.home, "bin", "gate")
	report := strings.Repeat("The parser now keeps each token's key, and the API test passes: see auth_test.go.\n", 50)
	times, err := bench.Medians(21,
		s.process("repo", "", "TestToken", "git", "diff", "main...task"),
		s.process("repo", "", "", gate, "policy", "--base", "main", "--brief", "../brief.md"),
		s.process("repo", "", "", gate, "restamp", "--head", "task", "--keep", "main"),
		s.process("repo", "", "clean", gate, "judge", "--base", "main", "--brief", "../brief.md"),
		s.process("repo", report, report, gate, "redact"))
	if err != nil {
		return err
	}
	bench.Header("gate, on a small diff", "nightshift", "git diff", "times the floor")
	for i, title := range []string{"policy", "restamp", "judge", "redact 4 KB"} {
		bench.Row(title, bench.Millis(times[i+1]), bench.Millis(times[0]), bench.Ratio(times[i+1], times[0]))
	}
	return nil
}
