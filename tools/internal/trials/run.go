package trials

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/evals"
	"nightshift/tools/internal/record"
	"nightshift/tools/internal/sandbox"
	"nightshift/tools/internal/settings"
)

// Files in the scratch folder of the Experiment's Command.
const (
	idFile     = "experiment"
	pauseFile  = "pause"  // why a worker stopped; the others start nothing more
	claimsDir  = "claims" // a folder for each task that a worker is grading
	harnessSet = "harnesses"
)

// Run is an Experiment, as its Command or one of its workers sees it.
type Run struct {
	*evals.Experiment
	ctx   context.Context
	evals string // the folder with the answers
	top   string // the Command's scratch folder
}

// Start makes the planned Experiment the work of this Command.
func (r *Request) Start(e *evals.Experiment) error {
	if err := settings.Snapshot(r.from, command.Path(command.SettingsDir), time.Now()); err != nil {
		return err
	}
	if err := e.Start(command.Setting("STATE_DIR")); err != nil {
		return err
	}
	workers := r.Workers
	if e.Finished() {
		workers = 0
	}
	return errors.Join(command.Write(idFile, e.ID), command.Write("repo", cmp.Or(r.from.Repo, filepath.Base(r.from.Checkout))), command.Write("workers", strconv.Itoa(workers)),
		command.Write(harnessSet, strings.Join(harnesses(e), " ")), os.Mkdir(command.Path(claimsDir), 0o700))
}

// Open finds the Experiment of this Command, or of the one that started it.
func Open(ctx context.Context) (*Run, error) {
	for _, dir := range command.Family() {
		if id := command.ReadIn(dir, idFile); id != "" {
			repo, err := evals.Open()
			if err != nil {
				return nil, err
			}
			e, err := repo.Load(id)
			return &Run{e, ctx, repo.Dir, dir}, err
		}
	}
	return nil, cli.Errorf(cli.BadInput, "no Experiment is running here").Hint("`nightshift experiment` calls this helper")
}

// shared names what several Trials use. It goes when their repositories do.
func (r *Run) shared(names ...string) string {
	return filepath.Join(r.RepositoryDir("_shared"), filepath.Join(names...))
}

// box is the sandbox of the worker's current session. Its path names no Arm.
func box() sandbox.Box { return sandbox.Box(command.Path("box")) }

// confine describes the next sandbox.
func (r *Run) confine(spec sandbox.Spec, setup evals.Setup) error {
	// The loop's clone has the landed work, and another worker's scratch folder may have a Grader's prompt.
	spec.Hide = append(spec.Hide, r.evals, r.StateDir, r.Repository, command.ReadIn(r.top, command.SettingsDir, "WORKTREE"), filepath.Dir(r.top))
	if projects := filepath.Dir(r.StateDir); filepath.Base(projects) == "nightshift" {
		spec.Hide = append(spec.Hide, projects) // any of them may have packets of the same task
	}
	spec.Harness, spec.Program = setup.Harness, append(strings.Fields(setup.Command), "")[0]
	return box().Create(spec)
}

// useSettings makes a snapshot the worker's own, except for what belongs to this machine's Command.
func useSettings(dir string, set map[string]string) error {
	for _, name := range settings.Names() {
		if _, given := set[name]; !given && name != "STATE_DIR" && name != "QUOTA_STOP" {
			set[name] = command.ReadIn(dir, command.SettingsDir, name)
		}
	}
	for name, value := range set {
		if value != command.Setting(name) {
			if err := command.Write(filepath.Join(command.SettingsDir, name), value); err != nil {
				return err
			}
		}
	}
	return nil
}

func toolkit(names ...string) string {
	return filepath.Join(os.Getenv("NIGHTSHIFT_HOME"), filepath.Join(names...))
}

// helper runs one of the toolkit's, and fails as it did. Its refusal is an answer, which it has printed.
func helper(env []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		why, hint, _ := strings.Cut(string(exit.Stderr), "\nnightshift: hint: ")
		status := cli.Status(exit.ExitCode())
		if status < cli.Refused || status > cli.Stop {
			status = cli.Unknown
		}
		err = cli.Errorf(status, "%s", cmp.Or(strings.TrimSpace(strings.TrimPrefix(why, "nightshift: ")), exit.String())).Hint("%s", strings.TrimSpace(hint))
	}
	return strings.TrimSpace(string(out)), err
}

// shell runs a command under the limits of any other, and gives its exit status.
func (r *Run) shell(role, dir, log, text string, env []string, flags ...string) (int, error) {
	out, err := helper(env, toolkit("bin", "session"), append([]string{
		"run", "--role", role, "--dir", dir, "--out", log, "--timeout", max(timeoutOf(r.Experiment), defaultTimeout).String(), "--command", text,
	}, flags...)...)
	if cli.StatusOf(err) > cli.Refused {
		return 0, err
	}
	if out == "timeout" {
		return timedOut, nil
	}
	return strconv.Atoi(out)
}

// timedOut is the status that timeout(1) gives.
const timedOut = 124

func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// locked runs work while no other worker does so for the same folder.
func (r *Run) locked(dir string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(r.ctx, 20*time.Millisecond); err != nil {
		return cmp.Or(context.Cause(r.ctx), err)
	}
	return work()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// keep links a job's files into a session's evidence, which outlives the run directory.
func keep(from, to string, names map[string]string) error {
	err := os.MkdirAll(to, 0o700)
	for name, as := range names {
		source, target := filepath.Join(from, name), filepath.Join(to, as)
		if exists(source) && !exists(target) && os.Link(source, target) != nil {
			err = errors.Join(err, copyTree(source, target))
		}
	}
	return err
}

// sessionFiles names those of one session, as they are kept.
func sessionFiles(name string) map[string]string {
	files := map[string]string{}
	for _, ending := range strings.Fields(".prompt.md .jsonl .log .err .md .json") {
		files[name+ending] = name + ending
	}
	return files
}

func copyTree(from, to string) error {
	if err := errors.Join(sandbox.Remove(to), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	if out, err := exec.Command("cp", "-a", from, to).CombinedOutput(); err != nil {
		return cli.Errorf(cli.Unknown, "cannot copy %s: %s", from, out).Hint("check that the disk has room")
	}
	return nil
}

// note tells the journal how far the Experiment is.
func (r *Run) note(jobDir, format string, args ...any) error {
	all := len(r.Trials())
	text := fmt.Sprintf(format, args...) + fmt.Sprintf(" [%d of %d Trials]", all-len(r.Remaining()), all)
	return record.Add(jobDir, record.Event{Kind: record.KindNote, Text: text})
}
