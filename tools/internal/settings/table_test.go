package settings

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"nightshift/tools/internal/scripttest"
)

var update = flag.Bool("update", false, "rewrite loop/config and docs/settings.md from the table")

func TestScripts(t *testing.T) { scripttest.Run(t, "settings", nil) }

// inStep checks that the first group of pattern, in a file of the toolkit, is want.
func inStep(t *testing.T, name, pattern, want string) {
	t.Helper()
	path := filepath.Join(scripttest.Home(t), name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	at := regexp.MustCompile(pattern).FindSubmatchIndex(text)
	switch {
	case at == nil:
		t.Fatalf("%s has no place for the settings", name)
	case *update:
		if err := os.WriteFile(path, []byte(string(text[:at[2]])+want+string(text[at[3]:])), 0o644); err != nil {
			t.Fatal(err)
		}
	case string(text[at[2]:at[3]]) != want:
		t.Errorf("%s differs from the table; run go test ./tools/internal/settings -run Table -update", name)
	}
}

func TestConfigFollowsTable(t *testing.T) {
	var entries []string
	for _, s := range Table {
		entries = append(entries, fmt.Sprintf("# %s (%s)\n# %s\n", strings.TrimSuffix(s.Meaning, "."), s.Type.Name, Line(s.Name, s.Default)))
	}
	inStep(t, ConfigPath, `(?s)\n\n(.*)`, strings.Join(entries, "\n"))
}

func TestDocsFollowTable(t *testing.T) {
	var rows strings.Builder
	for _, s := range Table {
		shown := ""
		if s.Default != "" {
			shown = "`" + s.Default + "`"
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s | %s |\n", s.Name, s.Type.Name, shown, s.Meaning)
	}
	inStep(t, "docs/settings.md", `\| meaning \|\n.*\n((?:\|.*\n)*)`, rows.String())
}

func TestNormalForms(t *testing.T) {
	const refused = "refused"
	for name, cases := range map[string]map[string]string{
		"GEN_TIMEOUT":     {"90": "1m30s", "1H 30M": "1h30m", "3600": "1h", "0.5": "500ms", "10m": "10m", "0": refused, "-1m": refused, "45min": refused, "1e99": refused},
		"DEADLINE":        {"7:00": "07:00", "90m": "1h30m", "25:00": refused, "7am": refused},
		"GEN_BUDGET":      {"2.50": "2.5", ".5": "0.5", "$4": refused, "0": refused, "NaN": refused, "Inf": refused, "1,5": refused},
		"MAX":             {"0": "0", " 08 ": "8", "-1": refused, "1.5": refused},
		"QUOTA_STOP":      {"90%": "90", "0.85": refused, "101": refused},
		"PLAN":            {"./docs//a b.md": "docs/a b.md", "../a.md": refused, "/a.md": refused, "..a.md": "..a.md", "a/..": refused},
		"BASE":            {"refs/heads/rel/1.2": "rel/1.2", "-x": refused, "a..b": refused, "a b": refused, "a.lock": refused, "a/": refused},
		"HARNESS":         {"Codex": "codex", "cladue": refused},
		"MODEL":           {"opus[1m]": "opus[1m]", "--help": refused},
		"PROTECTED":       {"./db/**,  /*.{a,b}\nc": "db/** *.{a,b} c", "[a": refused, "a{b": refused},
		"PR_TITLE":        {"{plan}/{id}: {title}": "{plan}/{id}: {title}", "{name}": refused, "{id": refused, "a\nb": refused},
		"EXPECTED_CHECKS": {"None": "none", "none, ci": refused, "a,t (u, 1.22) ,,a": "a, t (u, 1.22)", "t (u, b": refused},
		"CHECK_CMD":       {"make 'a b'": "make 'a b'", "make 'a": refused},
	} {
		setting, _ := find(name)
		for text, want := range cases {
			got, err := setting.check(text, "test")
			if err != nil {
				got.Value = refused
			}
			if got.Value != want {
				t.Errorf("%s=%q gives %q, want %q", name, text, got.Value, want)
			}
		}
	}
}
