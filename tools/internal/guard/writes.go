package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/rules"
	"nightshift/tools/internal/shellscan"
)

// maxWrites bounds the files of one call that are looked at.
const maxWrites = 64

// editedFiles gives the files that a tool other than the shell would write.
func editedFiles(event Event) (files []string) {
	if slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, event.Tool) {
		return []string{cmp.Or(event.Input.File, event.Input.Notebook)}
	}
	if event.Tool != "apply_patch" {
		return nil
	}
	for line := range strings.Lines(event.Input.Command) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, header); ok {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

// touched gives the files that a call plainly writes, and those that it removes.
func touched(call shellscan.Call) (written, removed []string) {
	name, rest := call.Name(), call.Args[min(1, len(call.Args)):]
	if git, ok := parseGit(call); ok && (git.verb == "rm" || git.verb == "mv") {
		call, name, rest = git.Call, git.verb, git.args
	}
	args := shellscan.Split(rest, "-e -s --expression")
	files := args.Operands
	switch name {
	case "rm", "unlink":
		removed = files
	case "tee", "truncate":
		written = files
	case "sed", "perl":
		if !args.Has("-e", "--expression") {
			files = args.After(1)
		}
		if args.Has("-i", "--in-place") {
			written = files
		}
	case "cp", "mv", "ln":
		if files = shellscan.Split(rest, "").Operands; len(files) < 2 {
			break
		}
		sources, target := files[:len(files)-1], files[len(files)-1]
		for _, source := range sources {
			if written = append(written, target); gitobj.OnDisk(call.Path(target)).Mode == gitobj.Folder {
				written[len(written)-1] = filepath.Join(target, filepath.Base(source))
			}
		}
		if name == "mv" {
			removed = sources
		}
	}
	resolve := func(names []string) (paths []string) {
		for _, name := range names[:min(len(names), maxWrites)] {
			paths = append(paths, call.Path(name))
		}
		return paths
	}
	return resolve(append(written, call.Writes...)), resolve(removed)
}

func (s *session) judgeWrites(call shellscan.Call) string {
	written, removed := touched(call)
	for i, file := range slices.Concat(written, removed) {
		if why := s.judgeWrite(file, i >= len(written)); why != "" {
			return why
		}
	}
	return ""
}

// judgeWrite refuses to touch a file to which no change can pass the gate.
func (s *session) judgeWrite(file string, removal bool) string {
	name, inside := s.relative(file)
	if !inside {
		return ""
	}
	if name == ".git/config" || strings.HasPrefix(name, ".git/hooks") {
		return "A change to git's configuration or hooks fails the task. Leave them as they are."
	}
	// The files on disk answer without git. Only a denial is checked against the base.
	tree := s.repo.WorkingTree(s.checkout.Root)
	what := rules.NewWork(s.policy(), tree, tree).Locked(name)
	if what == "" {
		return ""
	}
	if base := s.repo.Commit(s.policy().Base); base.ID != "" {
		tree = s.repo.Tree(base.Tree)
		// Removing what the branch wrongly added is the repair.
		if what = rules.NewWork(s.policy(), tree, tree).Locked(name); what == "" || removal && !tree.File(name).Exists() {
			return ""
		}
	}
	return fmt.Sprintf("%s is %s, and a change to it fails the task. Do the task without it, or say in your report why it must change. "+
		"To undo an earlier change, run `git checkout %.12s -- %s`.", name, what, s.policy().Base, name)
}
