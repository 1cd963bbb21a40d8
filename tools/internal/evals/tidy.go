package evals

import (
	"io/fs"
	"os"
	"path/filepath"

	"nightshift/tools/internal/cli"
)

// Tidy removes every attempt's repository once grading and rechecks are over, and otherwise does nothing.
func (e *Experiment) Tidy() error {
	if !e.settled() {
		return nil
	}
	dir := e.RepositoryDir("")
	// A build may have left folders that cannot be written.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	if err := os.RemoveAll(dir); err != nil {
		return cli.Errorf(cli.Unknown, "cannot remove the Trials' repositories: %w", err).Hint("remove %s by hand; the results are saved", dir)
	}
	return nil
}
