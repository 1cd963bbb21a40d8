package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

type advisory struct {
	Summary, Description, Severity, State string
	Vulnerabilities                       []struct{ Package node }

	id, author string
	created    time.Time
}

// advisoriesFor gives those that a user may see. Only a public repository has any.
func (s *Server) advisoriesFor(c *call) ([]*advisory, error) {
	admin := s.permission(c.user) == "admin"
	switch {
	case s.settings.private:
		return nil, errNotFound
	case !admin && c.Method != http.MethodGet:
		return nil, refuse(http.StatusForbidden, "You must be a security manager or an administrator of the repository.")
	}
	return where(s.advisories, func(a *advisory) bool { return admin || a.State == "published" }), nil
}

func (s *Server) listAdvisories(c *call) (any, error) {
	list, err := s.advisoriesFor(c)
	query := c.URL.Query()
	list = where(list, func(a *advisory) bool { return cmp.Or(query.Get("state"), a.State) == a.State })
	if query.Get("direction") != "asc" {
		slices.Reverse(list)
	}
	size, _ := strconv.Atoi(query.Get("per_page"))
	size = min(cmp.Or(max(size, 0), 30), 100)
	list = list[slices.IndexFunc(list, func(a *advisory) bool { return a.id == query.Get("after") })+1:]
	if len(list) > size {
		list = list[:size]
		query.Set("after", list[size-1].id)
		c.reply.Set("Link", fmt.Sprintf(`<%s>; rel="next"`, s.apiURL("/security-advisories?%s", query.Encode())))
	}
	return each(list, s.advisoryJSON), err
}

func (a *advisory) check() error {
	switch {
	case a.Summary == "" || utf8.RuneCountInString(a.Summary) > 1024:
		return invalid("RepositoryAdvisory", "summary", "invalid", "")
	case a.Description == "" || utf8.RuneCountInString(a.Description) > 65535:
		return invalid("RepositoryAdvisory", "description", "invalid", "")
	case !slices.Contains([]string{"", "critical", "high", "medium", "low"}, a.Severity):
		return invalid("RepositoryAdvisory", "severity", "invalid", "")
	case !slices.Contains([]string{"draft", "published", "closed"}, a.State):
		return invalid("RepositoryAdvisory", "state", "invalid", "")
	case a.Vulnerabilities == nil:
		return invalid("RepositoryAdvisory", "vulnerabilities", "missing_field", "")
	}
	return nil
}

func (s *Server) postAdvisory(c *call, a advisory) (any, error) {
	a.id, a.author, a.State, a.created = fmt.Sprintf("GHSA-2222-2222-%04d", len(s.advisories)+1), c.user, "draft", s.now()
	if _, err := s.advisoriesFor(c); cmp.Or(err, a.check()) != nil {
		return nil, cmp.Or(err, a.check())
	}
	s.advisories = append(s.advisories, &a)
	return s.advisoryJSON(&a), nil
}

// oneAdvisory also serves GET, which changes nothing.
func (s *Server) oneAdvisory(c *call, in advisory) (any, error) {
	list, err := s.advisoriesFor(c)
	i := slices.IndexFunc(list, func(a *advisory) bool { return a.id == c.PathValue("id") })
	if i < 0 {
		return nil, cmp.Or(err, errNotFound)
	}
	next := *list[i]
	next.Summary, next.Description = cmp.Or(in.Summary, next.Summary), cmp.Or(in.Description, next.Description)
	next.Severity, next.State = cmp.Or(in.Severity, next.Severity), cmp.Or(in.State, next.State)
	if err := next.check(); err != nil {
		return nil, err
	}
	*list[i] = next
	return s.advisoryJSON(&next), nil
}

func (s *Server) advisoryJSON(a *advisory) node {
	n := node{
		"ghsa_id": a.id, "url": s.apiURL("/security-advisories/%s", a.id), "html_url": s.url("/security/advisories/%s", a.id),
		"summary": a.Summary, "description": a.Description, "severity": orNull(a.Severity), "state": a.State,
		"author": userJSON(a.author), "created_at": stamp(a.created), "identifiers": []node{{"type": "GHSA", "value": a.id}},
		"vulnerabilities": each(a.Vulnerabilities, func(v struct{ Package node }) node {
			affected := node{"ecosystem": v.Package["ecosystem"], "name": v.Package["name"]}
			return node{"package": affected, "vulnerable_version_range": nil, "patched_versions": nil, "vulnerable_functions": nil}
		}),
	}
	for name := range strings.FieldsSeq(`cve_id publisher updated_at published_at closed_at withdrawn_at submission cvss cwes cwe_ids
		credits credits_detailed collaborating_users collaborating_teams private_fork`) {
		n[name] = nil
	}
	return n
}

// page is how `stand-in advisories` shows one.
func (a *advisory) page() string {
	return fmt.Sprintf("%s %s %s %s\n%s\n", a.id, a.State, cmp.Or(a.Severity, "-"), a.Summary, strings.TrimRight(a.Description, "\n"))
}
