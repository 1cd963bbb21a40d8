package process

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"nightshift/tools/internal/job"
)

// Unpack writes the process as facts and files, which loop/lib/process.sh describes.
func (p *Process) Unpack(dir job.Dir) error {
	trees := slices.Sorted(maps.Keys(p.Worktrees))
	tree := func(id string) string {
		if p.Worktrees[id] != Throwaway {
			return "branch"
		}
		return strconv.Itoa(1 + slices.Index(trees, id))
	}
	has := func(name string) bool { return slices.ContainsFunc(p.Steps, is(name)) }
	var errs []error
	write := func(path, text string) { errs = append(errs, os.WriteFile(path, []byte(text), 0o600)) }
	facts := map[string]string{
		"name": p.Name, "title": p.Description, "branch": p.Worktrees[p.Branch()], "steps": strconv.Itoa(len(p.Steps)),
		"repairs": strconv.Itoa(p.Limits.RepairCap), "merges": job.Yes(has(SelfMerge) && p.Limits.SelfMerge),
		"subject": "Run the process " + p.Name, "files": job.Yes(has(FileIssue) || has(Delivery) && p.Branch() == ""),
	}
	sessions, harnesses := 0, map[string]bool{}
	for i, s := range p.Steps {
		step := job.Dir(dir.Path(strconv.Itoa(i + 1)))
		errs = append(errs, step.Learn(map[string]string{
			"name": s.Name, "role": s.role(), "action": s.action(), "tree": tree(s.Worktree), "group": s.Parallel,
			"harness": s.Harness, "model": s.Model, "effort": s.Effort, "edits": job.Yes(s.edits()), "optional": job.Yes(s.Optional),
		}))
		write(step.Path("text"), s.Prompt+s.Command)
		if s.hasSession() {
			sessions++
			harnesses[s.Harness] = true
		}
		if s.Catalogue == Delivery {
			facts["delivery"] = strconv.Itoa(i + 1)
		}
		if s.Brief != "" {
			title, body := splitIssue(s.Brief)
			write(dir.Path("brief.md"), "# "+title+"\n\n"+body)
			write(dir.Path("title"), title)
			facts["subject"] = title
			write(dir.Path("body.md"), body)
		}
	}
	facts["sessions"], facts["harnesses"] = strconv.Itoa(sessions), strings.Join(slices.Sorted(maps.Keys(harnesses)), " ")
	if globs := p.Limits.ProtectedPaths; globs != nil {
		write(dir.Path("protected"), strings.Join(globs, "\n"))
	}
	return errors.Join(append(errs, dir.Learn(facts))...)
}

func (s Step) action() string {
	switch {
	case s.Prompt != "":
		return "prompt"
	case s.Command != "":
		return "command"
	}
	return s.Catalogue
}
