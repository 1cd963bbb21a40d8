package der

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"nightshift/tools/internal/scripttest"
)

var mdEvalBlock = regexp.MustCompile(`(?s)Diarization for (\S+) \*.*?SCORED SPEAKER TIME = *(\S+).*?MISSED SPEAKER TIME = *(\S+)` +
	`.*?FALARM SPEAKER TIME = *(\S+).*?SPEAKER ERROR TIME = *(\S+).*?DIARIZATION ERROR = *(\S+)`)

// agree fails unless md-eval gives the same figures for every recording and for the total.
func agree(t *testing.T, ref, hyp string, options Options) {
	t.Helper()
	args := []string{"md-eval", "-af", "-r", ref, "-s", hyp, "-c", fmt.Sprint(options.Collar)}
	if options.UEM != "" {
		args = append(args, "-u", options.UEM)
	}
	if options.SkipOverlap {
		args = append(args, "-1")
	}
	output, err := exec.Command(scripttest.Need(t, "sctk"), args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	report, err := Score(ref, hyp, options)
	if err != nil {
		t.Fatal(err)
	}
	ours := map[string]Times{"ALL": report.Total}
	for _, row := range report.Files {
		ours["f="+row.File] = row.Times
	}
	blocks := mdEvalBlock.FindAllStringSubmatch(string(output), -1)
	if len(blocks) != len(ours) {
		t.Fatalf("%v: md-eval has %d rows, and we have %d", args, len(blocks), len(ours))
	}
	for _, block := range blocks {
		got := ours[block[1]]
		for i, value := range []float64{got.Scored, got.Miss, got.FalseAlarm, got.Confusion, got.DER} {
			// md-eval rounds to two places.
			if want, err := strconv.ParseFloat(block[2+i], 64); err != nil || math.Abs(value-want) > 0.0051 {
				t.Errorf("%v: %s is %+v, but md-eval has %v", args, block[1], got, block[2:])
				break
			}
		}
	}
}

func TestRealMeetingsAgreeWithMDEval(t *testing.T) {
	dir := filepath.Join(scripttest.Need(t, "NIGHTSHIFT_TEST_CASES"), "speech", "der")
	for _, name := range []string{"ami-ES2005a-vbx", "ami-EN2002a-rpn", "ami-test16-sc"} {
		stem := filepath.Join(dir, name)
		for _, options := range []Options{{}, {UEM: stem + ".uem", Collar: 0.25}, {UEM: stem + ".uem", Collar: 0.25, SkipOverlap: true}} {
			agree(t, stem+".ref.rttm", stem+".hyp.rttm", options)
		}
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRandomMeetingsAgreeWithMDEval(t *testing.T) {
	for _, options := range []Options{{}, {SkipOverlap: true}, {Collar: 0.25}, {Collar: 0.1, SkipOverlap: true}} {
		// md-eval can score the margin of a noise that starts at a turn's edge. A collar hides that.
		ref, hyp, uem := randomMeetings(t, options.Collar > 0)
		agree(t, ref, hyp, options)
		options.UEM = uem
		agree(t, ref, hyp, options)
	}
}

func randomMeetings(t *testing.T, noisy bool) (refPath, hypPath, uemPath string) {
	random := rand.New(rand.NewPCG(1, 1))
	var ref, hyp, uem strings.Builder
	for file := range 60 {
		add := func(to *strings.Builder, kind, subtype string, count, speakers int, longest float64) {
			for range count {
				fmt.Fprintf(to, "%s m%d 1 %.5f %.5f x %s s%d <NA> <NA>\n",
					kind, file, 100*random.Float64(), longest*random.Float64(), subtype, random.IntN(speakers))
			}
		}
		// This turn leaves something to score under any options.
		fmt.Fprintf(&ref, "SPEAKER m%d 1 120 5 <NA> <NA> s0 <NA> <NA>\n", file)
		add(&ref, "SPEAKER", "<NA>", 30, 1+random.IntN(7), 8)
		add(&hyp, "SPEAKER", "<NA>", 30*min(file%20, 1), 1+random.IntN(9), 8)
		if file%3 == 0 {
			add(&ref, "NOSCORE", "<NA>", random.IntN(3), 1, 5)
		}
		if file%3 == 0 && noisy {
			add(&ref, "NON-LEX", "laugh", 15, 1, 1)
			add(&ref, "LEXEME", "lex", 40, 1, 0.6)
		}
		if file%10 != 1 {
			fmt.Fprintf(&uem, "m%d 1 %.3f %.3f\n", file, 20*random.Float64(), 30+20*random.Float64())
			fmt.Fprintf(&uem, "m%d 1 %.3f 130\n", file, 50+20*random.Float64())
		}
	}
	return write(t, "ref", ref.String()), write(t, "hyp", hyp.String()), write(t, "uem", uem.String())
}
