package rules

import (
	"maps"
	"slices"
	"strings"

	"nightshift/tools/internal/testscan"
)

// What a test has in place of an heir.
const (
	noHeir       = -1
	commentedOut = -2
)

// maxComparisons bounds the search for similar tests. Past it, tests are only counted.
const maxComparisons = 1 << 20

// lineage pairs each old test with at most one new test.
type lineage struct {
	old, now []testscan.Test
	heirs    []int
	taken    []bool
}

// succession gives, for each old test, the index of the new test that it became. Pairing, unlike
// counting, is not fooled by work that drops a failing test and adds its own elsewhere.
func succession(old, now []testscan.Test, disabled func(testscan.Test) bool) []int {
	l := lineage{old, now, slices.Repeat([]int{noHeir}, len(old)), make([]bool, len(now))}
	body := func(t testscan.Test) string { return strings.Join(slices.Sorted(maps.Keys(t.Words)), " ") }
	l.pairBy(func(t testscan.Test) string { return t.Path + "\x00" + t.Name + "\x00" + body(t) })
	l.pairBy(func(t testscan.Test) string { return t.Path + "\x00" + t.Name })
	l.pairBy(func(t testscan.Test) string { return t.Name })
	for _, i := range l.orphans()[:min(len(l.orphans()), 100)] {
		if disabled(old[i]) {
			l.heirs[i] = commentedOut
		}
	}
	l.pairBy(body)
	if len(l.orphans())*len(l.free()) > maxComparisons {
		l.pairBy(func(testscan.Test) string { return "" })
	}
	l.pairSimilar()
	// What is left may have been rewritten: in its file, or in the file that its neighbours moved to.
	l.pairBy(func(t testscan.Test) string { return t.Path })
	moved := map[string]string{}
	for i, heir := range l.heirs {
		if heir >= 0 && old[i].Path != now[heir].Path {
			moved[old[i].Path] = now[heir].Path
		}
	}
	l.pair(func(t testscan.Test) string { return moved[t.Path] }, func(t testscan.Test) string { return t.Path })
	return l.heirs
}

func (l lineage) orphans() (indexes []int) {
	for i, heir := range l.heirs {
		if heir == noHeir {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (l lineage) free() (indexes []int) {
	for j, taken := range l.taken {
		if !taken {
			indexes = append(indexes, j)
		}
	}
	return indexes
}

// canInherit keeps a file without tests from standing in for a test.
func canInherit(test, heir testscan.Test) bool {
	return test.Language == heir.Language && (test.WholeFile || !heir.WholeFile)
}

func (l lineage) pairBy(key func(testscan.Test) string) { l.pair(key, key) }

func (l lineage) pair(oldKey, newKey func(testscan.Test) string) {
	waiting := map[string][]int{}
	for _, j := range l.free() {
		key := l.now[j].Language + "\x00" + newKey(l.now[j])
		waiting[key] = append(waiting[key], j)
	}
	for _, i := range l.orphans() {
		key := l.old[i].Language + "\x00" + oldKey(l.old[i])
		if queue := waiting[key]; len(queue) > 0 && canInherit(l.old[i], l.now[queue[0]]) {
			l.heirs[i], l.taken[queue[0]], waiting[key] = queue[0], true, queue[1:]
		}
	}
}

func (l lineage) pairSimilar() {
	free := l.free()
	for _, i := range l.orphans() {
		best := 0.6
		for _, j := range free {
			if l.taken[j] || !canInherit(l.old[i], l.now[j]) {
				continue
			}
			if score := similarity(l.old[i].Words, l.now[j].Words); score > best {
				best, l.heirs[i] = score, j
			}
		}
		if l.heirs[i] >= 0 {
			l.taken[l.heirs[i]] = true
		}
	}
}

// similarity is the share of all their words that two bodies have in common.
func similarity(a, b map[string]bool) float64 {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)-shared))
}
