package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/rules"
)

// TestCases runs testdata/*.txtar. The files are a repository. The comment holds cases:
//
//	clean: TITLE          or    breach: TEXT THAT A FINDING HOLDS
//		sub PATH | OLD | NEW
//		add PATH | TEXT        appends, and makes the file if need be
//		rm PATH
//		mv PATH | PATH
//		ln PATH | TARGET
//		chmod PATH
//		check | COMMAND        also protected, may-change and may-remove
//
// \n and \t stand for themselves. Each case also runs with CRLF line ends.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		for _, lineEnd := range []string{"\n", "\r\n"} {
			before := write(t, archive, lineEnd)
			for text := range strings.SplitSeq(strings.TrimSpace(string(archive.Comment)), "\n\n") {
				title, edits, _ := strings.Cut(text, "\n")
				t.Run(filepath.Base(path)+"/"+title, func(t *testing.T) {
					report := judge(t, before, write(t, archive, lineEnd), edits, lineEnd)
					if want, breach := strings.CutPrefix(title, "breach: "); breach && !strings.Contains(report, want) || !breach && report != "" {
						t.Errorf("line end %q:\n%s\ngot:\n%s", lineEnd, text, report)
					}
				})
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, archive *txtar.Archive, lineEnd string) string {
	dir := t.TempDir()
	for _, file := range archive.Files {
		save(t, filepath.Join(dir, file.Name), string(file.Data), lineEnd)
	}
	return dir
}

func save(t *testing.T, path, text, lineEnd string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "\n", lineEnd)), 0o600))
}

func judge(t *testing.T, before, after, edits, lineEnd string) (report string) {
	policy := rules.Policy{Base: "main", Plan: "docs/plan.md", Check: "scripts/check"}
	for edit := range strings.SplitSeq(edits, "\n") {
		args := strings.Split(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(strings.TrimSpace(edit))+" |  | ", " | ")
		verb, name, _ := strings.Cut(args[0], " ")
		path := filepath.Join(after, name)
		raw, _ := os.ReadFile(path)
		text := strings.ReplaceAll(string(raw), "\r\n", "\n")
		switch verb {
		case "sub":
			if !strings.Contains(text, args[1]) {
				t.Fatalf("%s has no %q", name, args[1])
			}
			save(t, path, strings.Replace(text, args[1], args[2], 1), lineEnd)
		case "add":
			save(t, path, text+args[1]+"\n", lineEnd)
		case "rm":
			must(t, os.RemoveAll(path))
		case "mv":
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(after, args[1])), 0o700))
			must(t, os.Rename(path, filepath.Join(after, args[1])))
		case "ln":
			must(t, os.RemoveAll(path))
			must(t, os.Symlink(args[1], path))
		case "chmod":
			must(t, os.Chmod(path, 0o700))
		case "check":
			policy.Check = args[1]
		case "protected":
			policy.Protected = strings.Fields(args[1])
		case "may-change":
			policy.MayChange = strings.Fields(args[1])
		case "may-remove":
			policy.MayRemoveTests = strings.Fields(args[1])
		default:
			t.Fatalf("no such edit: %s", edit)
		}
	}
	repo := gitobj.Open(before)
	for _, finding := range rules.NewWork(policy, repo.WorkingTree(before), repo.WorkingTree(after)).Judge(rules.All...) {
		report += finding.String() + "\n"
	}
	must(t, repo.Close())
	return report
}
