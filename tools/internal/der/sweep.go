package der

import (
	"fmt"
	"slices"
)

// The two sides.
const (
	refSide = iota
	hypSide
)

// An event is the start or end of a turn, packed so that plain integers sort by time, ends first:
// time, then one bit for a start, one for the side, and the speaker's number.
const (
	speakerBits = 20
	sideBit     = 1 << speakerBits
	startBit    = sideBit << 1
	timeShift   = speakerBits + 2
)

// elapsed is a length of time, by the clock of each region.
type elapsed struct{ mapped, scored int64 }

func (a elapsed) plus(b elapsed) elapsed  { return elapsed{a.mapped + b.mapped, a.scored + b.scored} }
func (a elapsed) minus(b elapsed) elapsed { return elapsed{a.mapped - b.mapped, a.scored - b.scored} }

// less lets the scored time settle a tie, so that the order of lines never changes a score.
func (a elapsed) less(b elapsed) bool {
	return a.mapped < b.mapped || a.mapped == b.mapped && a.scored < b.scored
}

// speaker is one side's speaker, during the sweep.
type speaker struct {
	turns int // that are open: a speaker's own overlap counts once
	since elapsed
}

// edge is the time that a reference speaker shares with one of the hypothesis.
type edge struct {
	to int
	elapsed
}

// tally is speaker time, in microseconds.
type tally struct{ scored, miss, falseAlarm, confusion int64 }

// sweep goes once through a recording. In md-eval's terms: at each moment with r reference and
// h hypothesis speakers, r-h are missed or h-r are false alarms, and of the other min(r, h) those
// are confused whose mapped partner is silent.
func sweep(ref, hyp *recording, mapped, scored timeline) (sum tally, err error) {
	var speakers [2][]speaker
	events := make([]int64, 0, 2*(len(ref.turns)+len(hyp.turns)))
	for side, r := range [...]*recording{refSide: ref, hypSide: hyp} {
		if len(r.speakers) > MaxSpeakers {
			return sum, fmt.Errorf("%d speakers", MaxSpeakers)
		}
		speakers[side] = make([]speaker, len(r.speakers))
		for _, t := range r.turns {
			if who := int64(side*sideBit | t.speaker); t.end > t.start {
				events = append(events, t.start<<timeShift|startBit|who, t.end<<timeShift|who)
			}
		}
	}
	slices.Sort(events)

	shared := make([][]edge, len(speakers[refSide]))
	places := map[int64]int32{} // of each pair, in its reference speaker's edges
	mappedClock, scoredClock := clock{ahead: mapped}, clock{ahead: scored}
	var talking [2][]int
	var now elapsed
	for _, event := range events {
		before := now.scored
		now = elapsed{mappedClock.at(event >> timeShift), scoredClock.at(event >> timeShift)}
		r, h, length := int64(len(talking[refSide])), int64(len(talking[hypSide])), now.scored-before
		sum.scored += length * r
		sum.miss += length * max(r-h, 0)
		sum.falseAlarm += length * max(h-r, 0)
		sum.confusion += length * min(r, h)

		side, number := event>>speakerBits&1, int(event&(sideBit-1))
		who := &speakers[side][number]
		if event&startBit != 0 {
			if who.turns++; who.turns == 1 {
				who.since = now
				talking[side] = append(talking[side], number)
			}
			if len(talking[side]) > MaxAtOnce {
				return sum, fmt.Errorf("%d speakers at once", MaxAtOnce)
			}
			continue
		}
		if who.turns--; who.turns > 0 {
			continue
		}
		place := slices.Index(talking[side], number)
		talking[side] = slices.Delete(talking[side], place, place+1)
		for _, otherNumber := range talking[1-side] {
			other := speakers[1-side][otherNumber].since
			both := elapsed{now.mapped - max(who.since.mapped, other.mapped), now.scored - max(who.since.scored, other.scored)}
			if both.mapped == 0 {
				continue
			}
			from, to := number, otherNumber
			if side == hypSide {
				from, to = to, from
			}
			pair := int64(from)<<speakerBits | int64(to)
			place, known := places[pair]
			if !known {
				place = int32(len(shared[from]))
				places[pair] = place
				shared[from] = append(shared[from], edge{to: to})
			}
			shared[from][place].elapsed = shared[from][place].plus(both)
		}
		if len(places) > MaxPairs {
			return sum, fmt.Errorf("%d pairs of speakers that share time", MaxPairs)
		}
	}
	for _, chosen := range assign(shared, len(speakers[hypSide])) {
		sum.confusion -= chosen.scored
	}
	return sum, nil
}
