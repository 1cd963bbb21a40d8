package origins

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/git"
)

// History knows which pull request brought in each commit, from the messages that GitHub gives to merges.
type History struct {
	repo    git.Repo
	commits map[string]*commit
	newest  []*commit
}

type commit struct {
	id, message string
	parents     []string
	age         int
	placed      bool
	pr          int
	landing     *commit // the merge or squash of its pull request, else itself
}

var (
	merged   = regexp.MustCompile(`^Merge pull request #(\d+) `)
	squashed = regexp.MustCompile(`^.*\(#(\d+)\)(?:\n|$)`)
)

// ReadHistory reads the base branch, and whatever else is checked out.
func ReadHistory(ctx context.Context, p Places) (*History, error) {
	h := &History{repo: git.Repo{Dir: p.Checkout}, commits: map[string]*commit{}}
	if shallow, _ := h.repo.Run(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return nil, cli.Errorf(cli.BadInput, "this clone is shallow, so it cannot say who wrote a line").Hint("run `git fetch --unshallow`")
	}
	var tips []string
	for _, name := range []string{p.baseRef(), "HEAD"} {
		if tip, err := h.resolve(ctx, name); err == nil {
			tips = append(tips, tip)
		}
	}
	log, err := h.repo.Run(ctx, append([]string{"rev-list", "--date-order", "--no-commit-header", "--format=%H %P%n%B%x00"}, tips...)...)
	if err != nil {
		return nil, cli.Errorf(cli.BadInput, "cannot read this repository's history").Hint("check that it has a commit")
	}
	for entry := range strings.SplitSeq(log, "\x00") {
		header, message, _ := strings.Cut(strings.TrimSpace(entry), "\n")
		if ids := strings.Fields(header); len(ids) > 0 {
			h.commits[ids[0]] = &commit{id: ids[0], parents: ids[1:], message: message, age: len(h.newest)}
			h.newest = append(h.newest, h.commits[ids[0]])
		}
	}
	for _, tip := range tips {
		h.place(tip, nil)
	}
	return h, nil
}

func (h *History) resolve(ctx context.Context, name string) (string, error) {
	return h.repo.Run(ctx, "rev-parse", "-q", "--verify", "--end-of-options", name+"^{commit}")
}

// place gives each commit of a branch its innermost pull request: a Ticket's rather than its Spec's.
func (h *History) place(tip string, outer *commit) {
	var branch []*commit
	for c := h.commits[tip]; c != nil && !c.placed; c = h.commits[c.firstParent()] {
		branch = append(branch, c)
	}
	for _, c := range slices.Backward(branch) {
		number := merged.FindStringSubmatch(c.message)
		// Inside a pull request, a plain commit's (#12) is likely an issue.
		if number == nil && (outer == nil || outer.pr == 0) {
			number = squashed.FindStringSubmatch(c.message)
		}
		c.placed, c.landing = true, c
		if number != nil {
			c.pr, _ = strconv.Atoi(number[1])
		} else if outer != nil && outer.pr != 0 {
			c.pr, c.landing = outer.pr, outer.landing
		}
		for _, parent := range c.parents[min(1, len(c.parents)):] {
			h.place(parent, c)
		}
	}
}

func (c *commit) firstParent() string {
	if len(c.parents) == 0 {
		return ""
	}
	return c.parents[0]
}

func (c *commit) String() string {
	if c.pr != 0 {
		return fmt.Sprintf("#%d", c.pr)
	}
	return fmt.Sprintf("commit %.7s", c.id)
}

// fix finds the commit that brought in a bug's fix. named is a pull request, a commit, or "".
func (h *History) fix(ctx context.Context, bug int, named string) (*commit, error) {
	closes := regexp.MustCompile(fmt.Sprintf(`^Merge pull request #\d+ from \S+/issue-%d(?:-\S*)?(?:\s|$)|(?i:\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #%[1]d\b)`, bug))
	number, notNumber := strconv.Atoi(strings.TrimPrefix(named, "#"))
	for _, c := range h.newest {
		if named == "" && closes.MatchString(c.message) || notNumber == nil && number > 0 && c.pr == number {
			return c.landing, nil
		}
	}
	if id, _ := h.resolve(ctx, named); h.commits[id] != nil {
		return h.commits[id], nil
	}
	what := cmp.Or(named, fmt.Sprintf("a fix for #%d", bug))
	return nil, cli.Errorf(cli.Refused, "cannot find %s in this checkout's history", what).
		Hint("run `git fetch`, or name the fix: `nightshift origins propose %d PULL-REQUEST|COMMIT`", bug)
}
