// Command speech times wer-score beside jiwer, and der-score beside md-eval.
// It fails if they disagree on a score.
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/cli"
)

//go:embed jiwer_peer.py
var jiwerPeer string

type job struct{ name, ref, hyp, uem string }

func main() { cli.Main(run) }

func run([]string) error {
	dir, err := os.MkdirTemp("", "bench-speech")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	var words, turns []job
	if cases := os.Getenv("NIGHTSHIFT_TEST_CASES"); cases == "" {
		fmt.Print("The real recordings are absent: set NIGHTSHIFT_TEST_CASES.\n\n")
	} else {
		for _, c := range [][2]string{
			{"four utterances", "librispeech-1089-whisper"},
			{"short call, 13% WER", "earnings21-4386541-google"},
			{"hour-long call, 58% WER", "earnings21-4320211-kaldi"},
			{"the same in 415 sentences", "earnings21-4320211-sentences"},
		} {
			stem := filepath.Join(cases, "speech", "wer", c[1])
			words = append(words, job{name: c[0], ref: stem + ".ref.trn", hyp: stem + ".hyp.trn"})
		}
		for _, c := range [][2]string{{"five-minute clip", "ami-ES2005a-vbx"}, {"one meeting", "ami-EN2002a-rpn"}, {"16 meetings", "ami-test16-sc"}} {
			stem := filepath.Join(cases, "speech", "der", c[1])
			turns = append(turns, job{c[0], stem + ".ref.rttm", stem + ".hyp.rttm", stem + ".uem"})
		}
	}
	m := maker{dir: dir, random: rand.New(rand.NewPCG(1, 1))}
	words = append(words,
		m.trn("100,000 words, 10% wrong", 1, 100_000, 0.1), m.trn("100,000 words, 60% wrong", 1, 100_000, 0.6),
		m.trn("100,000 words, unrelated", 1, 100_000, 1), m.trn("20,000 utterances", 20_000, 20, 0.1),
		m.folders("5,000 small files", 5_000))
	turns = append(turns, m.rttm("2,000 short recordings", 2_000, 10, 4), m.rttm("300 speakers", 1, 10_000, 300))
	if m.err != nil {
		return m.err
	}

	bench.Header("WER", "wer-score", "memory, at most", "jiwer", "ratio", "jiwer in process", "ratio")
	for _, j := range words {
		if err := timeWER(j); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	fmt.Println()
	bench.Header("DER (UEM, collar 0.25)", "der-score", "memory, at most", "md-eval", "ratio")
	for _, j := range turns {
		if err := timeDER(j); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	return nil
}

// process is a command line, and what its last run gave.
type process struct {
	args   []string
	output string
	peak   int64 // never less than this program's own, which a child inherits
}

func command(args ...string) *process { return &process{args: args} }

func (p *process) run() error {
	cmd := exec.Command(p.args[0], p.args[1:]...)
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", p.args[0], err)
	}
	p.output, p.peak = string(output), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		p.peak <<= 10
	}
	return nil
}

func (p *process) memory() string { return fmt.Sprintf("%d MiB", p.peak>>20) }

func (p *process) total() (total struct{ Errors, DER float64 }, err error) {
	err = json.Unmarshal([]byte(p.output), &struct{ Total any }{&total})
	return total, err
}

// race gives each process's median time, over as many rounds as fit in about two seconds.
func race(processes ...*process) ([]time.Duration, int, error) {
	var runs []func() error
	start := time.Now()
	for _, p := range processes {
		if err := p.run(); err != nil {
			return nil, 0, err
		}
		runs = append(runs, p.run)
	}
	rounds := min(max(int(2*time.Second/time.Since(start)), 3), 31)
	times, err := bench.Medians(rounds, runs...)
	return times, rounds, err
}

// alone prints the row of a scorer whose peer is not installed.
func alone(j job, ours *process, peer string) error {
	times, _, err := race(ours)
	if err == nil {
		bench.Row(j.name, bench.Millis(times[0]), ours.memory(), peer+" is absent")
	}
	return err
}

func timeWER(j job) error {
	ours := command("bin/wer-score", "--json", j.ref, j.hyp)
	python := os.Getenv("NIGHTSHIFT_TEST_PYTHON")
	if python == "" {
		return alone(j, ours, "jiwer")
	}
	times, rounds, err := race(ours, command(python, "-c", jiwerPeer, j.ref, j.hyp, "1"))
	if err != nil {
		return err
	}
	warm := command(python, "-c", jiwerPeer, j.ref, j.hyp, fmt.Sprint(rounds))
	if err := warm.run(); err != nil {
		return err
	}
	var errors float64
	var inProcess time.Duration
	if _, err := fmt.Sscan(warm.output, &errors, &inProcess); err != nil {
		return err
	}
	if total, err := ours.total(); err != nil || total.Errors != errors {
		return fmt.Errorf("jiwer counts %v errors, but wer-score printed %s", errors, ours.output)
	}
	bench.Row(j.name, bench.Millis(times[0]), ours.memory(), bench.Millis(times[1]), bench.Ratio(times[1], times[0]),
		bench.Millis(inProcess), bench.Ratio(inProcess, times[0]))
	return nil
}

func timeDER(j job) error {
	ours := command("bin/der-score", "--json", j.ref, j.hyp, "--uem", j.uem, "--collar", "0.25")
	if _, err := exec.LookPath("sctk"); err != nil {
		return alone(j, ours, "md-eval")
	}
	peer := command("sctk", "md-eval", "-r", j.ref, "-s", j.hyp, "-u", j.uem, "-c", "0.25")
	times, _, err := race(ours, peer)
	if err != nil {
		return err
	}
	var rate float64
	_, rest, _ := strings.Cut(peer.output, "OVERALL SPEAKER DIARIZATION ERROR =")
	if _, err := fmt.Sscan(rest, &rate); err != nil {
		return err
	}
	if total, err := ours.total(); err != nil || math.Abs(total.DER-rate) > 0.01 {
		return fmt.Errorf("md-eval gives %v, but der-score printed %s", rate, ours.output)
	}
	bench.Row(j.name, bench.Millis(times[0]), ours.memory(), bench.Millis(times[1]), bench.Ratio(times[1], times[0]))
	return nil
}
