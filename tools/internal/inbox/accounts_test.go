package inbox

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"nightshift/tools/internal/scripttest"
)

// account is a throwaway Unix user.
type account struct {
	*testing.T
	name, home, bin string
	uid, gid        uint32
}

func newAccount(t *testing.T, root, role string) account {
	a := account{T: t, name: fmt.Sprintf("ns%s%d", role, os.Getpid()), home: filepath.Join(root, role), bin: filepath.Join(root, "bin")}
	if out, err := exec.Command(scripttest.Need(t, "useradd"), "--system", "--no-log-init", "--no-create-home", "--no-user-group", "--home-dir", a.home, a.name).CombinedOutput(); err != nil {
		t.Fatalf("useradd: %v: %s", err, out)
	}
	t.Cleanup(func() {
		if out, err := exec.Command("userdel", a.name).CombinedOutput(); err != nil {
			t.Errorf("userdel: %v: %s", err, out)
		}
	})
	who, err := user.Lookup(a.name)
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.Atoi(who.Uid)
	a.uid, a.gid = uint32(uid), uint32(uid) // a group of its own, so that only the bits for others count
	if err := os.Mkdir(a.home, 0o755); err != nil || os.Chown(a.home, uid, uid) != nil || os.Chmod(a.home, 0o755) != nil {
		t.Fatal("cannot make its home", err)
	}
	return a
}

func (a account) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = a.home, []string{"HOME=" + a.home, "PATH=" + a.bin + ":/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: a.uid, Gid: a.gid}}
	return cmd
}

// sh runs a script as the account, and matches all that it prints.
func (a account) sh(script, want string) {
	a.Helper()
	if out, err := a.command(script).CombinedOutput(); err != nil || !regexp.MustCompile(want).Match(out) {
		a.Fatalf("%s\n%v, and not %q:\n%s", script, err, want, out)
	}
}

func TestOtherAccounts(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make users")
	}
	root, err := os.MkdirTemp("/tmp", "nightshift-accounts")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	setUp := exec.Command("sh", "-ec", `mkdir bin; cp "$0/bin/record" "$0/bin/report" bin; chmod -R a+rX .`, scripttest.Home(t))
	if setUp.Dir = root; setUp.Run() != nil {
		t.Fatal("cannot copy the helpers")
	}
	owner, reader := newAccount(t, root, "owner"), newAccount(t, root, "reader")
	alive := owner.command("exec sleep 600")
	if err := alive.Start(); err != nil {
		t.Fatal(err)
	}
	kill := func() { _ = alive.Process.Kill(); _ = alive.Wait() }
	t.Cleanup(kill)
	start := func(id, title string) string {
		return fmt.Sprintf(`export NIGHTSHIFT_RUN=$HOME/%[1]s NIGHTSHIFT_COMMAND=%[1]s
			mkdir -m 700 %[1]s %[1]s/settings; echo %[3]d >%[1]s/pid; echo "$HOME/.local/state/nightshift/app" >%[1]s/settings/STATE_DIR
			record open --driver land --repo example.invalid/acme/app; record job --id 1 --name 'task 1' --title '%[2]s'
			`, id, title, alive.Process.Pid)
	}
	choose := func(choice string) string { return "export NIGHTSHIFT_CONSOLE_OTHER_ACCOUNTS=" + choice + "\n" }
	const status, nothing = "report status --offline", "No Command is on record"

	// By default the records are private, even if the way to them is open.
	owner.sh(start("private", "Private work"), "")
	reader.sh(choose(owner.name)+status, "cannot show the account "+owner.name+".*permission denied")
	owner.sh("chmod go+rx .local .local/state .local/state/nightshift", "")
	reader.sh(choose("readable")+status, nothing)

	owner.sh("export NIGHTSHIFT_STATE_READABLE=true\n"+start("shared", "Shared work")+`job=$(cat shared/job)
		(umask 077; echo ok >"$job/verifier-0.log"); record stage --job "$job" verifier; record fired pickup 'no issue is Ready'`, "")
	reader.sh(status, nothing)
	for _, choice := range []string{"readable", owner.name + "," + reader.name} {
		reader.sh(choose(choice)+status, `^\S+ 1 run active\n\nWorking\n.* app night task 1 \[`+owner.name+`\] .* Shared work\n.*\n\nPasses\n.*\[`+owner.name+`\] +pickup`)
	}
	reader.sh(choose("readable")+`cat "$(report show shared --jq .output)"; ! report show shared | grep 'nightshift stop'`, "^ok\n$")

	kill()
	reader.sh(choose("readable")+status, `Needs you\n.* Died .*\[`+owner.name+`\]`)
	reader.sh(choose("readable")+"! report dismiss shared && ! report dismiss shared --undo", "(?s)read-only here.*read-only here")
	owner.sh("NIGHTSHIFT_STATE_READABLE=true report dismiss shared", "dismissed")
	reader.sh(choose("readable")+status, `active\n\nDone\n`)

	// A record that is a link is not followed, and taking the permission back takes the rows away.
	reader.sh(start("own", "Own secret"), "")
	owner.sh(`cd .local/state/nightshift/app/commands; mkdir -m 755 link; ln -s `+reader.home+`/.local/state/nightshift/app/commands/own/events.jsonl link`, "")
	reader.sh(choose("readable")+status+" | grep -c 'Own secret'", "^1\n$")
	owner.sh("chmod 700 .local/state/nightshift", "")
	reader.sh(choose("readable")+status+" >out; ! grep "+owner.name+" out", "^$")
}
