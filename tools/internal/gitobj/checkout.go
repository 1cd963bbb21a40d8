package gitobj

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Checkout is a working tree and the git directory that is its own.
type Checkout struct{ Root, GitDir string }

// Find gives the checkout that a folder is in, without starting git.
func Find(dir string) (Checkout, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return Checkout{}, err
	}
	for ; ; root = filepath.Dir(root) {
		dotGit := filepath.Join(root, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return Checkout{root, dotGit}, nil
		}
		pointer, _ := os.ReadFile(dotGit)
		if target, ok := strings.CutPrefix(strings.TrimRight(string(pointer), "\r\n"), "gitdir: "); ok {
			if !filepath.IsAbs(target) {
				target = filepath.Join(root, target)
			}
			return Checkout{root, target}, nil
		}
		if root == filepath.Dir(root) {
			return Checkout{}, fmt.Errorf("%s is not in a git checkout", dir)
		}
	}
}

// Branch gives the branch that is checked out, or "".
func (c Checkout) Branch() string {
	head, _ := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	_, branch, _ := strings.Cut(strings.TrimSpace(string(head)), "ref: refs/heads/")
	return branch
}
