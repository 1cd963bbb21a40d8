package verdict

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "verdict", nil) }

func TestLastLine(t *testing.T) {
	for log, want := range map[string]bool{
		"CHECK OK":                             true,
		"x\r\nCHECK OK\r\n \r\n\n":             true,
		"\x1b[32mCHECK OK\x1b[0m\n\x1b[0m":     true,
		"CHECK OK" + strings.Repeat("\n", 1e5): true,
		"":                                     false,
		"CHECK OK\nx\n":                        false,
		"NOT CHECK OK\n":                       false,
		" CHECK OK\n":                          false,
		"CHECK OK!\n":                          false,
		"check ok\n":                           false,
		"FAIL\rCHECK OK\n":                     false,
		"2026-01-02T03:04:05.0000000Z CHECK OK\n":           false,
		"xCHECK OK" + strings.Repeat("\n", 4096-8):          false, // the first window starts at the C
		strings.Repeat("x", readBytes) + "CHECK OK\n":       false,
		"CHECK OK\n" + strings.Repeat(" ", readBytes) + "x": false,
	} {
		if got, err := endsGreen(strings.NewReader(log), int64(len(log))); got != want || err != nil {
			t.Errorf("%.40q gives %v, %v", log, got, err)
		}
	}
}

func TestReview(t *testing.T) {
	const ok, refuted, none = "", "the skeptic refuted the work", "the skeptic gave no verdict"
	for report, want := range map[string]string{
		"VERDICT: OK":                      ok,
		"Fine.\r\n**VERDICT: OK**\r\n\r\n": ok,
		"`VERDICT: OK`":                    ok,
		"_VERDICT:_ **OK** ":               ok,
		"- a\n- b\nVERDICT: OK":            ok,
		"- ```go\n  x\n  ```\nVERDICT: OK": ok,
		"</details>\nVERDICT: OK":          ok,
		"VERDICT: OK\nVERDICT: REFUTED":    refuted,
		"**VERDICT: REFUTED** (no test)":   refuted,
		"":                                 none,
		"> VERDICT: OK":                    none,
		"* VERDICT: OK":                    none,
		"\"VERDICT: OK\"":                  none,
		"~~VERDICT: OK~~":                  none,
		"```\nVERDICT: OK":                 none,
		"````\n```\nVERDICT: OK":           none,
		"```\nVERDICT: OK\n```":            none,
		"```VERDICT: OK":                   none,
		"a\n\n    VERDICT: OK":             none,
		"<!--\nVERDICT: OK":                none,
		"VERDICT: OK, mostly":              none,
		"VERDICT: OKAY":                    none,
		"Not VERDICT: OK":                  none,
		"VERDICT: OK\nOne more thing":      none,
		strings.Repeat("\n", reportBytes-11) + "VERDICT: OK\nVERDICT: REFUTED": none,
	} {
		got := ok
		if failure, _ := Review(strings.NewReader(report)); failure != nil {
			got = failure.Why
		}
		if got != want {
			t.Errorf("%.40q gives %q, want %q", report, got, want)
		}
	}
}

func TestLongFindingsStateTheirCut(t *testing.T) {
	failure, _ := Review(strings.NewReader("first\n" + strings.Repeat("é", 50000) + "\nlast\nVERDICT: REFUTED"))
	got := failure.Evidence
	if len(got) > 17<<10 || !utf8.ValidString(got) || !strings.HasPrefix(got, "first") || !strings.Contains(got, "bytes left out") || !strings.Contains(got, "last\n") {
		t.Errorf("got %d bytes: %.80q", len(got), got)
	}
}

// In each of these, NEEDLE is what a repair must see.
var failures = map[string]string{
	"go test":    "--- FAIL: TestAdd (0.00s)\n    add_test.go:9: NEEDLE\nFAIL\nFAIL\tcalc\t0.01s",
	"go test -v": "=== RUN   TestAdd\n    add_test.go:9: NEEDLE\n--- FAIL: TestAdd (0.00s)",
	"go subtest": "=== RUN   TestAdd/a\n    add_test.go:9: NEEDLE\n" + strings.Repeat("=== RUN   TestAdd/b\n    add_test.go:8: fine\n", 200) +
		"--- FAIL: TestAdd (0.00s)\n    --- FAIL: TestAdd/a (0.00s)",
	"go build":   "# calc\n./add.go:4:9: undefined: NEEDLE",
	"go panic":   "panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/NEEDLE.go:4 +0x25",
	"cargo test": "---- adds stdout ----\n\nthread 'adds' (7) panicked at src/lib.rs:9:5:\nassertion failed\n  left: NEEDLE",
	"rustc":      "\x1b[1m\x1b[91merror[E0308]\x1b[0m: mismatched types\n --> src/NEEDLE.rs:2:5",
	"pytest":     "____ test_add ____\n\n    def test_add():\n>       assert NEEDLE == 3\nE       assert 2 == 3",
	"python":     "Traceback (most recent call last):\n" + strings.Repeat("  File \"a.py\", line 1\n    f()\n", 20) + "KeyError: NEEDLE",
	"jest":       "  ● calc › adds\n\n    expect(received).toBe(expected)\n\n    Expected: 3\n    Received: NEEDLE",
	"vitest":     " FAIL  add.test.ts > adds\nAssertionError: expected NEEDLE to be 3",
	"tsc":        "src/add.ts(3,7): error TS2322: NEEDLE",
	"eslint":     "/src/NEEDLE.js\n  3:7  error  'x' is not defined  no-undef",
	"clang":      "add.c:3:7: error: NEEDLE",
	"javac":      "src/Add.java:3: error: NEEDLE",
	"bats":       "not ok 7 adds\n# NEEDLE",
	"actions":    "2026-01-02T03:04:05.0000000Z NEEDLE\n2026-01-02T03:04:05.0000000Z ##[error]Process completed with exit code 1.",
	"unknown":    "the build failed at NEEDLE",
}

func chatter(random *rand.Rand, lines int, kinds []string) string {
	var out strings.Builder
	for range lines {
		fmt.Fprintf(&out, kinds[random.IntN(len(kinds))]+"\n", random.IntN(1e6))
	}
	return out.String()
}

func TestABuriedFailureIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, failure := range failures {
		kinds := []string{"--- PASS: TestError%d (0.00s)", "test fails_%d ... ok", "12:30:45: request %d served", "a.c:1:2: warning: unused %d"}
		if name != "unknown" {
			kinds = append(kinds, "error: connection %d refused, as the test expects")
		}
		got, err := Excerpt(strings.NewReader(chatter(random, 5000, kinds) + failure + "\n" + chatter(random, 5000, kinds) + "the end\n"))
		if err != nil || !strings.Contains(got, "NEEDLE") || !strings.HasSuffix(got, "the end\n") || strings.Contains(got, "2026-") {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
		checkBounds(t, got)
	}
}

func checkBounds(t *testing.T, excerpt string) {
	t.Helper()
	if len(excerpt) > 6<<10 || strings.Count(excerpt, "\n") > 70 || !utf8.ValidString(excerpt) || strings.ContainsAny(excerpt, "\x1b\r\x00") {
		t.Errorf("%d bytes in %d lines:\n%s", len(excerpt), strings.Count(excerpt, "\n"), excerpt)
	}
}

func TestManyFailuresStayInBounds(t *testing.T) {
	for _, width := range []int{1, 70, 5000} {
		var log strings.Builder
		for n := range 500 {
			fmt.Fprintf(&log, "not ok %c%s\nok 1\n", 0x4e00+n, strings.Repeat("x", width))
		}
		got, _ := Excerpt(strings.NewReader(log.String() + "the end"))
		if checkBounds(t, got); !strings.HasPrefix(got, "not ok \u4e00") || !strings.HasSuffix(got, "the end\n") {
			t.Error(got)
		}
	}
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	for _, line := range []string{"no line end ", "\x1b[31merror: again\x1b[0m\n"} {
		chunk := strings.Repeat(line, 1<<20/len(line))
		var chunks []io.Reader
		for range 32 {
			chunks = append(chunks, strings.NewReader(chunk))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Excerpt(io.MultiReader(chunks...))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 || err != nil {
			t.Errorf("%q: allocated %d bytes, %v", line, used, err)
		}
	}
}

func TestTail(t *testing.T) {
	log := "a\n\ufeff2026-01-02T03:04:05.1234567Z \x1b[31mb\x1b[0m\r\n10%\r100%\n\n\n"
	for lines, want := range map[int]string{0: "", 2: "b\n100%\n", 1e9: "a\nb\n100%\n"} {
		if got, err := Tail(strings.NewReader(log), lines); got != want || err != nil {
			t.Errorf("%d lines: %q, %v", lines, got, err)
		}
	}
}

func FuzzLogs(f *testing.F) {
	for _, failure := range failures {
		f.Add(failure + "\n**VERDICT: OK**")
	}
	f.Fuzz(func(t *testing.T, log string) {
		got, _ := Excerpt(strings.NewReader(log))
		checkBounds(t, got)
		if failure, _ := Review(strings.NewReader(log + "\n\nVERDICT: REFUTED")); failure == nil {
			t.Fatal("a refutation passed")
		}
	})
}
