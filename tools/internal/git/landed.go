package git

import (
	"context"
	"strings"
)

// Landing finds the commit of base that brought in head's work, or "". It asks git alone, for the
// times when GitHub made a merge and still shows the pull request as open. Whatever the merge
// method, that commit has head's tree, because nothing else is ever merged.
func (r Repo) Landing(ctx context.Context, head, base string) (string, error) {
	tree, err := r.Run(ctx, "rev-parse", head+"^{tree}")
	if err != nil {
		return "", err
	}
	log, err := r.Run(ctx, "rev-list", "--reverse", "--no-commit-header", "--format=%T %H", base, "^"+head)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(log) {
		commit, same := strings.CutPrefix(strings.TrimSpace(line), tree+" ")
		if !same {
			continue
		}
		// A branch without changes has the tree of any commit that went back to where it began.
		changed, err := r.Run(ctx, "diff", "--no-ext-diff", "--name-only", commit+"^..."+head, "--")
		if err != nil {
			return "", err
		}
		if changed != "" {
			return commit, nil
		}
	}
	return "", nil
}
