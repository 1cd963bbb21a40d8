package guard

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nightshift/tools/internal/gitobj"
	"nightshift/tools/internal/rules"
	"nightshift/tools/internal/shellscan"
)

// index foresees what a command line would commit, without running any of it.
type index struct {
	*session
	head    gitobj.Tree
	staged  map[string]gitobj.File
	pending map[string]gitobj.File // what earlier calls of the line do to the working tree
	blind   bool                   // one of them writes content that cannot be foreseen
}

// judgeCommit applies rules to the last commit of a command line. needsContent says that they
// cannot do without the content of each file.
func (s *session) judgeCommit(calls []shellscan.Call, needsContent bool, applied ...rules.Rule) string {
	last := -1
	for i, call := range calls {
		if git, ok := parseGit(call); ok && git.verb == "commit" && s.owns(git.Dir) {
			last = i
		}
	}
	if last < 0 {
		return ""
	}
	x := &index{session: s, head: s.repo.Tree(s.repo.Commit("HEAD").Tree), staged: s.readStaged(), pending: map[string]gitobj.File{}}
	for _, call := range calls[:last+1] {
		if !x.apply(call) {
			return ""
		}
	}
	if x.blind && needsContent {
		return ""
	}
	after := x.head.With(x.staged)
	findings := rules.NewWork(s.policy(), x.head, after).Judge(applied...)
	if len(findings) > 0 && s.policy().Base != "HEAD" {
		findings = s.confirm(findings, after, applied)
	}
	// A file that could not be read would look like one without tests.
	if len(findings) == 0 || needsContent && s.repo.Close() != nil {
		return ""
	}
	reason := "This commit would fail the task:"
	for _, finding := range findings[:min(len(findings), 10)] {
		reason += "\n- " + finding.String()
	}
	return reason
}

// owns reports whether a folder is in the session's checkout, and not in a repository of a test's own.
func (s *session) owns(dir string) bool {
	if !filepath.IsAbs(dir) {
		return false
	}
	found, err := gitobj.Find(dir)
	return err == nil && (found.Root == s.checkout.Root || physical(found.Root) == physical(s.checkout.Root))
}

// confirm keeps what is also a breach against the base. A repair, a merge of the base, or the
// removal of a test that the branch itself added is not.
func (s *session) confirm(findings []rules.Finding, after gitobj.Tree, applied []rules.Rule) []rules.Finding {
	policy := s.policy()
	args := []string{"merge-base", "--end-of-options", policy.Base, "HEAD"}
	if gitobj.OnDisk(filepath.Join(s.checkout.GitDir, "MERGE_HEAD")).Exists() {
		args = append(args, "MERGE_HEAD")
	}
	fork, err := s.repo.Git("", args...)
	if err != nil {
		return nil
	}
	policy.Base = strings.TrimSpace(fork)
	paths := map[string]bool{}
	for _, finding := range findings {
		paths[finding.Path] = true
	}
	confirmed := rules.NewWork(policy, s.repo.Tree(s.repo.Commit(policy.Base).Tree), after).Judge(applied...)
	return slices.DeleteFunc(confirmed, func(f rules.Finding) bool { return !paths[f.Path] })
}

func (s *session) readStaged() map[string]gitobj.File {
	staged := map[string]gitobj.File{}
	out, _ := s.repo.Git("", "diff-index", "--cached", "--raw", "-z", "--no-renames", "--diff-filter=u", "HEAD", "--")
	for record := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		if fields := strings.Fields(record[0]); len(record) == 2 && len(fields) == 5 {
			if staged[record[1]] = (gitobj.File{}); fields[4] != "D" {
				staged[record[1]] = gitobj.File{Mode: fields[1], ID: fields[3]}
			}
		}
	}
	return staged
}

// apply follows one call, and reports whether what is staged can still be foreseen.
func (x *index) apply(call shellscan.Call) bool {
	git, _ := parseGit(call)
	switch args := shellscan.Split(git.args, ""); {
	case git.verb == "":
		x.touch(call, x.pending)
	case !x.owns(git.Dir) || args.Has("--dry-run"):
	case git.verb == "rm" || git.verb == "mv":
		x.touch(call, x.pending)
		x.touch(call, x.staged)
	case git.verb == "add" || git.verb == "stage":
		if len(args.Operands) > 0 || args.Has("-A", "--all", "-u", "--update") {
			x.add(git.Dir, args.Operands, !args.Has("-u", "--update"))
		}
	case git.verb == "commit":
		args = git.commitArguments()
		if len(args.Operands) > 0 && !args.Has("-i", "--include") {
			// Only these paths are committed, whatever else is staged.
			maps.DeleteFunc(x.staged, func(name string, _ gitobj.File) bool { return !x.named(git.Dir, args.Operands, name) })
		}
		if len(args.Operands) > 0 || args.Has("-a", "--all") {
			x.add(git.Dir, args.Operands, false)
		}
	case slices.Contains(strings.Fields("checkout switch restore reset stash revert clean apply merge rebase cherry-pick pull"), git.verb):
		return git.verb == "checkout" && args.Has("-b") || git.verb == "switch" && args.Has("-c")
	}
	return true
}

// list gives the paths that git ls-files prints for some pathspecs; none means the whole tree.
func (x *index) list(dir string, pathspecs []string, options ...string) []string {
	if len(pathspecs) == 0 {
		dir = x.checkout.Root
	}
	out, _ := x.repo.Git("", slices.Concat([]string{"-C", dir, "ls-files", "-z", "--full-name"}, options, []string{"--"}, pathspecs)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// named reports whether plain pathspecs take in a path.
func (x *index) named(dir string, pathspecs []string, name string) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(pathspec string) bool {
		folder, _ := x.relative(shellscan.Call{Dir: dir}.Path(pathspec))
		return folder == "." || folder == name || strings.HasPrefix(name, folder+"/")
	})
}

func (x *index) add(dir string, pathspecs []string, untracked bool) {
	options := []string{"--modified"}
	if untracked {
		options = append(options, "--others", "--exclude-standard")
	}
	for _, name := range x.list(dir, pathspecs, options...) {
		x.staged[strings.TrimSuffix(name, "/")] = x.onDisk(name)
	}
	for _, pathspec := range pathspecs {
		// A file that is nowhere yet can only come from an earlier call.
		name, inside := x.relative(shellscan.Call{Dir: dir}.Path(pathspec))
		if _, known := x.staged[name]; inside && !known && !strings.ContainsAny(name, "*?[:"+shellscan.Unknown) &&
			!x.onDisk(name).Exists() && !x.head.File(name).Exists() {
			x.staged[name] = x.repo.Make(gitobj.Regular, "")
		}
	}
	for name, file := range x.pending {
		if x.named(dir, pathspecs, name) && (untracked || x.head.File(name).Exists()) {
			x.staged[name] = file
		}
	}
}

func (x *index) onDisk(name string) gitobj.File {
	return gitobj.OnDisk(filepath.Join(x.checkout.Root, name))
}

// touch notes in files what a call removes or moves.
func (x *index) touch(call shellscan.Call, files map[string]gitobj.File) {
	written, removed := touched(call)
	for i, source := range removed {
		from, inside := x.relative(source)
		if !inside {
			continue
		}
		for _, name := range x.list(x.checkout.Root, []string{from}) {
			if files[name] = (gitobj.File{}); len(written) != len(removed) {
				continue
			}
			if to, inside := x.relative(written[i]); inside && strings.HasPrefix(name, from) {
				files[to+strings.TrimPrefix(name, from)] = x.onDisk(name)
			} else if inside {
				x.blind = true
			}
		}
	}
	if len(removed) == 0 {
		x.blind = x.blind || slices.ContainsFunc(written, func(file string) bool {
			_, inside := x.relative(file)
			return inside
		})
	}
}
