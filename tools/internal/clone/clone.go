// Package clone keeps the private clone, and runs the git commands that need GitHub's token.
package clone

import (
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/command"
	"nightshift/tools/internal/git"
	"nightshift/tools/internal/login"
	"nightshift/tools/internal/origin"
)

// Remote is the name under which Signed reaches GitHub. Sessions see only origin, which cannot push.
const Remote = "nightshift"

// transferLimit ends a transfer that trickles for ever. One that stalls ends sooner.
const transferLimit = 30 * time.Minute

// Clone is the bare repository under WORKTREE.
type Clone struct {
	git.Repo
	Origin origin.Repo
}

// Open finds the Command's clone, which need not exist yet.
func Open() (*Clone, error) {
	if command.Setting("WORKTREE") == "" {
		return nil, cli.Errorf(cli.BadInput, "this only works inside a driver").Hint("`nightshift help` lists the commands for people")
	}
	repo, err := login.Repo()
	dir := filepath.Join(command.Setting("WORKTREE"), "clone.git")
	return &Clone{git.Repo{Dir: dir, Env: []string{"GIT_DIR=" + dir}}, repo}, err
}

// Signed adds the token to a repository's commands, for this host alone.
func (c *Clone) Signed(repo git.Repo) (git.Repo, error) {
	token, err := login.Token(c.Origin.Host)
	site, url := "https://"+c.Origin.Host+"/", c.Origin.URL()
	repo.Config = slices.Concat(repo.Config, [][2]string{
		{"credential.helper", ""},
		{"http." + site + ".extraHeader", ""},
		{"http." + site + ".extraHeader", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))},
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "300"},
		// Many people have git turn HTTPS into SSH. The longest match wins, and a pushurl is spared pushInsteadOf.
		{"url." + url + ".insteadOf", url},
		{"remote." + Remote + ".url", url},
		{"remote." + Remote + ".pushurl", url},
		{"url." + site + ".insteadOf", "git@" + c.Origin.Host + ":"},
		{"url." + site + ".insteadOf", "ssh://git@" + c.Origin.Host + "/"},
	})
	return repo, err
}

// View is a repository with the clone's objects and refs, but none of its configuration. Fetches and
// pushes run there, because they may come while some session has the clone in its hands.
func (c *Clone) View() (git.Repo, error) {
	dir := command.Path("view.git")
	view := git.Repo{Dir: dir, Env: []string{"GIT_DIR=" + dir}, Config: [][2]string{{"user.name", "nightshift"}, {"user.email", "nightshift@localhost"}}}
	if target, _ := os.Readlink(filepath.Join(dir, "objects")); target == filepath.Join(c.Dir, "objects") {
		return view, nil
	}
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/-\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte("[core]\n\tbare = true\n"), 0o600))
	for _, name := range []string{"refs", "packed-refs", "objects"} {
		err = errors.Join(err, os.Symlink(filepath.Join(c.Dir, name), filepath.Join(dir, name)))
	}
	return view, err
}

// Transfer runs a git command that talks to GitHub and is safe to repeat.
func (c *Clone) Transfer(ctx context.Context, in git.Repo, args ...string) (out string, err error) {
	if in, err = c.Signed(in); err != nil {
		return "", err
	}
	err = command.Retry(ctx, func() error {
		out, err = Bounded(ctx, in, args...)
		return Explain(err)
	})
	return out, err
}

// Bounded runs one transfer under the time limit.
func Bounded(ctx context.Context, in git.Repo, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, transferLimit, cli.Errorf(cli.Unknown, "git %s took over %s", args[0], transferLimit))
	defer cancel()
	return in.Run(ctx, args...)
}

// Explain tells a transfer's failures that will last from those that may pass. git's exit status cannot.
func Explain(err error) error {
	failure, ok := errors.AsType[*git.Failure](err)
	if !ok {
		return err
	}
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(failure.Stderr, w) })
	}
	explained := cli.Errorf(cli.Unknown, "%w", err)
	switch {
	case says("Authentication failed", "could not read Username", "Repository not found", "error: 403", "error: 401"):
		return explained.Hint("sign in with `gh auth login` as someone who can write to the repository")
	case says("No space left", "Disk quota exceeded"):
		return explained.Hint("the disk is full: free some space")
	case says("No url found", "not our ref", "did not contain", "bad config"): // a submodule that cannot be had
		return explained.Hint("mend .gitmodules, or push the submodule's commit")
	case says("couldn't find remote ref"):
		return cli.Errorf(cli.BadInput, "%w", err).Hint("push that branch, or correct BASE")
	}
	return &command.Transient{Err: explained.Hint("the next start carries on from here")}
}

// Locked runs change while no other process fetches or changes the set of worktrees.
func (c *Clone) Locked(ctx context.Context, change func() error) error {
	lock := flock.New(c.Dir + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	return change()
}

// Tracking names our copy of a branch on GitHub.
func Tracking(branch string) string { return "refs/remotes/origin/" + branch }

// Branch is the refspec for a branch, or for a pattern of them. Only a pattern may match nothing.
func Branch(pattern string) string { return "+refs/heads/" + pattern + ":" + Tracking(pattern) }

// Mirror is the refspec for refs that keep their names here.
func Mirror(pattern string) string { return "+" + pattern + ":" + pattern }

// Fetch makes our copies agree with GitHub, whatever a session did to them.
func (c *Clone) Fetch(ctx context.Context, refspecs ...string) error {
	return c.Locked(ctx, func() error {
		view, err := c.View()
		if err != nil {
			return err
		}
		// Only a holder of the lock writes these refs, so a lock file among them is a killed process's.
		for _, area := range []string{"refs/remotes", "refs/nightshift", "refs/pull", "refs/tags", "packed-refs.lock"} {
			_ = filepath.WalkDir(filepath.Join(c.Dir, area), func(path string, _ fs.DirEntry, err error) error {
				if err == nil && strings.HasSuffix(path, ".lock") {
					return os.Remove(path)
				}
				return err
			})
		}
		_, err = c.Transfer(ctx, view, append([]string{"fetch", "-q", "--prune", "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules", Remote}, refspecs...)...)
		return err
	})
}

// DefaultBranch asks GitHub.
func (c *Clone) DefaultBranch(ctx context.Context) (string, error) {
	view, err := c.View()
	if err != nil {
		return "", err
	}
	out, err := c.Transfer(ctx, view, "ls-remote", "--symref", Remote, "HEAD")
	if err != nil {
		return "", err
	}
	line, _, _ := strings.Cut(out, "\t")
	branch, found := strings.CutPrefix(line, "ref: refs/heads/")
	if !found {
		return "", cli.Errorf(cli.BadInput, "%s has no default branch yet", c.Origin).Hint("push a first commit")
	}
	return branch, nil
}
