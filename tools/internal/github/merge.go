package github

import (
	"context"
	"fmt"
	"net/http"
)

// Merge makes one attempt to merge a pull request at head, and gives the commit that it put on the
// base. It is never repeated blindly: an attempt that failed may have merged all the same.
func (c *Client) Merge(ctx context.Context, number int, head, method string) (string, error) {
	var merged struct{ SHA string }
	err := c.restOnce(ctx, http.MethodPut, fmt.Sprintf("pulls/%d/merge", number), Vars{"sha": head, "merge_method": method}, &merged)
	return merged.SHA, err
}

// Enqueue puts a pull request at head into the base's merge queue.
func (c *Client) Enqueue(ctx context.Context, pull Pull, head string) error {
	return c.GraphQL(ctx, `mutation Enqueue($id: ID!, $head: GitObjectID!) {
		enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
	}`, Vars{"id": pull.ID, "head": head}, new(any))
}
