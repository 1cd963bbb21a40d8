package wer

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"nightshift/tools/internal/scripttest"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func score(t *testing.T, ref, hyp string) *Report {
	t.Helper()
	report, err := Score(ref, hyp, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// peerRows runs a peer, whose rows match as speaker, words, substitutions, deletions and insertions.
func peerRows(t *testing.T, row *regexp.Regexp, program string, args ...string) map[string]Counts {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	rows := map[string]Counts{}
	for _, match := range row.FindAllStringSubmatch(string(output), -1) {
		var c Counts
		if _, err := fmt.Sscan(strings.Join(match[2:], " "), &c.Words, &c.Substitutions, &c.Deletions, &c.Insertions); err != nil {
			t.Fatal(err)
		}
		c.Errors = c.Substitutions + c.Deletions + c.Insertions
		rows[match[1]] = c
	}
	return rows
}

const jiwerBySpeaker = `
import collections, sys, jiwer
speakers = collections.defaultdict(lambda: ([], []))
for side in 0, 1:
    for line in open(sys.argv[1 + side]):
        words, _, name = line.rpartition("(")
        speakers[name.split("-")[0]][side].append(words)
for name, (refs, hyps) in speakers.items():
    o = jiwer.process_words(refs, hyps)
    print(name, o.hits + o.substitutions + o.deletions, o.substitutions, o.deletions, o.insertions)
`

func agreeWithJiwer(t *testing.T, ref, hyp string) {
	t.Helper()
	python := scripttest.Need(t, "NIGHTSHIFT_TEST_PYTHON")
	theirs := peerRows(t, regexp.MustCompile(`(\S+) (\d+) (\d+) (\d+) (\d+)`), python, "-c", jiwerBySpeaker, ref, hyp)
	ours := score(t, ref, hyp).Speakers
	if len(ours) != len(theirs) {
		t.Errorf("%s: %d speakers, but jiwer has %d", ref, len(ours), len(theirs))
	}
	for _, row := range ours {
		if want := theirs[row.Speaker]; row.Words != want.Words || row.Errors != want.Errors ||
			row.Insertions-row.Deletions != want.Insertions-want.Deletions {
			t.Errorf("%s: got %+v, but jiwer has %+v", ref, row, want)
		}
	}
}

// sclite takes the cheapest script at 4 for a substitution and 3 for the rest, and we the shortest.
// So each must be at least as good as the other by its own measure.
func agreeWithSclite(t *testing.T, ref, hyp string) (total Counts) {
	t.Helper()
	row := regexp.MustCompile(`\| *(\S+) *\| *\d+ +(\d+) *\| *\d+ +(\d+) +(\d+) +(\d+) +\d+ +\d+ *\|`)
	theirs := peerRows(t, row, scripttest.Need(t, "sctk"), "sclite", "-r", ref, "trn", "-h", hyp, "trn", "-i", "rm", "-o", "rsum", "stdout")
	ours := score(t, ref, hyp).Speakers
	if len(ours)+1 != len(theirs) {
		t.Errorf("%s: %d speakers, but sclite has %v", ref, len(ours), theirs)
	}
	price := func(c Counts) int { return 3*c.Errors + c.Substitutions }
	for _, row := range ours {
		if want := theirs[row.Speaker]; row.Words != want.Words || row.Errors > want.Errors || price(row.Counts) < price(want) {
			t.Errorf("%s: got %+v, but sclite has %+v", ref, row, want)
		}
	}
	return theirs["Sum"]
}

func TestRealRecordings(t *testing.T) {
	dir := filepath.Join(scripttest.Need(t, "NIGHTSHIFT_TEST_CASES"), "speech", "wer")
	for _, c := range []struct {
		name, native                string
		words, errors, scliteErrors int
	}{
		{"librispeech-1089-whisper", "trans.txt", 58, 5, 5},
		{"earnings21-4386541-google", "nlp", 2773, 373, 373},
		{"earnings21-4320211-kaldi", "nlp", 8813, 5096, 0}, // sclite would take ten seconds
		{"earnings21-4320211-sentences", "trn", 8813, 5096, 5098},
	} {
		t.Run(c.name, func(t *testing.T) {
			ref, hyp := filepath.Join(dir, c.name+".ref."), filepath.Join(dir, c.name+".hyp.")
			for _, pair := range [][2]string{{"trn", "trn"}, {c.native, c.native}, {c.native, "trn"}, {"trn", c.native}} {
				if got := score(t, ref+pair[0], hyp+pair[1]).Total; got.Words != c.words || got.Errors != c.errors {
					t.Errorf("%v: got %+v, want %d errors in %d words", pair, got, c.errors, c.words)
				}
			}
			agreeWithJiwer(t, ref+"trn", hyp+"trn")
			if c.scliteErrors != 0 && agreeWithSclite(t, ref+"trn", hyp+"trn").Errors != c.scliteErrors {
				t.Errorf("sclite does not count %d errors", c.scliteErrors)
			}
		})
	}
}

func randomPair(t *testing.T, seed uint64, utterances, longest int) (ref, hyp string) {
	random := rand.New(rand.NewPCG(seed, seed))
	var refs, hyps strings.Builder
	for i := range utterances {
		known, wrong := []int{3, 50, 5000}[random.IntN(3)], []float64{0.02, 0.3, 1}[random.IntN(3)]
		for range 1 + random.IntN(longest) {
			word := random.IntN(known)
			fmt.Fprintf(&refs, "w%d ", word)
			if random.Float64() >= wrong {
				fmt.Fprintf(&hyps, "w%d ", word)
				continue
			}
			for range random.IntN(3) {
				fmt.Fprintf(&hyps, "w%d ", random.IntN(known))
			}
		}
		id := fmt.Sprintf("(s%d-%d)\n", i/2, i)
		refs.WriteString(id)
		hyps.WriteString(id)
	}
	return write(t, "ref.trn", refs.String()), write(t, "hyp.trn", hyps.String())
}

func TestRandomTextsAgreeWithJiwer(t *testing.T) {
	for seed, size := range [][2]int{{1000, 30}, {100, 700}, {8, 40000}} {
		ref, hyp := randomPair(t, uint64(seed), size[0], size[1])
		agreeWithJiwer(t, ref, hyp)
	}
}

func TestRandomTextsAgreeWithSclite(t *testing.T) {
	for seed, size := range [][2]int{{300, 20}, {30, 300}} {
		ref, hyp := randomPair(t, uint64(seed), size[0], size[1])
		agreeWithSclite(t, ref, hyp)
	}
}
