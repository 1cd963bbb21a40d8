package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"nightshift/tools/internal/scripttest"
)

// Every view passes axe-core and fits its window, on a desktop and a phone, in both themes.
// NIGHTSHIFT_TEST_SCREENSHOTS names a folder that gets a picture of each.
func TestEveryViewIsAccessible(t *testing.T) {
	axe, err := os.ReadFile(scripttest.Need(t, "NIGHTSHIFT_TEST_AXE"))
	check(t, err)
	s := sampleSite(t)
	b := s.open(s.Link)
	b.eval("(() => {" + string(axe) + "\n})()")
	link := func(selector string) string { return b.eval(fmt.Sprintf(`$(%q).getAttribute("href")`, selector)) }
	slow, blocked := link("#needs-you .row-link"), link(`.row-link:has([title="ledger night task 5"])`)
	b.visit(blocked)
	night := link("#timeline")
	b.visit(night)
	views := [][2]string{
		{"overview", "/"},
		{"blocked", blocked},
		{"slow", slow},
		{"nights", "/nights"},
		{"night", night},
		{"log", link("#log")},
		{"transcript", link(".step a")},
		{"metrics", "/metrics"},
		{"passes", "/passes"},
		{"resources", "/resources"},
	}
	b.visit("/experiments")
	running, waiting := link("#experiments-working .row-link"), link("#experiments-needs-you .row-link")
	b.visit(waiting)
	peek := waiting + link("#rechecks a")
	b.visit(peek)
	// What follows a space in an address selects the folds to open.
	views = append(views, [][2]string{
		{"experiments", "/experiments"},
		{"experiment", waiting},
		{"grid", running + " #grid"},
		{"intervals", waiting + " #intervals, #arms, #the-bar"},
		{"peek", peek},
		{"evidence", link("#attempt-0") + "?file=skeptic-0.jsonl"},
		{"evals", "/evals #proposed details:first-of-type, #suite-spec-review"},
	}...)
	folder := os.Getenv("NIGHTSHIFT_TEST_SCREENSHOTS")
	for i, window := range []struct {
		name, theme   string
		width, height int64
	}{{"desktop", "light", 1440, 900}, {"phone", "dark", 390, 844}, {"desktop", "dark", 1440, 900}, {"phone", "light", 390, 844}} {
		if i == 2 && folder == "" && os.Getenv("NIGHTSHIFT_TEST_WHOLE") == "" {
			break
		}
		b.do(chromedp.EmulateViewport(window.width, window.height))
		b.eval(fmt.Sprintf(`document.documentElement.dataset.theme = %q`, window.theme))
		for _, view := range views {
			name := view[0] + "-" + window.name + "-" + window.theme
			path, folds, unfolds := strings.Cut(view[1], " ")
			if b.visit(path); unfolds {
				b.eval(fmt.Sprintf(`(all(".fold").forEach((fold) => fold.open = fold.matches(%q)), $(".fold[open]").scrollIntoView())`, folds))
			}
			faults := b.eval(`axe.run({resultTypes: ["violations"], preload: false}).then((r) => r.violations.map((v) =>
				v.id + " (" + v.impact + "): " + v.nodes.slice(0, 3).map((n) => n.target + " " + n.failureSummary)).join("\n"))`)
			spills := b.eval(`all("html, #main, .scroll").filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.localName)`)
			if faults != "" || spills != "" {
				t.Errorf("%s: too wide: [%s]\n%s", name, spills, faults)
			}
			if folder != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
				check(t, err)
				check(t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644))
			}
		}
	}
	b.is(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`, "true")
}
