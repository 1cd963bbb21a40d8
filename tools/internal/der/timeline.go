package der

import (
	"cmp"
	"math"
	"slices"
)

// A timeline is sorted spans that neither overlap nor touch.
type timeline []span

func sortSpans(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}

// union reuses the memory of spans.
func union(spans []span) timeline {
	sortSpans(spans)
	merged := timeline(spans[:0])
	for _, s := range spans {
		merged = merged.with(s)
	}
	return merged
}

// with adds a span that starts no earlier than any before it.
func (t timeline) with(s span) timeline {
	if last := len(t) - 1; last >= 0 && s.start <= t[last].end {
		t[last].end = max(t[last].end, s.end)
	} else if s.end > s.start {
		t = append(t, s)
	}
	return t
}

func (t timeline) without(holes timeline) timeline {
	rest := make(timeline, 0, len(t)+len(holes))
	for _, s := range t {
		for len(holes) > 0 && holes[0].start < s.end {
			if holes[0].start > s.start {
				rest = append(rest, span{s.start, holes[0].start})
			}
			if s.start = max(s.start, holes[0].end); s.start > s.end {
				break
			}
			holes = holes[1:]
		}
		if s.start < s.end {
			rest = append(rest, s)
		}
	}
	return rest
}

// clock tells how much of a timeline lies before a moment. Moments must not go backwards.
type clock struct {
	ahead  timeline
	passed int64
}

func (c *clock) at(moment int64) int64 {
	for ; len(c.ahead) > 0; c.ahead = c.ahead[1:] {
		s := c.ahead[0]
		if moment < s.end {
			return c.passed + max(0, moment-s.start)
		}
		c.passed += s.end - s.start
	}
	return c.passed
}

// regions gives the time over which speakers are mapped, and the part of it that is scored.
func regions(ref *recording, uem []span, options Options) (mapped, scored timeline) {
	if uem == nil {
		uem = []span{ref.extent()}
	}
	mapped = union(slices.Clone(uem)).without(union(ref.spans["NOSCORE"]))
	scored = mapped.without(union(ref.noises()))
	if options.Collar > 0 {
		scored = scored.without(ref.collars(microseconds(options.Collar)))
	}
	if options.SkipOverlap {
		scored = scored.without(union(ref.overlaps()))
	}
	return mapped, scored
}

func (r *recording) collars(collar int64) timeline {
	edges := make([]int64, 0, 2*len(r.turns))
	for _, t := range r.turns {
		edges = append(edges, t.start, t.end)
	}
	slices.Sort(edges)
	collars := make(timeline, 0, len(edges))
	for _, edge := range edges {
		collars = collars.with(span{edge - collar, edge + collar})
	}
	return collars
}

func (r *recording) extent() span {
	whole := span{math.MaxInt64, 0}
	include := func(s span) { whole = span{min(whole.start, s.start), max(whole.end, s.end)} }
	for _, t := range r.turns {
		include(t.span)
	}
	for _, kind := range spokenTypes {
		for _, s := range r.spans[kind] {
			include(s)
		}
	}
	return whole
}

// overlaps is where two turns run at once, even two of one speaker, as in md-eval.
func (r *recording) overlaps() (both []span) {
	spans := make([]span, len(r.turns))
	for i, t := range r.turns {
		spans[i] = t.span
	}
	sortSpans(spans)
	reached := int64(math.MinInt64)
	for _, s := range spans {
		if s.start < reached {
			both = append(both, span{s.start, min(s.end, reached)})
		}
		reached = max(reached, s.end)
	}
	return both
}

// noises is the laughs and coughs, which md-eval leaves unscored together with up to half a second
// on each side, as far as the nearest word or edge of a turn.
func (r *recording) noises() []span {
	const reach = second / 2
	noises := union(r.spans["NON-LEX"])
	if len(noises) == 0 {
		return nil
	}
	stops := slices.Clone(r.spans["LEXEME"])
	for _, t := range r.turns {
		if t.end > t.start {
			stops = append(stops, span{t.start - 1, t.start + 1}, span{t.end - 1, t.end + 1})
		}
	}
	stops = union(stops)
	for i, noise := range noises {
		wide := span{noise.start - reach, noise.end + reach}
		if n, _ := slices.BinarySearchFunc(stops, noise.start, func(s span, at int64) int { return cmp.Compare(s.start, at) }); n > 0 {
			wide.start = min(noise.start, max(wide.start, stops[n-1].end))
		}
		if n, _ := slices.BinarySearchFunc(stops, noise.end, func(s span, at int64) int { return cmp.Compare(s.end, at) }); n < len(stops) {
			wide.end = max(noise.end, min(wide.end, stops[n].start))
		}
		noises[i] = wide
	}
	return noises
}
