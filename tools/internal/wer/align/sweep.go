package align

import (
	"math/bits"
	"slices"
)

const stripRows = 64

// matrix is the edit matrix of one pair, of which no more than a few rows exist at a time.
type matrix struct {
	ref, hyp []uint32
	matches  []uint64 // by symbol, its rows in the strip being swept
	columns  []column // of the strip being traced
	path     []Op     // last step first
}

func (m *matrix) reset(ref, hyp []uint32, symbols int) {
	m.ref, m.hyp, m.path = ref, hyp, m.path[:0]
	m.matches = append(m.matches, make([]uint64, max(0, symbols-len(m.matches)))...)
}

// goal is a cell, and a cost for which it can be reached.
type goal struct{ row, column, cost int }

// column has a bit for each row of a strip that costs one more, or one less, than the row above.
type column struct{ more, less uint64 }

// row is the band of one row. Every cost in it is that of a real path, and exact in each cell
// that can lie on a path to the goal.
type row struct {
	index, first        int
	firstCost, lastCost int
	steps               []int8 // from each cell to the next: -1, 0 or 1
}

func (r *row) last() int { return r.first + len(r.steps) }

func (r *row) dropFirst() {
	r.first++
	r.firstCost += int(r.steps[0])
	r.steps = r.steps[1:]
}

func (r *row) dropLast() {
	r.lastCost -= int(r.steps[len(r.steps)-1])
	r.steps = r.steps[:len(r.steps)-1]
}

// extend widens the band to a column, by insertions.
func (r *row) extend(to int) {
	added := max(0, to-r.last())
	r.lastCost += added
	r.steps = slices.Grow(r.steps, added)
	for range added {
		r.steps = append(r.steps, 1)
	}
}

// narrow drops the cells at each end that are too dear, given that each diagonal between a cell
// and the goal takes one more edit.
func (r *row) narrow(to goal) {
	diagonal := to.column - (to.row - r.index)
	for len(r.steps) > 0 && (r.last() > to.column || r.lastCost+abs(r.last()-diagonal) > to.cost) {
		r.dropLast()
	}
	for len(r.steps) > 0 && r.firstCost+abs(r.first-diagonal) > to.cost {
		r.dropFirst()
	}
}

func (r *row) costs() []int {
	costs := append(make([]int, 0, len(r.steps)+1), r.firstCost)
	for i, step := range r.steps {
		costs = append(costs, costs[i]+int(step))
	}
	return costs
}

func abs(n int) int { return max(n, -n) }

func (m *matrix) firstRow(to goal) row {
	var r row
	r.extend(min(to.column, (to.cost+to.column-to.row)/2))
	return r
}

// advance moves r down one strip, but not past a row or a column. Costs never fall along a
// diagonal, so the band's right edge needs one new column for each row. If keep is not nil it
// gets the strip's columns.
func (m *matrix) advance(r *row, stopRow, stopColumn int, keep *[]column) {
	strip := m.ref[r.index:min(r.index+stripRows, stopRow)]
	r.extend(min(r.last()+len(strip), stopColumn))
	for i, symbol := range strip {
		m.matches[symbol] |= 1 << i
	}
	hyp := m.hyp[r.first:r.last()]
	edge := column{more: ^uint64(0)}
	if keep == nil && len(strip) == stripRows {
		edge = sweep(m.matches, hyp, r.steps)
	} else {
		m.columns = append(slices.Grow(m.columns[:0], len(hyp)+1), edge)
		for j, symbol := range hyp {
			var across column
			edge, across = edge.next(m.matches[symbol], r.steps[j])
			r.steps[j] = across.step(uint(len(strip) - 1))
			m.columns = append(m.columns, edge)
		}
	}
	for _, symbol := range strip {
		m.matches[symbol] = 0
	}
	unused := stripRows - len(strip)
	r.index += len(strip)
	r.firstCost += len(strip)
	r.lastCost += bits.OnesCount64(edge.more<<unused) - bits.OnesCount64(edge.less<<unused)
}

// sweep is where the time goes: one whole strip, left to right.
func sweep(matches []uint64, hyp []uint32, steps []int8) column {
	edge := column{more: ^uint64(0)}
	steps = steps[:len(hyp)]
	for j, symbol := range hyp {
		var across column
		edge, across = edge.next(matches[symbol], steps[j])
		steps[j] = across.step(stripRows - 1)
	}
	return edge
}

// next is Myers's recurrence. It gives the column to the right of c, and how that differs from c.
func (c column) next(match uint64, above int8) (right, across column) {
	fell := uint64(above) >> 63
	match |= fell | c.less
	same := ((match&c.more + c.more) ^ c.more) | match
	across = column{c.less | ^(same | c.more), same & c.more}
	rose := across.more<<1 | uint64(-above)>>63
	return column{across.less<<1 | fell | ^(same | rose), same & rose}, across
}

func (c column) step(bit uint) int8 { return int8(c.more>>bit&1) - int8(c.less>>bit&1) }

// traceStrip is trace for a goal no more than one strip below r.
func (m *matrix) traceStrip(r row, to goal) goal {
	top := r.index
	if to.row == top {
		return to
	}
	m.advance(&r, to.row, to.column, &m.columns)
	to.cost = r.lastCost + to.column - r.last()
	for to.row > top {
		bit, j := uint64(1)<<(to.row-top-1), to.column-r.first
		op := Match
		switch {
		case m.columns[j].more&bit != 0:
			op = Delete
		case m.columns[j-1].less&bit != 0:
			op = Insert
		case m.ref[to.row-1] != m.hyp[to.column-1]:
			op = Substitute
		}
		m.path = append(m.path, op)
		if op != Insert {
			to.row--
		}
		if op != Delete {
			to.column--
		}
		if op != Match {
			to.cost--
		}
	}
	return to
}
