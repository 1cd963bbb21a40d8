package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/trace"
)

const runUsage = `session run --role verifier|setup|notify --out LOG --command TEXT [FLAG...]

Runs TEXT under sh -c, with both its streams in LOG, and prints its exit status or "timeout".
A notify command keeps your whole environment, and still runs after a stop or the deadline.
Status: 0 it exited 0, 1 it did not, 3 the machine slept or its disk is full, 4 stopped.`

// Run is the verb that runs a shell command.
func Run(args []string) error {
	var j job
	flags := cli.NewFlags(runUsage)
	j.addFlags(flags, "the log")
	text := flags.String("command", "", "the shell command")
	stdin := flags.String("stdin", os.DevNull, "the file on its standard input")
	if _, err := flags.Parse(args, 0, 0); err != nil {
		return err
	}
	if err := cmp.Or(fallBack(flags, map[string]string{"timeout": "CHECK_TIMEOUT"}), require(flags, "command"), j.check(flags)); err != nil {
		return err
	}
	input, err := openInput(*stdin)
	if err != nil {
		return err
	}
	defer input.Close()
	log, err := createLog(j.out)
	if err != nil {
		return err
	}

	cmd := j.process("sh", "-c", *text)
	cmd.Dir, cmd.Stdin = j.dir, input
	lifetime := untilKilled
	if j.role != "notify" {
		lifetime, cmd.Env = stoppable, j.environment(false).list()
	}
	exit, cut := watched{cmd: cmd, stdout: log, timeout: j.timeout}.run(lifetime())

	// A command that was cut short has neither a green status nor a green last line.
	note := ""
	if cut != nil {
		exit, note = max(exit, 1), fmt.Sprintf("nightshift: the %s was ended: %s", j.role, j.describe(cut))
	}
	err = log.close(note)
	if errors.Is(cut, errTimeout) || errors.Is(cut, errSlept) {
		fmt.Println(trace.Timeout)
	} else {
		fmt.Println(exit)
	}
	return cmp.Or(stopOf(cut), err, j.verdict(exit, cut))
}

func (j *job) verdict(exit int, cut error) error {
	switch {
	case errors.Is(cut, errSlept):
		return sleptThrough(j.role)
	case errors.Is(cut, errNoStart):
		return cli.Errorf(cli.Unknown, "cannot run the %s: %s", j.role, j.describe(cut)).Hint("check that sh is in PATH")
	case exit != 0:
		return cmp.Or(diskFull(j.dir, os.TempDir()), cli.Quietly(cli.Refused))
	}
	return nil
}

func (j *job) describe(cut error) string {
	if errors.Is(cut, errTimeout) {
		return "it ran past its limit of " + j.timeout.String()
	}
	return trace.Brief(cmp.Or(stopOf(cut), cut).Error())
}
