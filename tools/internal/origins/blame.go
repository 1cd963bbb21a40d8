package origins

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nightshift/tools/internal/cli"
)

const maxFiles = 200

var (
	hunk = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? `)
	// aside are files that a fix changes to match, where the bug seldom was.
	aside = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|__tests__|testdata|docs?)/|(^|/)test_|[._](test|spec)\.\w+$|\.(md|rst|lock|sum)$|-lock\.\w+$`)
)

// evidence is a kind of line to blame. The first kind that a fix has is the only one used.
type evidence struct{ aside, beside bool }

var evidences = []evidence{{false, false}, {false, true}, {true, false}, {true, true}}

type changedFile struct {
	path  string
	lines []string // as flags of git blame
}

// Propose blames the lines that a bug's fix changed, and names whatever last wrote the most of them.
func (h *History) Propose(ctx context.Context, bug int, named string) (Origin, error) {
	fix, err := h.fix(ctx, bug, named)
	if err != nil {
		return Origin{}, err
	}
	byHand := fmt.Sprintf("if you know the origin: `nightshift origins confirm %d PULL-REQUEST`", bug)
	changes, err := h.changes(ctx, fix)
	if err != nil {
		return Origin{}, cli.Errorf(cli.Refused, "cannot blame the fix of #%d, %s: %w", bug, fix, err).Hint("%s", byHand)
	}
	for _, kind := range evidences {
		blamed, err := h.blame(ctx, fix.firstParent(), changes[kind])
		if err != nil {
			return Origin{}, err
		}
		if len(blamed) > 0 {
			return proposal(bug, fix, blamed, kind), nil
		}
	}
	return Origin{}, cli.Errorf(cli.Refused, "the fix of #%d, %s, changes no text that was there before", bug, fix).Hint("%s", byHand)
}

func proposal(bug int, fix *commit, blamed map[*commit]int, kind evidence) Origin {
	landings, total := map[*commit]int{}, 0
	for c, lines := range blamed {
		landings[c.landing] += lines
		total += lines
	}
	ranked := mostFirst(landings)
	best := ranked[0]
	maps.DeleteFunc(blamed, func(c *commit, _ int) bool { return c.landing != best })
	which := "that %s changed"
	if kind.beside {
		which = "beside those that %s added"
	}
	note := fmt.Sprintf("it wrote %d of the %d line(s) "+which, landings[best], total, fix)
	for _, other := range ranked[1:min(len(ranked), 4)] {
		note += fmt.Sprintf("; %s wrote %d", other, landings[other])
	}
	return Origin{Bug: bug, State: Proposed, PR: best.pr, Commit: mostFirst(blamed)[0].id, Fix: fix.id, Note: note}
}

// mostFirst breaks a tie in favour of the newer commit.
func mostFirst(lines map[*commit]int) []*commit {
	return slices.SortedFunc(maps.Keys(lines), func(a, b *commit) int { return cmp.Or(lines[b]-lines[a], a.age-b.age) })
}

func (h *History) changes(ctx context.Context, fix *commit) (map[evidence][]changedFile, error) {
	changes := map[evidence][]changedFile{}
	if fix.firstParent() == "" {
		return changes, nil
	}
	raw, err := h.repo.Run(ctx, "diff-tree", "-r", "-z", "-M", "--diff-filter=MDR", fix.firstParent(), fix.id)
	if err != nil {
		return nil, err
	}
	for fields, files := strings.Split(raw, "\x00"), 0; len(fields) > 2; files++ {
		if files == maxFiles {
			return nil, fmt.Errorf("it changes over %d files", maxFiles)
		}
		// :MODE MODE BLOB BLOB STATUS, then the old path, and for a rename the new one.
		about, path := strings.Fields(fields[0]), fields[1]
		if fields = fields[2:]; about[4][0] == 'R' {
			fields = fields[1:]
		}
		if !strings.HasPrefix(about[0], ":100") || about[1] == "160000" {
			continue
		}
		changed, beside := []string{"-L1,"}, []string(nil)
		if about[4] != "D" {
			patch, err := h.repo.Run(ctx, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "-U0", "--inter-hunk-context=0", "-b", about[2], about[3])
			if err != nil {
				return nil, err
			}
			changed, beside = oldLines(patch)
		}
		for kind, lines := range map[evidence][]string{{aside.MatchString(path), false}: changed, {aside.MatchString(path), true}: beside} {
			if len(lines) > 0 {
				changes[kind] = append(changes[kind], changedFile{path, lines})
			}
		}
	}
	return changes, nil
}

// oldLines gives the lines that a patch takes out, and those on each side of what it only adds.
func oldLines(patch string) (changed, beside []string) {
	for _, match := range hunk.FindAllStringSubmatch(patch, -1) {
		start, _ := strconv.Atoi(match[1])
		if match[2] == "0" {
			beside = append(beside, fmt.Sprintf("-L%d,%d", max(1, start), start+1))
		} else {
			changed = append(changed, fmt.Sprintf("-L%d,+%s", start, cmp.Or(match[2], "1")))
		}
	}
	return changed, beside
}

// blame counts the lines, blank ones aside, that each commit was the last to write.
func (h *History) blame(ctx context.Context, at string, files []changedFile) (map[*commit]int, error) {
	blamed := map[*commit]int{}
	for _, file := range files {
		if size, _ := h.repo.Run(ctx, "cat-file", "-s", at+":"+file.path); size == "0" {
			continue
		}
		out, err := h.repo.Run(ctx, slices.Concat([]string{"blame", "--porcelain", "--no-textconv", "-w", "-M"}, file.lines, []string{at, "--", file.path})...)
		if err != nil {
			return nil, err
		}
		var author *commit
		for line := range strings.Lines(out) {
			if word, _, _ := strings.Cut(line, " "); h.commits[word] != nil {
				author = h.commits[word]
			} else if line[0] == '\t' && strings.TrimSpace(line) != "" && author != nil {
				blamed[author]++
			}
		}
	}
	return blamed, nil
}
