package clone

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"nightshift/tools/internal/command"
)

// ClaimWorktree names a worktree that is this Command's while it lives. It prefers the one in which
// a killed run left the branch, and otherwise the first that is free, whose build output is warmest.
func (c *Clone) ClaimWorktree(ctx context.Context, branch string) (name string, err error) {
	owners := filepath.Join(c.Dir, "owners")
	err = c.Locked(ctx, func() error {
		for n := 1; ; n++ {
			next := fmt.Sprint("job-", n)
			owner := command.ReadIn(owners, next)
			onBranch := command.ReadIn(c.Dir, "worktrees", next, "HEAD") == "ref: refs/heads/"+branch
			if (owner == "" || !command.Alive(owner)) && (name == "" || onBranch) {
				name = next
			}
			if owner == "" {
				break
			}
		}
		if err := os.MkdirAll(owners, 0o700); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(owners, name), []byte(command.Dir()), 0o600)
	})
	return name, err
}
