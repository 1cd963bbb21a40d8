package resources

import (
	"context"
	"strings"
	"testing"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "resources", nil) }

func TestJudge(t *testing.T) {
	memory, load := &Memory{AvailableMB: 100}, &Load{PerCPUPercent: 50}
	for _, c := range []struct {
		limits Limits
		memory *Memory
		load   *Load
		want   State
	}{
		{Limits{}, nil, nil, Off},
		{Limits{100, 50}, memory, load, Allowed},
		{Limits{101, 50}, memory, load, Delayed},
		{Limits{100, 49}, memory, load, Delayed},
		{Limits{100, 0}, memory, nil, Allowed},
		{Limits{101, 50}, memory, nil, Unavailable},
		{Limits{1, 0}, nil, load, Unavailable},
	} {
		if got := judge(c.limits, c.memory, c.load); got.State != c.want || got.MayStart != (c.want == Off || c.want == Allowed) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestWaitEndsWithTheCommandAndSaysWhy(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("NIGHTSHIFT_RESOURCES_MIN_AVAILABLE_MEMORY_MB", "999999999")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cli.Errorf(cli.Stop, "the deadline has passed"))
	if err := Wait(ctx); cli.StatusOf(err) != cli.Stop || !strings.Contains(err.Error(), "passed (host limits delay") {
		t.Fatal(err)
	}
}
