package forge

import (
	"context"
	"errors"
	"net/http"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/github"
	"nightshift/tools/internal/job"
)

// Merge merges the job's head into the base as it was at the fact tip, and notes the fact merge.
func (j Job) Merge(ctx context.Context) error {
	method, err := j.Rules.Method(base(), command.Setting("MERGE_METHOD"))
	if err != nil {
		return err
	}
	attempts, refusals := 0, 0
	return command.Retry(ctx, func() error {
		// The last attempt may have merged, whatever it answered.
		if attempts++; attempts > 1 {
			if merged, err := j.recheck(ctx); merged || err != nil {
				return err
			}
		}
		commit, err := j.GitHub.Merge(ctx, j.Number("pr"), j.Fact("head"), method)
		if err == nil {
			logf("merged #%s as %s, by %s", j.Fact("pr"), commit, method)
			return j.Learn(map[string]string{"merge": commit})
		}
		logf("%v", err)
		if !github.Refused(err, http.StatusMethodNotAllowed) && !github.Refused(err, http.StatusConflict) {
			return err
		}
		// GitHub also answers so while it is still working out whether it can merge.
		if refusals++; refusals <= 4 {
			return &command.Transient{Err: err}
		}
		return cli.Errorf(cli.Refused, "pull request #%s is green, but cannot be merged: %w", j.Fact("pr"), err).
			Hint("see to that at %s, and the next start merges it", j.Fact("url"))
	})
}

func (j Job) recheck(ctx context.Context) (merged bool, err error) {
	sight, err := j.look(ctx)
	switch {
	case sight.State == "MERGED" && sight.HeadRefOid == j.Fact("head"):
		return true, j.Learn(map[string]string{"merge": sight.MergeCommit.Oid, "setback": ""})
	case err != nil:
		return false, err
	case sight.BaseRef.Target.Oid != j.Fact("tip"):
		return false, j.Setback(job.Moved, errors.New("the base moved"))
	}
	return false, j.mergeable(sight)
}

// Queue hands the job to the base's merge queue, which tests the tree that it will merge, and waits.
func (j Job) Queue(ctx context.Context) error {
	limit, start := command.Duration("MERGE_TIMEOUT", 0), wallNow()
	var pause backoff
	var refusal error
	for asked, absent := false, 0; ; {
		sight, err := j.look(ctx)
		switch {
		case sight.State == "MERGED" && sight.HeadRefOid == j.Fact("head"):
			return j.Learn(map[string]string{"merge": sight.MergeCommit.Oid, "setback": ""})
		case err != nil:
			return err
		case sight.IsInMergeQueue:
			asked, absent, refusal = true, 0, nil
		case !asked:
			// A refusal may only mean that an attempt whose reply was lost got it in.
			asked, refusal = true, j.GitHub.Enqueue(ctx, sight.Pull, j.Fact("head"))
			continue
		case refusal != nil:
			return refusal
		case absent < 3: // it leaves the queue a moment before it reads as merged
			absent++
		default:
			return j.Fail(job.Red, "the merge queue dropped the pull request\n\nIts timeline says which check failed.\n")
		}
		if wallNow().Sub(start) >= limit {
			return cli.Errorf(cli.Unknown, "pull request #%d is still in the merge queue after %s", sight.Number, limit).Hint("the next start carries on with it")
		}
		if err := pause.wait(ctx); err != nil {
			return err
		}
	}
}
