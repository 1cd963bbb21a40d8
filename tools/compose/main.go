// Command compose writes a job's prompts and the text of its pull request.
package main

import (
	"context"
	"path/filepath"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/compose"
	"nightshift/tools/internal/git"
	"nightshift/tools/internal/job"
)

func main() {
	dir := filepath.Join(command.Setting("WORKTREE"), "clone.git")
	ctx, clone := context.Background(), git.Repo{Dir: dir, Env: []string{"GIT_DIR=" + dir}}
	cli.Main(cli.Verbs("compose",
		cli.Operands("compose", "generator JOB OUT", "write the prompt for doing or repairing the work", 2, 2, func(args []string) error {
			return compose.Generator(ctx, clone, job.Dir(args[0]), args[1])
		}),
		cli.Operands("compose", "skeptic JOB OUT DIFFS", "write the prompt for a review, and a large diff into a folder", 3, 3, func(args []string) error {
			return compose.Skeptic(ctx, clone, job.Dir(args[0]), args[1], args[2])
		}),
		cli.Operands("compose", "pull JOB LABEL", "write the pull request's body", 2, 2, func(args []string) error {
			return compose.Pull(job.Dir(args[0]), args[1])
		}),
	))
}
