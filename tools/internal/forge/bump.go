package forge

import (
	"context"
	"os"
	"strconv"

	"nightshift/tools/internal/ci"
	"nightshift/tools/internal/github"
	"nightshift/tools/internal/job"
)

// OpenBump opens the pull request of a version bump, or brings the open one's body up to date.
// It gets none of our labels: no night is to take it up.
func (j Job) OpenBump(ctx context.Context) error {
	body, err := os.ReadFile(j.Path("pull.md"))
	if err != nil {
		return err
	}
	pull, err := j.GitHub.CreatePull(ctx, base(), j.Fact("branch"), j.Fact("subject"), string(body), false)
	if err == nil && j.Fact("reworded") != "" && pull.Body != string(body) {
		err = j.GitHub.EditPull(ctx, pull.Number, github.Vars{"body": string(body)})
	}
	if err != nil {
		return err
	}
	return j.Learn(map[string]string{"pr": strconv.Itoa(pull.Number), "url": pull.URL})
}

// WaitForBump is WaitForCI for a head that stays where it is: green counts even if the base has moved on.
func (j Job) WaitForBump(ctx context.Context, rerun bool) error {
	if err := j.Learn(map[string]string{"behind": "", "setback": ""}); err != nil {
		return err
	}
	waited := j.WaitForCI(ctx, rerun)
	if j.Fact("behind") == "" {
		return waited
	}
	sight, err := j.look(ctx)
	if err != nil || sight.Mergeable != "CONFLICTING" && Policy(j.Rules).Judge(sight.CI).Colour == ci.Green {
		return err
	}
	return j.Fail(job.Red, "it conflicts with "+base()+"\n")
}
