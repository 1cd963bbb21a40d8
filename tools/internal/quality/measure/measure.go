// Package measure runs a project's commands and turns what they print into rows.
package measure

import (
	"context"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/fixture"
	"nightshift/tools/internal/fixture/progress"
	"nightshift/tools/internal/quality"
)

// Run measures one suite. The fixture's path is taken from the working directory, and the
// project's command runs in the folder code.
func Run(ctx context.Context, suite quality.Suite, code string) (*quality.Baseline, error) {
	m := &measurement{Suite: suite, code: code}
	if suite.Kind == quality.Custom {
		return m.custom(ctx)
	}
	var err error
	if m.folder, err = Fixture(ctx, suite); err != nil {
		return nil, err
	}
	if m.folder.Digest == "" {
		return nil, cli.Errorf(cli.BadInput, "%s is one recording, with no reference", suite.Fixture).Hint("name its folder")
	}
	if m.scratch, err = os.MkdirTemp("", "nightshift-measure-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(m.scratch)
	m.result = quality.NewBaseline(suite.Better, m.folder.Digest)
	if suite.Kind == quality.Words {
		return m.result, m.words(ctx)
	}
	return m.result, m.speakers(ctx)
}

// Fixture opens a suite's fixture, with absolute paths.
func Fixture(ctx context.Context, suite quality.Suite) (*fixture.Folder, error) {
	path, err := filepath.Abs(suite.Fixture)
	if err != nil {
		return nil, err
	}
	return fixture.Open(ctx, path)
}

type measurement struct {
	quality.Suite
	code, scratch string
	folder        *fixture.Folder
	result        *quality.Baseline
}

// each does jobs 0 to n-1, JOBS at a time, and starts no more after one has failed.
func (m *measurement) each(ctx context.Context, n int, do func(job int) error) error {
	bar := progress.Start(m.Name, int64(n))
	defer bar.End()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(m.Jobs)
	for job := range n {
		group.Go(func() error {
			defer bar.Add(1)
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(job)
		})
	}
	return group.Wait()
}

// rate records a speaker's or a meeting's error rate.
func (m *measurement) rate(row string, percent float64) {
	if row == quality.Total {
		row = "(" + row + ")"
	}
	m.result.Rows[row] = hundredths(percent)
}

func hundredths(percent float64) float64 { return math.Round(percent*100) / 100 }

// write makes a file in the scratch folder.
func (m *measurement) write(name, text string) error {
	path := filepath.Join(m.scratch, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
