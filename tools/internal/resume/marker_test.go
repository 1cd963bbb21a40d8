package resume

import (
	"strings"
	"testing"
)

func FuzzMarker(f *testing.F) {
	f.Add("plan.md", "A --> <b> \"title\"\n", "rest")
	f.Fuzz(func(t *testing.T, plan, title, rest string) {
		ReadMarker(rest)
		want := Marker{Version: 1, Plan: strings.ToValidUTF8(plan, ""), Task: "1", Title: strings.ToValidUTF8(title, "")}
		line := want.String()
		if got, found := ReadMarker(line + "\r\n" + rest); !found || got != want || strings.Count(line, "-->") != 1 {
			t.Errorf("%s reads as %+v", line, got)
		}
	})
}
