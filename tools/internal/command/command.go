// Package command is what a helper knows of the Command that it runs under.
//
// supervise gives each Command a scratch folder, named by NIGHTSHIFT_RUN, and holds a kernel
// lock in it for as long as it lives. Run by hand, a helper has no folder and is never stopped.
package command

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nightshift/tools/internal/cli"
)

// Files in the scratch folder.
const (
	AliveLock    = "alive"    // locked while supervise lives
	StopFile     = "stop"     // says why the Command must stop in order
	DeadlineFile = "deadline" // Unix seconds
	ParentFile   = "parent"   // the scratch folder of the Command that started this one
	SlotFile     = "slot"     // the repository, if the Command counts toward its Command limit
	PassFile     = "pass"     // the kind of Pass, if it is one
	SettingsDir  = "settings" // one file for each setting
	LeaseFile    = "lease"    // there while the Command holds a reservation
)

// Marker is in the environment of every process of a Command, with the Command's id as its value.
const Marker = "NIGHTSHIFT_COMMAND"

// RootVariable moves Root, so that a rehearsal's Commands and real ones do not count against each other.
const RootVariable = "NIGHTSHIFT_RUN_ROOT"

// ErrOrphaned is the cause of a context that ended because supervise was killed.
var ErrOrphaned = cli.Errorf(cli.Unknown, "the command was killed")

// Dir is the scratch folder, or "" outside a Command.
func Dir() string { return os.Getenv("NIGHTSHIFT_RUN") }

// Path names a file in the scratch folder.
func Path(names ...string) string { return filepath.Join(Dir(), filepath.Join(names...)) }

// Read gives a file of the scratch folder without its last newline, or "" if there is none.
func Read(names ...string) string { return ReadIn(Dir(), names...) }

// ReadIn is Read for any Command's scratch folder.
func ReadIn(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(dir, filepath.Join(names...)))
	return strings.TrimSuffix(string(text), "\n")
}

// Family gives the scratch folders of this Command and of those that started it, nearest first.
func Family() (dirs []string) {
	for dir := Dir(); dir != ""; dir = ReadIn(dir, ParentFile) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// Setting gives a value from the Command's snapshot, already checked and in its normal form.
func Setting(name string) string { return Read(SettingsDir, name) }

// Deadline is when the Command must stop, or the zero time.
func Deadline() time.Time {
	seconds, err := strconv.ParseInt(Read(DeadlineFile), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// Alive reports whether the Command that owns a scratch folder still runs.
func Alive(dir string) bool {
	lock := flock.New(filepath.Join(dir, AliveLock), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Going is nil while the Command may start more work, and otherwise says why not.
func Going() error {
	for _, dir := range Family() {
		if !Alive(dir) {
			return ErrOrphaned
		}
		if why := ReadIn(dir, StopFile); why != "" {
			return cli.Errorf(cli.Stop, "%s", why).Hint("the next start carries on from here")
		}
	}
	if end := Deadline(); !end.IsZero() && !time.Now().Before(end) {
		return cli.Errorf(cli.Stop, "the deadline has passed").Hint("the next start carries on from here")
	}
	return nil
}

// Context ends, with Going's error as its cause, when the Command must stop.
// It polls, because a timer does not run while a laptop sleeps.
func Context() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(context.Background())
	if err := Going(); err != nil {
		cancel(err)
	}
	go func() {
		for Sleep(ctx, 100*time.Millisecond) == nil {
			if err := Going(); err != nil {
				cancel(err)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Sleep waits, or returns the cause of the context's end.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// Lingering is Context for short work that is better finished than cut off, such as a push:
// after a request to stop it lasts for grace.
func Lingering(grace time.Duration) (context.Context, context.CancelFunc) {
	going, release := Context()
	ctx, cancel := context.WithCancelCause(context.Background())
	if cause := context.Cause(going); errors.Is(cause, ErrOrphaned) {
		cancel(cause)
	}
	context.AfterFunc(going, func() {
		cause := context.Cause(going)
		if !errors.Is(cause, ErrOrphaned) {
			_ = Sleep(ctx, grace)
		}
		cancel(cause)
	})
	return ctx, func() { cancel(nil); release() }
}

// Duration gives a setting that is a length of time, or otherwise outside a Command.
func Duration(name string, otherwise time.Duration) time.Duration {
	if d, err := time.ParseDuration(Setting(name)); err == nil {
		return d
	}
	return otherwise
}

// Write replaces a file of the scratch folder.
func Write(name, text string) error { return os.WriteFile(Path(name), []byte(text+"\n"), 0o600) }

// Root holds the scratch folders of this account's Commands. It is not in the temporary directory,
// which a sandboxed agent may write.
func Root() (string, error) {
	if root := os.Getenv(RootVariable); filepath.IsAbs(root) {
		return root, nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "nightshift", "run"), err
}
