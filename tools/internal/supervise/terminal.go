package supervise

import (
	"fmt"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"golang.org/x/sys/unix"

	"nightshift/tools/internal/record"
)

const erase = "\r\x1b[K"

// statusLine shows, under the journal's lines, what the Command is doing. Off a terminal it never ticks.
type statusLine struct {
	ticks <-chan time.Time
	drawn bool
}

func newStatusLine(wanted bool) *statusLine {
	if !wanted || !isatty.IsTerminal(os.Stdout.Fd()) || os.Getenv("TERM") == "dumb" {
		return &statusLine{}
	}
	return &statusLine{ticks: time.Tick(250 * time.Millisecond)}
}

func (s *statusLine) draw() {
	text := []rune(record.Progress(time.Now()))
	if len(text) == 0 {
		return
	}
	// A line that wrapped could not be erased.
	if size, err := unix.IoctlGetWinsize(int(os.Stdout.Fd()), unix.TIOCGWINSZ); err == nil && size.Col > 1 {
		text = text[:min(len(text), int(size.Col)-1)]
	}
	s.drawn = true
	fmt.Print(erase + string(text))
}

func (s *statusLine) clear() {
	if s.drawn {
		fmt.Print(erase)
	}
}

func (s *statusLine) say(text string) {
	if s.ticks != nil {
		fmt.Println(erase + text)
	}
}
