package session

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"nightshift/tools/internal/cli"
)

// outputLimit bounds each stream of a process.
const outputLimit = 64 << 20

var errOverflow = fmt.Errorf("its output passed the limit of %d MiB", outputLimit>>20)

// capture copies a process's pipes to writers, and never waits for whoever else holds them open.
type capture struct {
	pipes   []*os.File
	copying sync.WaitGroup
	heard   atomic.Bool
	failure atomic.Pointer[error]
	cancel  func(cause error) // gets each error of a writer; the copying goes on
}

// pipe gives the end for the process, which the caller closes.
func (c *capture) pipe(to io.Writer) (*os.File, error) {
	from, end, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c.pipes = append(c.pipes, from)
	c.copying.Go(func() { c.copy(to, from) })
	return end, nil
}

func (c *capture) copy(to io.Writer, from *os.File) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			break
		}
		c.deliver(to, buffer[:n])
	}
	// After a deadline, take what the pipe still holds. The count bounds a writer that never stops.
	if raw, err := from.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			for range 16 {
				n, _ := syscall.Read(int(fd), buffer)
				if n <= 0 {
					return
				}
				c.deliver(to, buffer[:n])
			}
		})
	}
}

func (c *capture) deliver(to io.Writer, chunk []byte) {
	c.heard.Store(true)
	if _, err := to.Write(chunk); err != nil {
		c.failure.CompareAndSwap(nil, &err)
		c.cancel(err)
	}
}

// drain copies until the pipes close or the time is up, and gives the first error of a writer.
func (c *capture) drain(limit time.Duration) error {
	for _, pipe := range c.pipes {
		_ = pipe.SetReadDeadline(time.Now().Add(limit))
	}
	c.copying.Wait()
	if err := c.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *capture) close() {
	for _, pipe := range c.pipes {
		pipe.Close()
	}
}

// logFile keeps a stream, up to outputLimit.
type logFile struct {
	file    *os.File
	size    int
	midLine bool
}

func createLog(path string) (*logFile, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	return &logFile{file: file}, unwritable(err)
}

func (l *logFile) Write(chunk []byte) (int, error) {
	n, err := l.file.Write(chunk[:min(len(chunk), outputLimit-l.size)])
	if l.size += n; n > 0 {
		l.midLine = chunk[n-1] != '\n'
	}
	if n < len(chunk) {
		return n, cmp.Or(unwritable(err), errOverflow)
	}
	return n, nil
}

// close ends the log with a note, if there is one, on a line of its own.
func (l *logFile) close(note string) error {
	var err error
	if note != "" && l.midLine {
		note = "\n" + note
	}
	if note != "" {
		_, err = l.file.WriteString(note + "\n")
	}
	return unwritable(cmp.Or(err, l.file.Close()))
}

func unwritable(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return cli.Errorf(cli.Unknown, "the disk is full: %w", err).Hint("free some space; the next start carries on from here")
	}
	return cli.Errorf(cli.Unknown, "%w", err).Hint("check that the folder exists and that you may write in it")
}

// diskFull is for a process that failed: with no room to write, that was not the task's fault.
func diskFull(dirs ...string) error {
	for _, dir := range dirs {
		var disk syscall.Statfs_t
		if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		if disk.Bavail*uint64(disk.Bsize) < 1<<20 || disk.Files > 0 && disk.Ffree == 0 {
			return unwritable(fmt.Errorf("%s: %w", dir, syscall.ENOSPC))
		}
	}
	return nil
}
