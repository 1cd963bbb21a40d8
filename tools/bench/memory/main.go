// Command memory measures memory-probe's error on known allocations, and its overhead.
package main

import (
	"fmt"
	"log"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"nightshift/tools/internal/bench"
	"nightshift/tools/internal/footprint/ballast"
)

const (
	probe   = "bin/memory-probe"
	gnuTime = "/usr/bin/time"
)

func main() {
	ballast.Main()
	accuracy()
	fmt.Println()
	overhead()
}

func accuracy() {
	bench.Header("program", "allocated", "memory-probe", "error", "GNU time")
	for _, c := range []struct {
		name, steps string
		mib         float64
	}{
		{"holds", "take=500 sleep=200", 500},
		{"spikes and frees", "take=500 free sleep=200", 500},
		{"spikes and exits", "take=500", 500},
		{"holds while a child spikes and exits", "take=300 run take=200", 500},
		{"three processes hold", "take=200 run take=200 run take=200 sleep=200", 600},
		{"frees, then a child spikes", "take=500 free run take=400", 500},
	} {
		argv := ballast.Command(strings.Fields(c.steps)...).Args
		ours, err := firstNumber(probe, argv...)
		if err != nil {
			log.Fatal(err)
		}
		peer := "absent"
		if kib, err := firstNumber(gnuTime, append([]string{"-f", "%M"}, argv...)...); err == nil {
			peer = fmt.Sprintf("%.1f MiB", kib/1024)
		}
		bench.Row(c.name, fmt.Sprintf("%.0f MiB", c.mib), fmt.Sprintf("%.1f MiB", ours), percent(ours/c.mib-1), peer)
	}
}

func overhead() {
	bench.Header("program", "alone", "under memory-probe", "overhead", "the probe's processor time")
	for _, c := range [][2]string{
		{"computes", "take=1 work=150000"},
		{"three processes, one computes", "take=100 run take=100 run take=1 work=150000"},
	} {
		argv := ballast.Command(strings.Fields(c[1])...).Args
		times, err := bench.Medians(7,
			func() error { return exec.Command(argv[0], argv[1:]...).Run() },
			func() error { return exec.Command(probe, argv...).Run() })
		if err != nil {
			log.Fatal(err)
		}
		// The same tree asleep uses no processor, so what the sleep adds is the probe's.
		resting, _, _ := strings.Cut(c[1], " work")
		cost := processorTime(resting+" sleep=5000") - processorTime(resting)
		bench.Row(c[0], bench.Millis(times[0]), bench.Millis(times[1]),
			percent(times[1].Seconds()/times[0].Seconds()-1), fmt.Sprintf("%.1f%% of a core", cost.Seconds()/5*100))
	}
}

func processorTime(steps string) time.Duration {
	cmd := exec.Command(probe, ballast.Command(strings.Fields(steps)...).Args...)
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func firstNumber(program string, args ...string) (float64, error) {
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s: %w: %s", program, err, out)
	}
	number, _, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return strconv.ParseFloat(number, 64)
}

func percent(fraction float64) string { return fmt.Sprintf("%+.1f%%", fraction*100) }
