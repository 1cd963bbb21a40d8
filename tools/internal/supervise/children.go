package supervise

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
)

// A child Command inherits a locked file, and writes its status there as it ends. A free lock on an
// empty file is a child that was killed.
const (
	childrenDir    = "children"
	parentVariable = "NIGHTSHIFT_PARENT"
	reportFD       = 3
)

// Start runs a driver as a child of this Command, and does not wait for it.
func Start(name string, args []string) error {
	if err := errors.Join(command.Going(), os.MkdirAll(command.Path(childrenDir), 0o700)); err != nil {
		return err
	}
	report, err := os.Create(command.Path(childrenDir, name))
	if err != nil {
		return err
	}
	defer report.Close()
	if err := syscall.Flock(int(report.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	child := exec.Command(args[0], args[1:]...)
	child.Env = append(os.Environ(), parentVariable+"="+command.Dir())
	// Our standard error is the file that says why the parent stopped.
	child.Stdout, child.Stderr, child.ExtraFiles = os.Stdout, os.Stdout, []*os.File{report}
	return child.Start()
}

// adopt gives the scratch folder of the Command that started this one, if any, and the way to report to it.
func adopt() (parent string, report func(cli.Status)) {
	if parent = os.Getenv(parentVariable); parent == "" {
		return "", func(cli.Status) {}
	}
	_ = os.Unsetenv(parentVariable)
	syscall.CloseOnExec(reportFD)
	file := os.NewFile(reportFD, "report")
	return parent, func(status cli.Status) { fmt.Fprint(file, int(status)) }
}

// Wait gives the name and status of a child that has ended. Children stop when their parent does, so it needs no limit of its own.
func Wait() (string, cli.Status, error) {
	for ; command.Alive(command.Dir()); time.Sleep(20 * time.Millisecond) {
		children, _ := os.ReadDir(command.Path(childrenDir))
		if len(children) == 0 {
			return "", 0, cli.Errorf(cli.BadInput, "no child is running")
		}
		for _, child := range children {
			path := command.Path(childrenDir, child.Name())
			lock := flock.New(path)
			ended, err := lock.TryLock()
			if err = errors.Join(err, lock.Close()); err != nil {
				return "", 0, err
			}
			if !ended {
				continue
			}
			status, err := strconv.Atoi(strings.TrimSpace(command.Read(childrenDir, child.Name())))
			if err != nil {
				status = int(cli.Unknown)
			}
			return child.Name(), cli.Status(status), os.Remove(path)
		}
	}
	return "", 0, command.ErrOrphaned
}
