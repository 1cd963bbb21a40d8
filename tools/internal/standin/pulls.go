package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (p *pull) headRef() string {
	if p.fork != "" {
		return "refs/forks/" + p.fork + "/" + p.branch
	}
	return "refs/heads/" + p.branch
}

func (s *Server) headLabel(p *pull) string { return cmp.Or(p.fork, s.owner) + ":" + p.branch }

// notice catches up with whatever was pushed since the last request.
func (s *Server) notice() error {
	if head := s.git.branch(s.Branch); head != s.baseSeen {
		if s.baseSeen != "" {
			messages, _ := s.git.git("log", "--format=%B", s.baseSeen+".."+head) // a deleted branch has none
			s.closeMentioned(messages)
		}
		s.baseSeen = head
		s.startCI(&run{event: "push", commit: head, tested: head, branch: s.Branch})
	}
	for _, it := range s.openPulls {
		if err := s.noticePull(it); err != nil {
			return err
		}
	}
	return s.noticeTags()
}

func (s *Server) noticePull(it *item) error {
	head, base := s.git.ref(it.headRef()), s.git.branch(it.base)
	before := *it.pull
	if head == before.head && base == before.baseHead {
		return nil
	}
	if base == "" {
		s.setState(it, closed)
		return nil
	}
	if err := s.compare(it.pull, cmp.Or(head, before.head), base); err != nil {
		return err
	}
	if len(it.commits) == 0 && (it.halfMerged || base != before.baseHead) {
		it.commits = before.commits
		if !it.halfMerged {
			it.baseHead = before.baseHead
			return s.mergedByPush(it, base)
		}
	}
	switch {
	case head == "" || len(it.commits) == 0:
		s.setState(it, closed)
	case head != before.head:
		it.updated, s.queue = s.now(), without(s.queue, it)
		return s.newHead(it)
	}
	return nil
}

func (s *Server) mergedByPush(it *item, base string) error {
	merges, err := s.git.git("rev-list", "--reverse", "--ancestry-path", "--merges", it.head+".."+base)
	first, _, _ := strings.Cut(merges, "\n")
	s.markMerged(it, cmp.Or(first, it.head))
	return cmp.Or(err, s.git.setOwnRef(fmt.Sprintf("refs/pull/%d/head", it.number), it.head))
}

func (s *Server) markMerged(it *item, commit string) {
	it.mergeCommit = commit
	s.setState(it, merged)
	if it.base == s.Branch {
		s.closeMentioned(it.body)
	}
}

func (s *Server) compare(p *pull, head, base string) error {
	commits, err := s.git.git("rev-list", "--reverse", "--topo-order", base+".."+head)
	if err == nil {
		p.head, p.baseHead, p.commits = head, base, strings.Fields(commits)
	}
	return err
}

// mergedTree is what merging now would give, or "" for a conflict.
func (s *Server) mergedTree(p *pull) (string, error) {
	if p.trial.base != p.baseHead || p.trial.head != p.head {
		tree, err := s.git.mergeTree(p.baseHead, p.head)
		if err != nil {
			return "", err
		}
		p.trial.base, p.trial.head, p.trial.tree = p.baseHead, p.head, tree
	}
	return p.trial.tree, nil
}

// newHead publishes a pull request's head and, unless it conflicts, tests its merge with the base.
func (s *Server) newHead(it *item) error {
	refs := fmt.Sprintf("refs/pull/%d/", it.number)
	tree, err := s.mergedTree(it.pull)
	if err = cmp.Or(err, s.git.setOwnRef(refs+"head", it.head)); err != nil || tree == "" {
		return err
	}
	commit, err := s.git.commit(tree, "Merge "+it.head+" into "+it.baseHead, []string{it.baseHead, it.head})
	if err != nil {
		return err
	}
	s.startCI(&run{event: "pull_request", commit: it.head, tested: commit, branch: it.branch})
	return s.git.setOwnRef(refs+"merge", commit)
}

// admit checks that a pull request may be opened, or opened again.
func (s *Server) admit(p *pull) error {
	head, base := s.git.ref(p.headRef()), s.git.branch(p.base)
	switch {
	case base == "":
		return invalid("PullRequest", "base", "invalid", "")
	case head == "":
		return invalid("PullRequest", "head", "invalid", "")
	case slices.ContainsFunc(s.openPulls, func(it *item) bool { return it.headRef() == p.headRef() && it.base == p.base }):
		return invalid("PullRequest", "head", "custom", "A pull request already exists for "+s.headLabel(p)+".")
	}
	if err := s.compare(p, head, base); err != nil {
		return err
	}
	if len(p.commits) == 0 {
		return invalid("PullRequest", "head", "custom", "No commits between "+p.base+" and "+p.branch)
	}
	_, err := s.mergedTree(p)
	if err != nil && strings.Contains(err.Error(), "unrelated histories") {
		return invalid("PullRequest", "head", "custom", "The "+p.branch+" branch has no history in common with "+p.base)
	}
	return err
}

func (s *Server) openPull(author, title, body, head, base string, draft bool) (*item, error) {
	p := &pull{branch: head, base: base, draft: draft}
	if owner, branch, named := strings.Cut(head, ":"); named {
		if p.branch = branch; owner != s.owner {
			p.fork = owner
		}
	}
	// A fork that nobody pushed to starts as a copy of our branch.
	if ours := s.git.branch(p.branch); ours != "" && s.git.ref(p.headRef()) == "" {
		if _, err := s.git.git("update-ref", p.headRef(), ours); err != nil {
			return nil, invalid("PullRequest", "head", "invalid", "")
		}
	}
	if err := cmp.Or(checkText("PullRequest", title, body), s.admit(p)); err != nil {
		return nil, err
	}
	it := s.addItem(author, title, body, p)
	s.setState(it, open)
	return it, s.newHead(it)
}

func (s *Server) changeState(it *item, state string) error {
	switch {
	case state == it.state:
		return nil
	case it.state == merged:
		return invalid("PullRequest", "state", "custom", "state cannot be changed. The pull request has been merged.")
	case state == closed:
		s.setState(it, closed)
		return nil
	case state != open:
		return invalid("PullRequest", "state", "invalid", "")
	}
	if err := s.admit(it.pull); err != nil {
		return err
	}
	s.setState(it, open)
	return s.newHead(it)
}

// size counts the files and lines that a pull request changes.
func (s *Server) size(p *pull) (files, added, deleted int, err error) {
	stats, err := s.git.git("diff", "--numstat", p.baseHead+"..."+p.head)
	for line := range strings.Lines(stats) {
		var plus, minus int
		_, _ = fmt.Sscan(line, &plus, &minus) // a binary file has dashes
		files, added, deleted = files+1, added+plus, deleted+minus
	}
	return files, added, deleted, err
}

// AddMerged gives the repository a past: count merged pull requests, from branches old/1, old/2
// and so on, each with these labels.
func (s *Server) AddMerged(count int, labels ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	head := s.git.branch(s.Branch)
	for i := range count {
		p := &pull{branch: fmt.Sprint("old/", i+1), base: s.Branch, head: head, baseHead: head, mergeCommit: head, commits: []string{head}}
		it := s.addItem(Viewer, fmt.Sprint("Old change ", i+1), "", p)
		if err := s.attach(it, Viewer, labels...); err != nil {
			return err
		}
		s.setState(it, merged)
	}
	return nil
}
