package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nightshift/tools/internal/ci"
)

// PushRun is a workflow run that the push of a branch or a tag started.
type PushRun struct {
	ID                             int64
	Name, Path, Status, Conclusion string
	Commit                         string    `json:"head_sha"`
	Attempt                        int       `json:"run_attempt"`
	URL                            string    `json:"html_url"`
	Created                        time.Time `json:"created_at"`
}

// Check is the run as package ci judges it. Its file tells workflows apart: a name need not.
func (r PushRun) Check() ci.Check {
	file, _, _ := strings.Cut(r.Path, "@")
	outcome := result(strings.ToUpper(r.Status), strings.ToUpper(r.Conclusion))
	return ci.Check{Run: r.ID, Name: r.Name, Workflow: file, Result: outcome, Started: r.Created, URL: r.URL}
}

// PushRuns gives the newest hundred runs for pushes of a branch or a tag; with a commit, only its own.
func (c *Client) PushRuns(ctx context.Context, ref, commit string) ([]PushRun, error) {
	query := url.Values{"event": {"push"}, "branch": {ref}, "per_page": {"100"}, "exclude_pull_requests": {"true"}}
	if commit != "" {
		query.Set("head_sha", commit)
	}
	var list struct {
		Runs []PushRun `json:"workflow_runs"`
	}
	err := c.REST(ctx, http.MethodGet, "actions/runs?"+query.Encode(), nil, &list)
	return list.Runs, err
}

// Published reports whether a tag has a release that is no draft.
func (c *Client) Published(ctx context.Context, tag string) (bool, error) {
	err := c.REST(ctx, http.MethodGet, "releases/tags/"+url.PathEscape(tag), nil, nil)
	if Refused(err, http.StatusNotFound) {
		return false, nil
	}
	return err == nil, err
}

// ReleaseNotes has GitHub list the pull requests between the previous tag, if any, and commit.
func (c *Client) ReleaseNotes(ctx context.Context, tag, commit, previous string) (string, error) {
	// GitHub ignores the commit if the tag exists, as it does when a release is cut anew.
	unused := tag + "-" + commit
	request := Vars{"tag_name": unused, "target_commitish": commit}
	if previous != "" {
		request["previous_tag_name"] = previous
	}
	var notes struct{ Body string }
	err := c.REST(ctx, http.MethodPost, "releases/generate-notes", request, &notes)
	return strings.ReplaceAll(notes.Body, unused, tag), err
}
