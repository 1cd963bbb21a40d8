package footprint

import (
	"context"
	"time"

	"nightshift/tools/internal/cli"
)

// Meter watches the descendants of this process, for a caller that starts and reaps them itself.
type Meter struct{ meter }

// NewMeter must be called before the first of them starts.
func NewMeter() (*Meter, error) {
	tree, err := newTree()
	if err != nil {
		return nil, cli.Errorf(cli.Unknown, "cannot read this system's memory accounting: %w", err)
	}
	return &Meter{meter{tree: tree, started: time.Now()}}, nil
}

// Passes returns true as soon as they have held more than limit bytes, or false when ctx ends.
func (m *Meter) Passes(ctx context.Context, limit int64) bool {
	for pause := restPause; m.peak <= limit; pause = m.tick() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}
