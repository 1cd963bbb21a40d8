package standin

import (
	"cmp"
	"fmt"
	"strings"
)

// This file gives the model the shapes of GitHub's REST answers, with every field that they must have.

func (s *Server) apiURL(format string, args ...any) string {
	return "https://api.github.com/repos/" + s.Repo + fmt.Sprintf(format, args...)
}

// withURLs adds a NAME_url for each name. Nothing follows these links.
func withURLs(n node, base, names string) node {
	n["url"] = base
	for name := range strings.FieldsSeq(names) {
		n[name+"_url"] = base + "/" + name
	}
	return n
}

func links(base, names string) node {
	n := node{}
	for name := range strings.FieldsSeq(names) {
		n[name] = node{"href": base + "/" + name}
	}
	return n
}

func rootJSON() node {
	return withURLs(node{}, "https://api.github.com", `current_user current_user_authorizations_html authorizations code_search
		commit_search emails emojis events feeds followers following gists issue_search issues keys label_search notifications
		organization organization_repositories organization_teams public_gists rate_limit repository repository_search
		current_user_repositories starred starred_gists user user_organizations user_repositories user_search`)
}

func userJSON(login string) node {
	return withURLs(node{"login": login, "id": 1, "node_id": "U_" + login, "type": "User", "site_admin": false, "gravatar_id": nil},
		"https://api.github.com/users/"+login,
		"avatar events followers following gists html organizations received_events repos starred subscriptions")
}

func (s *Server) repositoryJSON(owner string) node {
	n := withURLs(node{
		"id": 1, "node_id": "R_1", "name": s.name, "full_name": owner + "/" + s.name, "owner": userJSON(owner), "html_url": s.url(""),
		"private": s.settings.private, "archived": s.settings.archived, "fork": owner != s.owner, "default_branch": s.Branch, "has_issues": true,
	}, s.apiURL(""), `archive assignees blobs branches collaborators comments commits compare contents contributors deployments
		downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages merges
		milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees clone git ssh svn`)
	for names, value := range map[string]any{
		"description homepage language mirror_url license pushed_at created_at updated_at":              nil,
		"has_downloads has_projects has_wiki has_pages disabled":                                        false,
		"forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count": 0,
	} {
		for name := range strings.FieldsSeq(names) {
			n[name] = value
		}
	}
	return n
}

func variableJSON(v *variable) node {
	return node{"name": v.name, "value": v.value, "created_at": stamp(v.created), "updated_at": stamp(v.updated)}
}

func (s *Server) labelJSON(l *label) node {
	return node{
		"id": l.id, "node_id": l.nodeID(), "url": s.apiURL("/labels/%d", l.id), "name": l.name, "color": l.color,
		"description": orNull(l.description), "default": false, "archived_at": nil, "archived_by": nil,
	}
}

func (s *Server) pullJSON(it *item) (any, error) {
	files, added, deleted, err := s.size(it.pull)
	side := func(owner, branch, commit string) node {
		return node{"label": owner + ":" + branch, "ref": branch, "sha": commit, "user": userJSON(owner), "repo": s.repositoryJSON(owner)}
	}
	url := s.apiURL("/pulls/%d", it.number)
	n := withURLs(node{
		"id": it.number, "node_id": it.nodeID(), "number": it.number, "html_url": s.url("/pull/%d", it.number),
		"title": it.title, "body": orNull(it.body), "state": "closed", "draft": it.draft, "labels": each(it.labels, s.labelJSON),
		"user": userJSON(it.author), "author_association": s.association(it.author),
		"head": side(cmp.Or(it.fork, s.owner), it.branch, it.head), "base": side(s.owner, it.base, it.baseHead),
		"created_at": stamp(it.created), "updated_at": stamp(it.updated), "closed_at": stamp(it.ended), "merged_at": nil,
		"merged": it.state == merged, "merge_commit_sha": orNull(it.mergeCommit), "mergeable": nil, "mergeable_state": "unknown",
		"commits": len(it.commits), "changed_files": files, "additions": added, "deletions": deleted,
		"comments": len(it.comments), "review_comments": len(it.threads),
		"merged_by": nil, "assignee": nil, "milestone": nil, "auto_merge": nil, "locked": false, "maintainer_can_modify": false,
		"_links": links(url, "comments commits statuses html issue review_comments review_comment self"),
	}, url, "comments commits diff issue patch review_comment review_comments statuses")
	switch it.state {
	case open:
		n["state"] = "open"
	case merged:
		n["merged_at"] = stamp(it.ended)
	}
	return n, err
}

func (s *Server) issueJSON(it *item) node {
	return withURLs(node{
		"id": issueIDs + it.number, "node_id": it.nodeID(), "number": it.number, "html_url": s.url("/issues/%d", it.number),
		"title": it.title, "body": orNull(it.body), "labels": each(it.labels, s.labelJSON), "comments": len(it.comments),
		"state": strings.ToLower(strings.Replace(it.state, merged, closed, 1)), "state_reason": orNull(strings.ToLower(it.reason)),
		"user": userJSON(it.author), "author_association": s.association(it.author), "assignee": nil, "milestone": nil, "locked": false,
		"created_at": stamp(it.created), "updated_at": stamp(it.updated), "closed_at": stamp(it.ended),
	}, s.apiURL("/issues/%d", it.number), "comments events labels repository")
}

// remarkJSON has the fields of all three kinds of remark.
func (s *Server) remarkJSON(it *item, r *remark) node {
	url := s.apiURL("/issues/%d/comments/%d", it.number, r.id)
	return withURLs(node{
		"id": r.id, "node_id": fmt.Sprint("C_", r.id), "body": r.body, "state": r.state, "path": r.path, "diff_hunk": "",
		"user": userJSON(r.author), "author_association": s.association(r.author), "created_at": stamp(r.created), "updated_at": stamp(r.created),
		"commit_id": r.commit, "original_commit_id": r.commit, "pull_request_review_id": nil, "_links": links(url, "self html pull_request"),
		"html_url": s.remarkURL(it, r),
	}, url, "issue pull_request")
}

func (s *Server) statusJSON(c *check, creator string) node {
	return withURLs(node{
		"id": c.id, "node_id": fmt.Sprint("SC_", c.id), "context": c.name, "state": strings.ToLower(c.conclusion), "creator": userJSON(creator),
		"description": orNull(c.summary), "target_url": orNull(c.url), "created_at": stamp(c.started), "updated_at": stamp(c.started),
	}, s.apiURL("/statuses/%d", c.id), "avatar")
}

func (s *Server) checkRunJSON(c *check, commit string) node {
	url := s.apiURL("/check-runs/%d", c.id)
	return withURLs(node{
		"id": c.id, "node_id": fmt.Sprint("CR_", c.id), "name": c.name, "head_sha": commit, "details_url": orNull(c.url),
		"status": strings.ToLower(c.status), "conclusion": orNull(strings.ToLower(c.conclusion)),
		"started_at": stamp(c.started), "completed_at": stamp(c.ended), "external_id": nil, "check_suite": nil, "app": nil, "pull_requests": []node{},
		"output": node{"title": orNull(c.title), "summary": orNull(c.summary), "text": nil, "annotations_count": 0, "annotations_url": url + "/annotations"},
	}, url, "html")
}
