// Package github makes every request to GitHub's API.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"
	"github.com/cli/go-gh/v2/pkg/auth"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/login"
	"nightshift/tools/internal/origin"
)

// Client speaks to GitHub about one repository.
type Client struct {
	Repo          origin.Repo
	http          *http.Client
	rest, graphql string
	writers       map[string]bool
}

// Open signs in as gh would.
func Open(repo origin.Repo) (*Client, error) {
	token, err := login.Token(repo.Host)
	if err != nil {
		return nil, err
	}
	// GH_DEBUG must not write into the stream that says why a night stopped.
	client, err := api.NewHTTPClient(api.ClientOptions{Host: repo.Host, AuthToken: token, LogIgnoreEnv: true})
	c := &Client{repo, client, "https://api." + repo.Host + "/", "https://api." + repo.Host + "/graphql", map[string]bool{}}
	if auth.IsEnterprise(repo.Host) {
		c.rest, c.graphql = "https://"+repo.Host+"/api/v3/", "https://"+repo.Host+"/api/graphql"
	}
	return c, err
}

// Refusal is an answer from GitHub that asking again will not change.
type Refusal struct {
	Status  int // 200 for an error inside a GraphQL answer
	Message string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("GitHub answered %d: %s", r.Status, r.Message)
}

// Refused reports whether err is a Refusal with this status.
func Refused(err error, status int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status == status
}

// REST makes a request under /repos/OWNER/NAME/ that is safe to repeat, and decodes the answer into out.
func (c *Client) REST(ctx context.Context, method, path string, in, out any) error {
	return command.Retry(ctx, func() error { return c.restOnce(ctx, method, path, in, out) })
}

func (c *Client) restOnce(ctx context.Context, method, path string, in, out any) error {
	return c.send(ctx, method, c.url(path), in, func(reply *http.Response) error {
		if out == nil {
			return nil
		}
		return outage(json.NewDecoder(reply.Body).Decode(out))
	})
}

func (c *Client) url(path string) string {
	return c.rest + "repos/" + c.Repo.Owner + "/" + c.Repo.Name + "/" + path
}

// Vars are the variables of a GraphQL document.
type Vars = map[string]any

// Query asks for fields of the repository. params declares the variables besides $owner and $name.
func (c *Client) Query(ctx context.Context, name, params, fields string, vars Vars, out any) error {
	document := fmt.Sprintf("query %s($owner: String!, $name: String!, %s) { repository(owner: $owner, name: $name) { %s } }", name, params, fields)
	vars["owner"], vars["name"] = c.Repo.Owner, c.Repo.Name
	return c.GraphQL(ctx, document, vars, &struct{ Repository any }{out})
}

// GraphQL runs a document that is safe to repeat. Partial data is never returned.
func (c *Client) GraphQL(ctx context.Context, document string, vars Vars, out any) error {
	return command.Retry(ctx, func() error {
		return c.send(ctx, http.MethodPost, c.graphql, Vars{"query": document, "variables": vars}, func(reply *http.Response) error {
			var answer struct {
				Data   json.RawMessage
				Errors []struct{ Type, Message string }
			}
			if err := json.NewDecoder(reply.Body).Decode(&answer); err != nil {
				return outage(err)
			}
			if len(answer.Errors) > 0 {
				e := answer.Errors[0]
				refusal := &Refusal{reply.StatusCode, e.Message}
				switch {
				case strings.HasPrefix(e.Type, "RATE_LIMIT") || reply.Header.Get("Retry-After") != "":
					return limited(reply, refusal)
				case e.Type == "NOT_FOUND" && strings.Contains(e.Message, "to a PullRequest"): // as in the moment after it is opened
					return &command.Transient{Err: explain(refusal)}
				case strings.HasPrefix(e.Message, "Something went wrong"): // how a query that ran too long ends
					return outage(refusal)
				}
				return explain(refusal)
			}
			if len(answer.Data) == 0 || string(answer.Data) == "null" {
				return outage(errors.New("the answer has no data"))
			}
			return json.Unmarshal(answer.Data, out)
		})
	})
}

// send makes one request, and hands a successful reply to read.
func (c *Client) send(ctx context.Context, method, url string, in any, read func(*http.Response) error) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	bounded, cancel := context.WithTimeout(ctx, command.RequestTimeout())
	defer cancel()
	request, err := http.NewRequestWithContext(bounded, method, url, &body)
	if err != nil {
		return err
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return outage(err)
	}
	defer reply.Body.Close()
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		command.NoteGitHubTime(date)
	}
	if reply.StatusCode < 300 {
		return read(reply)
	}
	refusal := &Refusal{reply.StatusCode, complaint(reply)}
	switch status := reply.StatusCode; {
	case status >= 500:
		return outage(refusal)
	case status == 429, status == 403 && (reply.Header.Get("Retry-After") != "" ||
		reply.Header.Get("X-Ratelimit-Remaining") == "0" || strings.Contains(refusal.Message, "rate limit")):
		return limited(reply, refusal)
	}
	return explain(refusal)
}

func complaint(reply *http.Response) string {
	var body struct {
		Message string
		Errors  []struct{ Message, Code string }
	}
	if _ = json.NewDecoder(io.LimitReader(reply.Body, 1<<16)).Decode(&body); body.Message == "" {
		return http.StatusText(reply.StatusCode)
	}
	for _, e := range body.Errors {
		body.Message += " " + e.Message + " " + e.Code
	}
	return strings.Join(strings.Fields(body.Message), " ")
}

func explain(refusal *Refusal) error {
	err := cli.Errorf(cli.Unknown, "%w", refusal)
	if refusal.Status == http.StatusUnauthorized {
		return err.Hint("sign in again with `gh auth login`, or renew GH_TOKEN")
	}
	return err.Hint("`nightshift doctor` checks what the token may do")
}

func outage(err error) error {
	if err == nil {
		return nil
	}
	return &command.Transient{Err: cli.Errorf(cli.Unknown, "cannot reach GitHub: %w", err).Hint("the next start carries on from here")}
}

// limited follows GitHub's rule: Retry-After, else the reset of a spent quota, else a minute.
func limited(reply *http.Response, refusal *Refusal) error {
	wait := time.Minute
	reset, _ := strconv.ParseInt(reply.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if seconds, err := strconv.Atoi(reply.Header.Get("Retry-After")); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if reply.Header.Get("X-Ratelimit-Remaining") == "0" {
		wait = time.Unix(reset+1, 0).Sub(command.GitHubNow())
	}
	wait = max(wait, time.Second)
	err := cli.Errorf(cli.Unknown, "%w", refusal).Hint("the rate limit lifts in %s; the next start carries on from here", wait.Round(time.Second))
	return &command.Transient{Err: err, Wait: wait}
}

// Page is one page of a GraphQL connection.
type Page[T any] struct {
	Nodes      []T
	TotalCount int
	PageInfo   struct {
		HasNextPage bool
		EndCursor   string
	}
}

const pageInfo = "pageInfo { hasNextPage endCursor }"

// setCursors moves each connection on. One that has run out keeps its last cursor, and gives empty pages.
func setCursors(vars Vars, cursors map[string]string) {
	for name, cursor := range cursors {
		if cursor != "" {
			vars[name] = cursor
		}
	}
}
