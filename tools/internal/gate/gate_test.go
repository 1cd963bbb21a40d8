package gate_test

import (
	"slices"
	"strings"
	"testing"

	"nightshift/tools/internal/gate"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "gate", nil) }

var briefs = map[string]string{
	"May change: scripts/check":                                     "scripts/check",
	"Do it.\nmay  CHANGE : ./scripts/check.":                        "scripts/check",
	"- **May change:** `Makefile`, `my scripts/a b`":                "Makefile|my scripts/a b",
	"1. **May change**: Makefile and package.json":                  "Makefile|package.json",
	"* [ ] _May change: Makefile_":                                  "Makefile",
	"> **May change: scripts/check**":                               "scripts/check",
	"`May change: scripts/check`":                                   "scripts/check",
	"### May change: **Makefile**":                                  "Makefile",
	"May change: **/package.json scripts/** *.{mk,ini}; ci/":        "**/package.json|scripts/**|*.{mk,ini}|ci/",
	"May change: a.mk,\nb.mk\nThen c.mk is next.":                   "a.mk|b.mk",
	"May change:\n- Makefile\n- `scripts/check`\n\nNot this.mk":     "Makefile|scripts/check",
	"- May change:\n  - Makefile (the target)\n  - a.mk\n- not.mk":  "Makefile|a.mk",
	"May change: [check](../scripts/check), app/(shop)/[id]/a.json": "check|app/(shop)/[id]/a.json",
	"May change: Makefile to run the tests, docs and more":          "Makefile",
	"May change: Makefile, but not scripts/check":                   "Makefile",
	"May change: none":                                              "",
	"```\nMay change: Makefile\n```":                                "",
	"- step\n  ~~~md\n  May change: Makefile\n  ~~~":                "",
	"<!--\nMay change: Makefile\n-->":                               "",
	"The format may change: Makefile is one example":                "",
}

func TestAllowances(t *testing.T) {
	for brief, want := range briefs {
		change, remove := gate.Allowances(brief)
		if got := strings.Join(change, "|"); got != want || remove != nil {
			t.Errorf("%q: may change %q and remove %q, want %q", brief, got, remove, want)
		}
		other := strings.NewReplacer("change", "remove tests", "CHANGE", "REMOVE TESTS").Replace(brief)
		if none, remove := gate.Allowances(other); none != nil || !slices.Equal(remove, change) {
			t.Errorf("%q: may change %q and remove %q, want %q", other, none, remove, want)
		}
	}
}

func FuzzAllowances(f *testing.F) {
	for brief := range briefs {
		f.Add(brief)
	}
	f.Fuzz(func(t *testing.T, brief string) {
		if change, remove := gate.Allowances(brief); slices.Contains(append(change, remove...), "") {
			t.Error("an empty path would allow everything")
		}
	})
}
