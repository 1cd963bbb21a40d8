package align

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// distance is the textbook dynamic programme.
func distance(ref, hyp []uint32) int {
	costs := make([]int, len(hyp)+1)
	for j := range costs {
		costs[j] = j
	}
	for i, word := range ref {
		corner := i
		costs[0] = i + 1
		for j, heard := range hyp {
			if word != heard {
				corner++
			}
			corner, costs[j+1] = costs[j+1], min(corner, costs[j]+1, costs[j+1]+1)
		}
	}
	return costs[len(hyp)]
}

// check fails unless the script turns ref into hyp in as few edits as can be.
func check(t *testing.T, a *Aligner, ref, hyp []uint32, symbols int) {
	t.Helper()
	i, j, edits := 0, 0, 0
	for _, op := range a.Align(ref, hyp, symbols) {
		if op <= Substitute && (ref[i] == hyp[j]) != (op == Match) {
			t.Fatalf("step %d pairs %d with %d", op, ref[i], hyp[j])
		}
		if op != Insert {
			i++
		}
		if op != Delete {
			j++
		}
		if op != Match {
			edits++
		}
	}
	if want := distance(ref, hyp); i != len(ref) || j != len(hyp) || edits != want {
		t.Fatalf("the script uses %d and %d symbols in %d edits, want %d, %d and %d", i, j, edits, len(ref), len(hyp), want)
	}
}

func noise(random *rand.Rand, n, symbols int) []uint32 {
	text := make([]uint32, n)
	for i := range text {
		text[i] = uint32(random.IntN(1 + random.IntN(symbols)))
	}
	return text
}

func garble(random *rand.Rand, ref []uint32, rate float64, symbols int) (hyp []uint32) {
	for _, word := range ref {
		if random.Float64() >= rate {
			hyp = append(hyp, word)
		} else {
			hyp = append(hyp, noise(random, random.IntN(3), symbols)...)
		}
	}
	return hyp
}

func TestScriptsAreShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var a Aligner
	for _, size := range []struct{ most, cases int }{{6, 2000}, {200, 2000}, {1500, 150}, {5000, 40}, {12000, 3}} {
		for range size.cases {
			symbols := []int{1, 2, 5, 100, 5000}[random.IntN(5)]
			ref := noise(random, random.IntN(size.most+1), symbols)
			hyp := garble(random, ref, []float64{0.002, 0.05, 0.5, 1}[random.IntN(4)], symbols)
			from := random.IntN(len(hyp) + 1)
			switch random.IntN(6) {
			case 0:
				hyp = slices.Delete(hyp, from, from+random.IntN(len(hyp)-from+1))
			case 1:
				hyp = slices.Insert(hyp, from, noise(random, random.IntN(size.most), symbols)...)
			case 2:
				hyp = slices.Concat(hyp[from:], hyp[:from])
			case 3:
				hyp = noise(random, random.IntN(size.most/3), symbols)
			}
			check(t, &a, ref, hyp, symbols)
		}
	}
}

func TestEdgesOfStrips(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	sizes := []int{0, 1, 63, 64, 65, stripRows - 1, stripRows, stripRows + 1, 2 * stripRows, savedRows * stripRows, savedRows*stripRows + 1}
	for _, n := range sizes {
		for _, m := range sizes {
			check(t, new(Aligner), noise(random, n, 500), noise(random, m, 500), 500)
		}
	}
}

func FuzzAlign(f *testing.F) {
	f.Add([]byte("abcde"), []byte("dexyz"), uint8(40))
	f.Fuzz(func(t *testing.T, ref, hyp []byte, copies uint8) {
		widen := func(text []byte) (symbols []uint32) {
			for _, b := range slices.Repeat(text[:min(len(text), 100)], int(copies%32)+1) {
				symbols = append(symbols, uint32(b))
			}
			return symbols
		}
		check(t, new(Aligner), widen(ref), widen(hyp), 256)
	})
}

func BenchmarkAlign(b *testing.B) {
	for _, n := range []int{20, 9000, 100000} {
		for _, rate := range []float64{0.1, 0.6, 1} {
			random := rand.New(rand.NewPCG(3, 3))
			ref := noise(random, n, 3000)
			hyp := garble(random, ref, rate, 3000)
			b.Run(fmt.Sprint(n, "/", rate), func(b *testing.B) {
				var a Aligner
				for b.Loop() {
					a.Align(ref, hyp, 3000)
				}
			})
		}
	}
}
