// Package session runs a harness or a command under limits of time and output, in an environment
// that cannot reach GitHub, and leaves none of its processes behind.
package session

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/sandbox"
	"nightshift/tools/internal/settings"
)

// setting is the Command's value or, run by hand, the table's default.
func setting(name string) string {
	row := slices.IndexFunc(settings.Table, func(s settings.Setting) bool { return s.Name == name })
	return cmp.Or(command.Setting(name), settings.Table[row].Default)
}

// fallBack gives each flag that was left out the value of a setting.
func fallBack(flags *cli.Flags, settingOf map[string]string) error {
	for flag, name := range settingOf {
		if value := setting(name); value != "" && flags.Lookup(flag) != nil && !flags.Changed(flag) {
			if err := flags.Set(flag, value); err != nil {
				return cli.Errorf(cli.BadInput, "%s: %w", name, err).Hint("correct it in loop/config")
			}
		}
	}
	return nil
}

func require(flags *cli.Flags, names ...string) error {
	for _, name := range names {
		if flags.Lookup(name).Value.String() == "" {
			return cli.Errorf(cli.BadInput, "--%s is required", name).Hint("--help lists the flags")
		}
	}
	return nil
}

// job is what a session and a command have in common.
type job struct {
	role, task, base string
	round            int
	dir, out, box    string
	timeout          time.Duration
}

func (j *job) addFlags(flags *cli.Flags, out string) {
	flags.StringVar(&j.role, "role", "", "becomes NIGHTSHIFT_ROLE")
	flags.StringVar(&j.task, "task", "", "becomes NIGHTSHIFT_TASK")
	flags.IntVar(&j.round, "round", 0, "becomes NIGHTSHIFT_ROUND")
	flags.StringVar(&j.base, "base", command.Setting("BASE"), "becomes NIGHTSHIFT_BASE")
	flags.StringVar(&j.dir, "dir", ".", "the working directory")
	flags.StringVar(&j.out, "out", "", out)
	flags.StringVar(&j.box, "sandbox", "", "run it in the sandbox that this folder describes")
	flags.DurationVar(&j.timeout, "timeout", 0, "how long it may run, by the wall clock")
}

func (j *job) check(flags *cli.Flags) error {
	if err := require(flags, "role", "out"); err != nil {
		return err
	}
	if j.timeout <= 0 {
		return cli.Errorf(cli.BadInput, "--timeout must be above zero").Hint("give a time such as 30m")
	}
	if info, err := os.Stat(j.dir); err != nil || !info.IsDir() {
		return cli.Errorf(cli.BadInput, "%s is not a directory", j.dir).Hint("check --dir")
	}
	return absolute(&j.dir, &j.out, &j.box)
}

// process prepares a command line, inside the job's sandbox if it has one.
func (j *job) process(argv ...string) *exec.Cmd {
	if j.box != "" {
		argv = sandbox.Box(j.box).Wrap(argv)
	}
	return exec.Command(argv[0], argv[1:]...)
}

// absolute keeps paths valid for a process that starts in another directory.
func absolute(paths ...*string) (err error) {
	for _, path := range paths {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return err
}

func openInput(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cli.Errorf(cli.BadInput, "%w", err).Hint("check the path")
	}
	return file, nil
}
