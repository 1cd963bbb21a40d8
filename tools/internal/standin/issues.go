package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// issueIDs keeps an issue's id apart from its number, so that a client cannot confuse them unnoticed.
const issueIDs = 7_000_000

// event is an entry of an item's timeline. Its kind is its GraphQL type, and more holds that type's own fields.
type event struct {
	kind, actor string
	at          time.Time
	more        node
}

// edit is the last change to a body.
type edit struct {
	editor string
	edited time.Time
}

func (m *model) note(it *item, user, kind string, more node) {
	it.updated = m.now()
	it.events = append(it.events, event{kind, user, it.updated, more})
}

func (m *model) detach(it *item, user string, l *label) {
	if slices.Contains(it.labels, l) {
		it.labels = without(it.labels, l)
		m.note(it, user, "UnlabeledEvent", node{"label": labelNode(l)})
	}
}

type newIssue struct {
	Title, Body string
	Labels      []string
}

func (s *Server) openIssue(user string, in newIssue) (*item, error) {
	if err := checkText("Issue", in.Title, in.Body); err != nil {
		return nil, err
	}
	it := s.addItem(user, in.Title, in.Body, nil)
	if !s.canWrite(user) {
		return it, nil // GitHub drops the labels without a word
	}
	return it, s.attach(it, user, in.Labels...)
}

// AddIssues opens count issues, each with these labels.
func (s *Server) AddIssues(count int, labels ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range count {
		if _, err := s.openIssue(Viewer, newIssue{fmt.Sprint("Issue ", len(s.items)+1), "Do it.", labels}); err != nil {
			return err
		}
	}
	return nil
}

type itemChange struct {
	Title, Body, State, Base *string
	Labels                   *[]string
	Reason                   string `json:"state_reason"`
}

// change edits an issue or a pull request. As on GitHub, only a new body counts as an edit: a new title is an event.
func (s *Server) change(it *item, user string, in itemChange) error {
	title, body, state := *cmp.Or(in.Title, &it.title), *cmp.Or(in.Body, &it.body), strings.ToUpper(*cmp.Or(in.State, &it.state))
	if in.Base != nil || in.Labels != nil {
		return unserved("a change of base, or of all labels at once")
	}
	err := checkText("Issue", title, body)
	if err == nil && it.pull != nil {
		err = s.changeState(it, state)
	} else if err == nil {
		err = s.changeIssueState(it, user, state, strings.ToUpper(in.Reason))
	}
	if err != nil {
		return err
	}
	if title != it.title {
		s.note(it, user, "RenamedTitleEvent", node{"previousTitle": it.title, "currentTitle": title})
	}
	if body != it.body {
		it.edit = edit{user, s.now()}
	}
	it.title, it.body, it.updated = title, body, s.now()
	return nil
}

func (s *Server) changeIssueState(it *item, user, state, reason string) error {
	switch {
	case state == it.state:
		return nil
	case state == open:
		it.reason = "REOPENED"
		s.note(it, user, "ReopenedEvent", nil)
	case state == closed && slices.Contains([]string{"", "COMPLETED", "NOT_PLANNED", "DUPLICATE"}, reason):
		it.reason = cmp.Or(reason, "COMPLETED")
	default:
		return invalid("Issue", "state", "invalid", "")
	}
	s.setState(it, state)
	return nil
}

var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+/[\w.-]+)?#|https://github\.com/([\w.-]+/[\w.-]+)/issues/)(\d+)\b`)

// closeMentioned obeys the closing keywords in text that has reached the default branch.
func (s *Server) closeMentioned(text string) {
	for _, found := range closingKeyword.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(found[3])
		if it := s.item(number); it != nil && it.pull == nil && strings.EqualFold(cmp.Or(found[1], found[2], s.Repo), s.Repo) {
			_ = s.changeIssueState(it, Viewer, closed, "") // closing cannot be refused
		}
	}
}

// link makes, or undoes, the relation "sub" or "blocked-by" between two issues.
func (s *Server) link(it *item, user, relation string, other *item, on bool) error {
	if it == nil || other == nil || it.pull != nil || other.pull != nil {
		return errNotFound
	}
	list, kind := &it.blockers, "BlockedBy"
	if relation == "sub" {
		list, kind = &it.subIssues, "SubIssue"
	}
	switch linked := slices.Contains(*list, other); {
	case !on && !linked:
		return errNotFound
	case !on:
		*list, kind = without(*list, other), kind+"RemovedEvent"
	case linked || it == other || relation == "sub" && (other.parent != nil || it.within(other) || len(*list) == 100):
		return invalid("Issue", "issue_id", "custom", "the issues cannot be linked in this way")
	default:
		*list, kind = append(*list, other), kind+"AddedEvent"
	}
	if relation == "sub" {
		if other.parent = nil; on {
			other.parent = it
		}
	}
	s.note(it, user, kind, nil)
	return nil
}

func (it *item) within(ancestor *item) bool {
	return it != nil && (it == ancestor || it.parent.within(ancestor))
}

func (s *Server) postIssue(c *call, in newIssue) (any, error) {
	it, err := s.openIssue(c.user, in)
	if err != nil {
		return nil, err
	}
	return s.issueJSON(it), nil
}

func (s *Server) patchIssue(c *call, in itemChange) (any, error) {
	err := s.change(c.item, c.user, in)
	return s.issueJSON(c.item), err
}

type linkRequest struct {
	Sub     int `json:"sub_issue_id"`
	Blocker int `json:"issue_id"`
}

func (s *Server) changeLink(c *call, in linkRequest) (any, error) {
	relation, id := "blocked-by", cmp.Or(c.id("id"), in.Blocker)
	if strings.Contains(c.Pattern, "sub_issue") {
		relation, id = "sub", in.Sub
	}
	err := s.link(c.item, c.user, relation, s.item(id-issueIDs), c.Method == http.MethodPost)
	return s.issueJSON(c.item), err
}

// patchRemark edits a comment, a comment on a line or a review, whichever the path names.
func (s *Server) patchRemark(c *call, in struct{ Body string }) (any, error) {
	for _, it := range s.items {
		list := it.comments
		if it.pull != nil && strings.Contains(c.Pattern, "/reviews/") {
			list = it.reviews
		} else if it.pull != nil && strings.Contains(c.Pattern, "/pulls/") {
			list = it.threads
		}
		for _, r := range list {
			if r.id != c.id("id") {
				continue
			}
			if err := cmp.Or(s.mayChange(c.user, r.author), checkText("IssueComment", "-", in.Body)); err != nil {
				return nil, err
			}
			r.body, r.edit, it.updated = in.Body, edit{c.user, s.now()}, s.now()
			return s.remarkJSON(it, r), nil
		}
	}
	return nil, errNotFound
}

// issueMutations are those that `gh issue` sends.
func (s *Server) issueMutations(user string) node {
	on := func(key string, who access, change func(it *item, input args) error) resolver {
		return func(a args) any {
			input := a.object("input")
			return s.withItem(input.text(key), func(it *item) any {
				if err := s.mayChange(user, who.owner(user, it)); err != nil {
					return err
				}
				err := change(it, input)
				comment := node{"__typename": "IssueComment", "url": s.url("/issues/%d#issuecomment-%d", it.number, s.lastRemark)}
				return orError(node{
					"__typename": "Payload", "issue": s.itemNode(it), "commentEdge": node{"__typename": "IssueCommentEdge", "node": comment},
				}, err)
			})
		}
	}
	labels := func(input args) []*label {
		ids := input.list("labelIds")
		return where(s.labels, func(l *label) bool { return slices.Contains(ids, l.nodeID()) })
	}
	return node{
		"createIssue": func(a args) any {
			input := a.object("input")
			if err := s.mayChange(user, user); err != nil {
				return err
			}
			it, err := s.openIssue(user, newIssue{input.text("title"), input.text("body"), labelNames(labels(input))})
			if err != nil {
				return err
			}
			return node{"__typename": "CreateIssuePayload", "issue": s.itemNode(it)}
		},
		"updateIssue": on("id", author, func(it *item, input args) error {
			return s.change(it, user, itemChange{Title: input.optional("title"), Body: input.optional("body")})
		}),
		"closeIssue": on("issueId", author, func(it *item, input args) error {
			return s.change(it, user, itemChange{State: new(closed), Reason: input.text("stateReason")})
		}),
		"reopenIssue": on("issueId", author, func(it *item, _ args) error { return s.change(it, user, itemChange{State: new(open)}) }),
		"addComment": on("subjectId", anyone, func(it *item, input args) error {
			_, err := s.postRemark(&call{Request: &http.Request{}, user: user, item: it}, newRemark{Body: input.text("body")})
			return err
		}),
		"addLabelsToLabelable": on("labelableId", writer, func(it *item, input args) error {
			return s.attach(it, user, labelNames(labels(input))...)
		}),
		"removeLabelsFromLabelable": on("labelableId", writer, func(it *item, input args) error {
			for _, l := range labels(input) {
				s.detach(it, user, l)
			}
			return nil
		}),
	}
}
