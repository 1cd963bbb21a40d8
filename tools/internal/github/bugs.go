package github

import "context"

// FixedBugs gives the numbers of the 100 newest closed issues labelled bug, less those that were
// closed with no fix and the fixes of security findings.
func (c *Client) FixedBugs(ctx context.Context) (numbers []int, err error) {
	var repo struct {
		Issues Page[struct {
			Number      int
			StateReason string
			Labelled
		}]
	}
	err = c.Query(ctx, "FixedBugs", "$labels: [String!]", `issues(labels: $labels, states: [CLOSED], first: 100, orderBy: {field: CREATED_AT, direction: DESC}) {
		nodes { number stateReason labels(first: 100) { nodes { name } } }
	}`, Vars{"labels": []string{"bug"}}, &repo)
	for _, issue := range repo.Issues.Nodes {
		if issue.StateReason != "NOT_PLANNED" && issue.StateReason != "DUPLICATE" && !issue.Has("security-fix") && !issue.Has("security-finding") {
			numbers = append(numbers, issue.Number)
		}
	}
	return numbers, err
}
