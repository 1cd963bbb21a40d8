package wer

import (
	"hash/maphash"
	"strings"
)

var seed = maphash.MakeSeed()

// vocabulary numbers words from 0. It is an open hash table, since with a map the look-ups take
// longer than aligning does. The zero value is ready.
type vocabulary struct {
	words []string
	slots []slot // a power of two of them, at most half in use
}

// slot leads to a spelling in words, and to the number of its lower-case form.
type slot struct{ spellingPlusOne, symbol uint32 }

// symbol gives the number of a word or, if it has capitals, of its lower-case form.
func (v *vocabulary) symbol(word string, hasCapitals bool) uint32 {
	if 2*len(v.words) >= len(v.slots) {
		v.grow()
	}
	found := v.find(word)
	if found.spellingPlusOne != 0 {
		return found.symbol
	}
	symbol := uint32(len(v.words))
	if hasCapitals {
		symbol = v.symbol(strings.ToLower(word), false)
		found = v.find(word)
	}
	v.words = append(v.words, word)
	*found = slot{uint32(len(v.words)), symbol}
	return symbol
}

// find gives the slot that holds a word, or the free one where it belongs.
func (v *vocabulary) find(word string) *slot {
	for i := maphash.String(seed, word); ; i++ {
		s := &v.slots[i&uint64(len(v.slots)-1)]
		if s.spellingPlusOne == 0 || v.words[s.spellingPlusOne-1] == word {
			return s
		}
	}
}

func (v *vocabulary) grow() {
	const firstSlots = 8192 // enough for an hour of speech
	old := v.slots
	v.slots = make([]slot, max(firstSlots, 4*len(old)))
	v.words = append(make([]string, 0, len(v.slots)/2+1), v.words...)
	for _, s := range old {
		if s.spellingPlusOne != 0 {
			*v.find(v.words[s.spellingPlusOne-1]) = s
		}
	}
}
