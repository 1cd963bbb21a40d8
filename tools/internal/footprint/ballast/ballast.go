// Package ballast turns a test or a benchmark into a program that allocates a known amount.
package ballast

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Flag, as a program's first argument, makes Main obey the other arguments in order:
//
//	take=MIB   allocate and touch that much
//	free       give it all back
//	wait       print a line, then wait for a byte of input
//	sleep=MS   do nothing
//	work=N     rewrite all that is held, N times
//	run        run the remaining steps in a child
const Flag = "--ballast"

// Main returns at once unless Flag was given.
func Main() {
	if len(os.Args) < 2 || os.Args[1] != Flag {
		return
	}
	if err := obey(os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

// Command is the running program again, with steps to obey.
func Command(steps ...string) *exec.Cmd {
	self, _ := os.Executable()
	return exec.Command(self, append([]string{Flag}, steps...)...)
}

func obey(steps []string) (err error) {
	var held []byte
	for i, step := range steps {
		verb, number, _ := strings.Cut(step, "=")
		switch n, _ := strconv.Atoi(number); verb {
		case "take":
			held, err = unix.Mmap(-1, 0, n<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
			touch(held, os.Getpagesize())
		case "free":
			err = unix.Munmap(held)
		case "wait":
			fmt.Println("waiting")
			_, err = os.Stdin.Read(make([]byte, 1))
		case "sleep":
			time.Sleep(time.Duration(n) * time.Millisecond)
		case "work":
			for range n {
				touch(held, 64)
			}
		case "run":
			child := Command(steps[i+1:]...)
			child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
			return child.Run()
		default:
			err = fmt.Errorf("unknown step %q", step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func touch(memory []byte, stride int) {
	for i := 0; i < len(memory); i += stride {
		memory[i]++
	}
}
