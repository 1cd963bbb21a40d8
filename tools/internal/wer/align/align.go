// Package align finds a shortest edit script between two sequences of symbols, in linear memory.
//
// The edit matrix has a row for each reference symbol and a column for each hypothesis symbol.
// It is swept 64 rows at a time with Myers's bit vectors (sweep.go), only in the band of cells
// from which the goal is within a known bound. A narrow first sweep supplies that bound. The
// path is recovered by sweeping again between a fixed number of saved rows, where the band is
// much narrower because the cost of each stretch is known by then.
package align

import (
	"math"
	"slices"
	"sync"
)

// Op is one step of an edit script.
type Op byte

// The steps. All but Insert use up a reference symbol, and all but Delete a hypothesis symbol.
const (
	Match Op = iota
	Substitute
	Delete
	Insert
)

const (
	savedRows = 32   // for each level of the recovery
	longPair  = 2048 // reference symbols from which a pair is worth two cores
)

// Aligner keeps buffers between calls. Its zero value is ready, for one goroutine.
type Aligner struct {
	forward, backward matrix
	script            []Op
}

// Align gives a shortest script that turns ref into hyp, valid until the next call.
// Every symbol is below symbols.
func (a *Aligner) Align(ref, hyp []uint32, symbols int) []Op {
	head, tail := 0, 0
	for head < min(len(ref), len(hyp)) && ref[head] == hyp[head] {
		head++
	}
	for head+tail < min(len(ref), len(hyp)) && ref[len(ref)-1-tail] == hyp[len(hyp)-1-tail] {
		tail++
	}
	ref, hyp = ref[head:len(ref)-tail], hyp[head:len(hyp)-tail]

	m := &a.forward
	m.reset(ref, hyp, symbols)
	end := goal{len(ref), len(hyp), m.bound()}
	a.backward.path = a.backward.path[:0]
	if len(ref) < longPair {
		m.finish(m.trace(m.firstRow(end), end))
	} else {
		a.backward.reset(reversed(ref), reversed(hyp), symbols)
		meet(m, &a.backward, end)
	}
	slices.Reverse(m.path)
	a.script = append(a.script[:0], make([]Op, head)...)
	a.script = append(append(a.script, m.path...), a.backward.path...)
	a.script = append(a.script, make([]Op, tail)...)
	return a.script
}

// meet sweeps from both ends to the middle row at once, and traces each half back from the
// cheapest crossing.
func meet(forward, backward *matrix, end goal) {
	halves := [2]*matrix{forward, backward}
	heights := [2]int{end.row / 2, end.row - end.row/2}
	var saved [2][]row
	var costs [2][]int
	var middle [2]row
	both(func(i int) {
		saved[i], middle[i] = halves[i].descend(halves[i].firstRow(end), heights[i], end)
		costs[i] = middle[i].costs()
	})
	var crossing [2]goal
	best := math.MaxInt
	for i, before := range costs[0] {
		column := middle[0].first + i
		j := end.column - column - middle[1].first
		if j >= 0 && j < len(costs[1]) && before+costs[1][j] < best {
			best = before + costs[1][j]
			crossing = [2]goal{{heights[0], column, before}, {heights[1], end.column - column, costs[1][j]}}
		}
	}
	both(func(i int) { halves[i].finish(halves[i].ascend(saved[i], crossing[i])) })
}

func both(do func(half int)) {
	var other sync.WaitGroup
	other.Go(func() { do(1) })
	do(0)
	other.Wait()
}

func reversed(symbols []uint32) []uint32 {
	symbols = slices.Clone(symbols)
	slices.Reverse(symbols)
	return symbols
}

// bound is the cost of some script, and nearly always that of the best. It tries wider beams for
// as long as they are cheap beside the exact sweep that they may narrow.
func (m *matrix) bound() int {
	bound := max(len(m.ref), len(m.hyp))
	for width := 128; width*8 < bound && width*8 < len(m.hyp); width *= 8 {
		bound = min(bound, m.beam(width))
	}
	return bound
}

// beam is the cost of the best script that stays among the width cheapest columns of each row.
func (m *matrix) beam(width int) int {
	r := row{}
	r.extend(width)
	for r.index < len(m.ref) {
		m.advance(&r, len(m.ref), len(m.hyp), nil)
		for len(r.steps) > width {
			if r.firstCost > r.lastCost {
				r.dropFirst()
			} else {
				r.dropLast()
			}
		}
	}
	return r.lastCost + len(m.hyp) - r.last()
}

// descend sweeps from r to row stop on the way to a goal, and saves some rows above stop.
func (m *matrix) descend(r row, stop int, to goal) (saved []row, last row) {
	strips := (stop - r.index + stripRows - 1) / stripRows
	every := (strips + savedRows - 1) / savedRows
	saved = make([]row, 0, min(strips, savedRows))
	for strip := range strips {
		if strip%every == 0 {
			saved = append(saved, r)
			r.steps = append(make([]int8, 0, len(r.steps)+every*stripRows), r.steps...)
		}
		m.advance(&r, stop, to.column, nil)
		r.narrow(to)
	}
	return saved, r
}

// ascend traces the path from a goal up through saved rows, and gives its cell in the first.
func (m *matrix) ascend(saved []row, to goal) goal {
	for _, r := range slices.Backward(saved) {
		to = m.trace(r, to)
	}
	return to
}

// trace adds the path from a goal up to row r, last step first, and gives the cell that it reaches.
func (m *matrix) trace(r row, to goal) goal {
	r.narrow(to)
	if to.row-r.index <= stripRows {
		return m.traceStrip(r, to)
	}
	saved, last := m.descend(r, to.row, to)
	to.cost = last.lastCost + to.column - last.last()
	return m.ascend(saved, to)
}

// finish takes the path along the first row to the origin.
func (m *matrix) finish(from goal) {
	for range from.column {
		m.path = append(m.path, Insert)
	}
}
