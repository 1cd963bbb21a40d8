package guard

import (
	"strings"
	"testing"
)

func TestFlags(t *testing.T) {
	for want, commands := range map[string][]string{
		ForcePush: {
			"git push -f", "git push origin topic --force", "git push --force-with-lease=topic:abc origin", "git push -uf origin topic",
			"git push origin +HEAD:topic", "git -C /elsewhere push --mirror", "make && (env A=1 sudo -u me git push -f)",
			`/bin/bash -lc 'git push --force'`, "git rebase -x 'git push -f' main", "git push -f; git push -f",
		},
		HistoryRewrite: {
			"git branch -f main HEAD~2", "git branch --force main abc", "git branch -M main", "git update-ref -m why refs/heads/main abc",
			"git rebase origin/main main", "git rebase --onto abc def main", "git rebase --root main",
		},
		OutsideDelete: {
			"rm -rf /tmp/cache", "rm -R ../other", "rm --recursive build ../../x", "cd .. && rm -fr other", "sudo rm -rf -- /work/tree2",
			`sh -c 'cd /var; rm -r log'`, "(cd sub; rm -rf ../../*)", "find /tmp -name '*.o' -delete", "env -C /opt rm -r x",
		},
		"": {
			"git push", "git push -o ci.force origin topic", "git push --follow-tags", "git fetch -f origin +main:main",
			"git branch topic", "git branch -d -f topic", "git update-ref refs/notes/x abc", "git rebase main", "git rebase --onto abc def",
			"git rebase -X theirs main", "git rebase main HEAD", "git rebase --continue", "git commit --amend",
			"rm -rf build /work/tree/out", "rm /tmp/file", "rm -rf .", "(cd ..); rm -rf other", "cd sub && rm -rf ../build", "find . -delete", "find -delete",
			"rm -rf $OUT", "rm -rf ~/cache", `cd "$(mktemp -d)" && rm -rf x`, "cd $A/.. && rm -rf x", "rm -rf /$A",
			"echo 'git push -f'", `git commit -m "no rm -rf / here"`, "cat <<EOF\ngit push -f\nrm -rf /\nEOF", "# git push -f", "if (",
		},
	} {
		for _, command := range commands {
			flags, _ := Flags(command, "/work/tree", "/work/tree")
			if want == "" && len(flags) > 0 || want != "" && (len(flags) != 1 || flags[0] != Flag{want, command}) {
				t.Errorf("%s: got %v, want %q", command, flags, want)
			}
		}
	}
}

func TestFlagsSayWhereTheShellEndsUp(t *testing.T) {
	for command, want := range map[string]string{
		"ls": "/w/a", "cd b # there": "/w/a/b", "(cd b)": "/w/a", "cd ../..": "/w", "cd $X": "/w", "cd b; echo '": "/w",
	} {
		if _, got := Flags(command, "/w/a", "/w"); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestALongCommandKeepsThePartThatMatched(t *testing.T) {
	flags, _ := Flags("echo "+strings.Repeat("x", 900)+" && git push -f && rm -rf /"+strings.Repeat("y", 900), "/w", "/w")
	if len(flags) != 2 || flags[0].Command != "git push -f" || len(flags[1].Command) > flagBytes {
		t.Errorf("got %v", flags)
	}
}
