package rules

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nightshift/tools/internal/gitobj"
)

// Policy is what a repository's settings and one task's brief add to the fixed rules.
type Policy struct {
	Base           string   `json:"base"` // a commit
	Plan           string   `json:"plan"`
	Protected      []string `json:"protected"`
	Check          string   `json:"check"`
	Setup          string   `json:"setup"`
	MayChange      []string `json:"may_change"`
	MayRemoveTests []string `json:"may_remove_tests"`
}

const adviceVersion = 1

// advice is a Policy as the hooks get it. A session can write to this file, so the gate never reads it.
type advice struct {
	Version int `json:"version"`
	Policy
}

func advicePath(checkout gitobj.Checkout) string {
	return filepath.Join(checkout.GitDir, "nightshift-policy.json")
}

// Advise leaves the policy where the hooks of a session in this checkout find it.
func (p Policy) Advise(checkout gitobj.Checkout) error {
	text, err := json.Marshal(advice{adviceVersion, p})
	if err != nil {
		return err
	}
	// Whatever a session left in its place, a symlink included, goes first.
	if err := os.RemoveAll(advicePath(checkout)); err != nil {
		return err
	}
	return os.WriteFile(advicePath(checkout), text, 0o600)
}

// Advised reads what Advise left.
func Advised(checkout gitobj.Checkout) (Policy, error) {
	var read advice
	text, err := os.ReadFile(advicePath(checkout))
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err == nil && read.Version != adviceVersion {
		err = fmt.Errorf("%s has version %d", advicePath(checkout), read.Version)
	}
	return read.Policy, err
}

// Covers reports whether a path is, or is inside, one of some paths or globs. A glob without a
// slash counts in any folder.
func Covers(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = path.Clean(glob)
		if strings.Contains(glob, "*") && !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		return glob == "." || inside(glob, name) || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

// inside ignores letter case, as the usual file system of a Mac does.
func inside(folder, name string) bool {
	return len(name) >= len(folder) && strings.EqualFold(name[:len(folder)], folder) &&
		(len(name) == len(folder) || name[len(folder)] == '/')
}
