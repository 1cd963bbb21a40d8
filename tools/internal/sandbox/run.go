package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/userconfig"
)

// notStarted is the exit status that env and timeout also keep for a failure of their own.
const notStarted = 125

// Run runs argv in the working directory, and gives an error that carries its exit status.
func (b Box) Run(spec Spec, argv []string) error {
	config, err := userconfig.Load()
	if err != nil {
		return err
	}
	result := Result{Version: 1}
	err = b.run(spec, config, argv, &result)
	if !result.Started {
		err = cmp.Or(err, errors.New("the sandbox could not start "+argv[0]))
		failure := cli.Errorf(notStarted, "%w", err)
		if known, ok := errors.AsType[*cli.Error](err); ok {
			failure.Remedy = known.Remedy
		}
		result.Status, result.Problem, err = notStarted, err.Error(), failure
	} else if result.Capped {
		result.Status = 128 + int(syscall.SIGKILL)
		err = cli.Errorf(cli.Status(result.Status), "the command passed its memory cap of %d MiB", config.Sandbox.MemoryMaxMB).
			Hint("raise memory_max_mb under [sandbox] in %s", userconfig.Path())
	}
	return cmp.Or(b.write("result.json", result), err, cli.Quietly(cli.Status(result.Status)))
}

func (b Box) run(spec Spec, config userconfig.Config, argv []string, result *Result) error {
	bwrap, err := findBwrap()
	if err != nil {
		return err
	}
	v, err := b.furnish(spec, config)
	if err != nil {
		return err
	}
	if len(v.hosts) > 0 {
		relay, err := serveRelay(b.scratch("own"), v.hosts)
		if err != nil {
			return err
		}
		defer relay.Close()
	}
	options, err := v.options()
	if err != nil {
		return err
	}
	// One pipe carries interrupts in, and closes if we die. The other says that the command has started.
	theirInterrupts, interrupts, err1 := os.Pipe()
	started, theirStarted, err2 := os.Pipe()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	cmd := exec.Command(bwrap, slices.Concat(options, []string{"--", ownProgram, "inside"}, v.insideFlags(), []string{"--"}, argv)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = v.environment(), os.Stdin, os.Stdout, os.Stderr
	cmd.ExtraFiles = []*os.File{theirInterrupts, theirStarted}
	// A signal to our group would end bwrap at once, before the harness could report its cost.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		for sig := range signals {
			_, _ = interrupts.Write([]byte{byte(sig.(syscall.Signal))}) // it may have just ended
		}
	}()

	limit, err := newLimit(config)
	if err != nil {
		return err
	}
	result.Cap = limit.method()
	runtime.LockOSThread() // bwrap dies with the thread that started it
	defer runtime.UnlockOSThread()
	if err := errors.Join(cmd.Start(), theirInterrupts.Close(), theirStarted.Close()); err != nil {
		return err
	}
	ctx, ended := context.WithCancel(context.Background())
	capped := make(chan bool)
	go func() { capped <- limit.enforce(ctx, cmd.Process) }()
	word, _ := io.ReadAll(started)
	if result.Started = len(word) > 0; result.Started {
		// From here on, a sandbox that is killed outright shows as one that did start.
		result.Status = 128 + int(syscall.SIGKILL)
		err = b.write("result.json", result)
	}
	_ = cmd.Wait() // the status says it all
	ended()
	result.Status, result.Capped = statusOf(cmd.ProcessState), <-capped
	result.Started = result.Started || result.Capped
	return err
}

func statusOf(state *os.ProcessState) int {
	if how := state.Sys().(syscall.WaitStatus); how.Signaled() {
		return 128 + int(how.Signal())
	}
	return state.ExitCode()
}
