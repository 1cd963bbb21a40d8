package align

import (
	"encoding/binary"
	"math/bits"
)

// goal is a cell, and a cost for which it can be reached.
type goal struct{ row, column, cost int }

// row is the band of one row. Every cost in it is that of a real path, and exact in each cell
// that can lie on a path to the goal.
type row struct {
	index, first        int
	firstCost, lastCost int
	// A step leads from one cell to the next. Its low bit says that the cost did not rise, and the
	// next that it fell, so the change is one less the number of bits.
	steps []byte
}

func change(steps []byte) int {
	sum := len(steps)
	for ; len(steps) >= 8; steps = steps[8:] {
		sum -= bits.OnesCount64(binary.LittleEndian.Uint64(steps))
	}
	for _, step := range steps {
		sum -= bits.OnesCount8(step)
	}
	return sum
}

func (r *row) last() int { return r.first + len(r.steps) }

func (r *row) dropFirst(cells int) {
	cells = min(cells, len(r.steps))
	r.first += cells
	r.firstCost += change(r.steps[:cells])
	r.steps = r.steps[cells:]
}

func (r *row) dropLast(cells int) {
	kept := max(0, len(r.steps)-cells)
	r.lastCost -= change(r.steps[kept:])
	r.steps = r.steps[:kept]
}

// extend widens the band to a column, by insertions.
func (r *row) extend(to int) {
	added := max(0, to-r.last())
	r.lastCost += added
	r.steps = append(r.steps, make([]byte, added)...)
}

// narrow drops the cells at each end that are too dear, given that each diagonal between a cell
// and the goal takes one more edit. That excess shrinks by two a cell at most.
func (r *row) narrow(to goal) {
	diagonal := to.column - (to.row - r.index)
	excess := func(cost, column int) int { return cost + max(column-diagonal, diagonal-column) - to.cost }
	r.dropLast(max(0, r.last()-to.column))
	for len(r.steps) > 0 && excess(r.lastCost, r.last()) > 0 {
		r.dropLast((excess(r.lastCost, r.last()) + 1) / 2)
	}
	for len(r.steps) > 0 && excess(r.firstCost, r.first) > 0 {
		r.dropFirst((excess(r.firstCost, r.first) + 1) / 2)
	}
}
