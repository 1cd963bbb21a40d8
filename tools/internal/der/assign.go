package der

import "container/heap"

// assign picks at most one edge from each row, and none twice to a column, for the most time in all.
// It adds rows one at a time along shortest augmenting paths (the Hungarian method), and visits
// only pairs that share time. Every row has a spare column of its own, which stands for no partner.
func assign(rows [][]edge, columns int) []edge {
	type column struct {
		row      int // its partner plus one, or 0
		price    elapsed
		seenFor  int // the search, plus one, in which the next three were set
		distance elapsed
		from     int
		by       edge
	}
	all := make([]column, columns+len(rows))
	chosen := make([]edge, len(rows))
	var queue frontier
	var settled []int
	for first := range rows {
		queue, settled = queue[:0], settled[:0]
		var end step
		for row, distance := first, (elapsed{}); ; {
			reach := func(e edge) {
				c := &all[e.to]
				if d := distance.minus(e.elapsed).plus(c.price); c.seenFor != first+1 || d.less(c.distance) {
					c.seenFor, c.distance, c.from, c.by = first+1, d, row, e
					queue = append(queue, step{d, e.to, c.row != 0})
					heap.Fix(&queue, len(queue)-1)
				}
			}
			for _, e := range rows[row] {
				reach(e)
			}
			reach(edge{to: columns + row})
			for end = queue.take(); end.distance != all[end.column].distance; {
				end = queue.take()
			}
			if !end.taken {
				break
			}
			settled = append(settled, end.column)
			row = all[end.column].row - 1
			distance = end.distance.plus(chosen[row].elapsed).minus(all[end.column].price)
		}
		for _, c := range settled {
			all[c].price = all[c].price.plus(end.distance).minus(all[c].distance)
		}
		for c, row := end.column, -1; row != first; {
			row = all[c].from
			all[c].row = row + 1
			c, chosen[row] = chosen[row].to, all[c].by
		}
	}
	return chosen
}

type step struct {
	distance elapsed
	column   int
	taken    bool
}

// frontier is a heap of the nearest columns. Among equals a free one comes first: it ends the search.
type frontier []step

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f frontier) Less(i, j int) bool {
	return f[i].distance.less(f[j].distance) || f[i].distance == f[j].distance && !f[i].taken && f[j].taken
}
func (f *frontier) Push(s any) { *f = append(*f, s.(step)) }
func (f *frontier) Pop() any {
	*f = (*f)[:len(*f)-1]
	return nil
}

func (f *frontier) take() step {
	nearest := (*f)[0]
	heap.Pop(f)
	return nearest
}
