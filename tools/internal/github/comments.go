package github

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Comment is something that a person wrote on a pull request.
type Comment struct {
	Author    struct{ Login string }
	Body      string
	CreatedAt time.Time
	Where     string // file and line, for a comment on the code
}

const commentFields = "nodes { author { login } body createdAt }"

// Comments gives, oldest first, the comments, reviews and unresolved threads of people who can write.
func (c *Client) Comments(ctx context.Context, number int) ([]Comment, error) {
	type thread struct {
		IsResolved bool
		Path       string
		Line       int
		Comments   Page[Comment]
	}
	var all []Comment
	vars := Vars{"number": number}
	for more := true; more; {
		var repo struct {
			PullRequest struct {
				Comments, Reviews Page[Comment]
				ReviewThreads     Page[thread]
			}
		}
		err := c.Query(ctx, "Comments", "$number: Int!, $comments: String, $reviews: String, $threads: String", `pullRequest(number: $number) {
			comments(first: 100, after: $comments) { `+pageInfo+commentFields+` }
			reviews(first: 100, after: $reviews) { `+pageInfo+` nodes { author { login } body createdAt } }
			reviewThreads(first: 100, after: $threads) { `+pageInfo+` nodes { isResolved path line comments(last: 50) { `+commentFields+` } } }
		}`, vars, &repo)
		if err != nil {
			return nil, err
		}
		pull := repo.PullRequest
		all = slices.Concat(all, pull.Comments.Nodes, pull.Reviews.Nodes)
		for _, t := range slices.DeleteFunc(pull.ReviewThreads.Nodes, func(t thread) bool { return t.IsResolved }) {
			for _, comment := range t.Comments.Nodes {
				comment.Where = fmt.Sprintf("%s:%d", t.Path, t.Line)
				all = append(all, comment)
			}
		}
		for name, cursor := range map[string]string{
			"comments": pull.Comments.PageInfo.EndCursor, "reviews": pull.Reviews.PageInfo.EndCursor, "threads": pull.ReviewThreads.PageInfo.EndCursor,
		} {
			if cursor != "" {
				vars[name] = cursor
			}
		}
		more = pull.Comments.PageInfo.HasNextPage || pull.Reviews.PageInfo.HasNextPage || pull.ReviewThreads.PageInfo.HasNextPage
	}
	slices.SortStableFunc(all, func(a, b Comment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return c.fromWriters(ctx, all)
}

func (c *Client) fromWriters(ctx context.Context, all []Comment) (trusted []Comment, err error) {
	for _, comment := range all {
		if comment.Body == "" {
			continue
		}
		writes, err := c.CanWrite(ctx, comment.Author.Login)
		if err != nil {
			return nil, err
		}
		if writes {
			trusted = append(trusted, comment)
		}
	}
	return trusted, nil
}
