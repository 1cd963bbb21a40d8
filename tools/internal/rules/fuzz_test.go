package rules_test

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/rules"
)

// FuzzFile feeds every reader of test files, Makefiles, scripts and configuration.
func FuzzFile(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	var names []string
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			f.Add(uint8(len(names)), file.Data)
			names = append(names, file.Name)
		}
	}
	policy := rules.Policy{Check: "scripts/check; make check; npm test; pytest; cargo test; mvn test; gradle test; swift test; go test"}
	f.Fuzz(func(t *testing.T, pick uint8, text []byte) {
		name, before, after := names[int(pick)%len(names)], t.TempDir(), t.TempDir()
		save(t, filepath.Join(before, name), string(text), "\n")
		repo := gitobj.Open(before)
		old := repo.WorkingTree(before)
		for _, finding := range rules.NewWork(policy, old, repo.WorkingTree(after)).Judge(rules.All...) {
			if finding.Path != name {
				t.Errorf("deleting %s gives %s", name, finding)
			}
		}
		save(t, filepath.Join(after, name), string(text)+"\n", "\n")
		repo = gitobj.Open(before)
		if findings := rules.NewWork(policy, repo.WorkingTree(before), repo.WorkingTree(after)).Judge(rules.Tests); findings != nil {
			t.Errorf("a new last line gives %s", findings)
		}
	})
}
