package standin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// No hook runs, and nothing packs refs or outlives a push.
const bareConfig = `[core]
	hooksPath = /dev/null
	fsync = none
[gc]
	auto = 0
[maintenance]
	auto = false
[receive]
	autogc = false
	hideRefs = refs/pull/
[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
`

// bare is the path of a bare repository whose refs are files.
type bare string

// The server's own git answers to no user's configuration.
var serverEnv = []string{
	"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_DEFAULT_REF_FORMAT=files",
	"GIT_AUTHOR_NAME=" + Viewer, "GIT_AUTHOR_EMAIL=" + Viewer + "@users.noreply.github.com",
	"GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@github.com",
}

// Git gives the output of a git command without its last newline.
func Git(dir string, env []string, input string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, env, strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func newBare(path, branch string) (bare, error) {
	if _, err := Git("", serverEnv, "", "init", "-q", "--bare", "--template=", "-b", branch, path); err != nil {
		return "", err
	}
	return bare(path), appendFile(filepath.Join(path, "config"), bareConfig)
}

func (b bare) git(args ...string) (string, error) { return Git(string(b), serverEnv, "", args...) }

// ref gives the commit that a ref names, or "". It runs for every request, so it does not fork.
func (b bare) ref(name string) string {
	if !strings.HasPrefix(name, "refs/") || strings.Contains(name, "..") {
		return ""
	}
	if loose, err := os.ReadFile(filepath.Join(string(b), name)); err == nil {
		return strings.TrimSpace(string(loose))
	}
	packed, _ := os.ReadFile(filepath.Join(string(b), "packed-refs"))
	if before, _, found := bytes.Cut(packed, []byte(" "+name+"\n")); found {
		return string(before[bytes.LastIndexByte(before, '\n')+1:])
	}
	return ""
}

func (b bare) branch(name string) string { return b.ref("refs/heads/" + name) }

// setOwnRef writes a ref that no client writes, and which therefore needs no lock.
func (b bare) setOwnRef(name, commit string) error {
	path := filepath.Join(string(b), name)
	return errors.Join(writeFile(path+".lock", commit+"\n"), os.Rename(path+".lock", path))
}

// mergeTree gives the tree of a merge, or "" for a conflict.
func (b bare) mergeTree(ours, theirs string) (string, error) {
	tree, err := b.git("merge-tree", "--write-tree", "--no-messages", ours, theirs)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot merge (the stand-in needs git 2.38 or later): %w", err)
	}
	return tree, nil
}

func (b bare) commit(tree, message string, parents []string, env ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return Git(string(b), append(append([]string{}, serverEnv...), env...), strings.TrimSpace(message)+"\n", args...)
}

func writeFile(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

func appendFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
