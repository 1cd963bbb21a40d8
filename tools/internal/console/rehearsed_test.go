package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightshift/tools/internal/console/consoletest"
	"nightshift/tools/internal/nighttest"
	"nightshift/tools/internal/scripttest"
)

const hostile = `<img src=x onerror="document.title='owned'"></h2><script>alert(1)</script> "' {{.}}`

// rehearsal is the real Console beside real runs, which have a scripted agent and the stand-in.
type rehearsal struct {
	*site
	world *nighttest.World
}

func rehearse(t *testing.T, prepare string, agents map[string]string) *rehearsal {
	needBrowser(t)
	w, err := nighttest.NewWorld(scripttest.Home(t), t.TempDir(), prepare)
	check(t, err)
	t.Cleanup(func() { check(t, w.Close()) })
	check(t, os.Mkdir(w.Path("agent"), 0o700))
	for name, script := range agents {
		check(t, os.WriteFile(filepath.Join(w.Path("agent"), name), []byte(script), 0o600))
	}
	// It is started outside the checkout, so its buttons must find that in the record.
	c, err := consoletest.Start(w.Command("cd ..; exec nightshift console --port 0"))
	check(t, err)
	t.Cleanup(func() { check(t, c.Stop()) })
	return &rehearsal{&site{Console: c, t: t}, w}
}

func (r *rehearsal) sh(script string) string {
	r.t.Helper()
	out, err := r.world.Sh(script, "HOSTILE="+strings.ReplaceAll(hostile, `"`, `\"`)) // `issue` puts it into JSON
	check(r.t, err)
	return out
}

func (r *rehearsal) start(script string) {
	cmd := r.world.Command("exec " + script)
	check(r.t, cmd.Start())
	r.t.Cleanup(func() { _ = cmd.Process.Signal(os.Interrupt); _ = cmd.Wait() }) // it has ended, unless the test failed
}

func (b *tab) confirm(button string) {
	b.t.Helper()
	b.press(button)
	b.until(`$("#confirm").open`)
	b.press("#confirm-yes")
}

func TestARehearsedNight(t *testing.T) {
	r := rehearse(t, "cat >plan.md <<'END'\n## Task 1: First\n\nDo it.\n\n## Task 2: `"+hostile+"`\n\nDo it.\nEND", map[string]string{
		"generator-1": `echo thinking aloud; await test -e "$WORK/go-on"; usual`,
		"skeptic-2":   `printf '\033[31m<b>it ignores empty input</b>\033]0;title\007\nVERDICT: REFUTED\n'`,
	})
	b := r.open(r.Link)
	b.until(`$("#nothing")`)
	r.start("loop/land.sh")
	b.press("#working .row-link")
	b.selects("First")
	b.until(`text("#preview").includes("thinking aloud") && text("#active").startsWith("1 run active")`)
	r.sh(`touch "$WORK/go-on"`)

	b.until(`text("#needs-you .label") === "Blocked" && !$("#working .row") && document.title.startsWith("(1) Inbox")`)
	b.selects(hostile)
	b.is(`all("main img, main script").length`, "0")
	b.keys("d")
	b.until(`$("#nothing") && !$("#details")`)
	matches(t, r.sh("nightshift status"), "!Needs you")
	b.keys("u")
	b.selects(hostile)
	matches(t, r.sh("nightshift status"), "Needs you")

	b.press("#timeline")
	b.until(`text("#plan").includes("1 of 2 landed")`)
	matches(t, b.eval(`text("#job-1")`), "Refuted", "<b>it ignores empty input</b>\n", "!\x1b")
	b.is(`all("#lanes .stage").length > 6 && !$("main img, main b")`, "true")
	matches(t, r.ask(200, "GET", b.eval(`$("#job-0 .step a").pathname`)).Body, "I did task 1")

	b.confirm("#freeze")
	b.until(`text("#notice-text").includes("LANDING_STATE is frozen")`)
	matches(t, r.sh("loop/land.sh"), "STOP: frozen")
	b.press("#retry")
	b.until(`text("#notice-text").includes("retries task 2") && !$("#retry")`) // GitHub's answer moves the row
	matches(t, r.sh("stand-in pulls"), "land:retry")
}

func TestSkippingATaskThatAnotherMachineBlocked(t *testing.T) {
	r := rehearse(t, "", map[string]string{"skeptic": "echo VERDICT: REFUTED"})
	r.sh(`! STATE_DIR="$WORK/elsewhere" loop/land.sh; MAX=0 loop/land.sh; nightshift status`)
	b := r.open(r.Link)
	b.press("#needs-you .row-link")
	b.confirm("#skip")
	b.until(`text("#notice-text").includes("goes on without task 1") && $("#nothing")`)
	matches(t, r.sh("nightshift land --dry-run"), "task 1 +skipped")

	// A page says when it can no longer be trusted.
	b.is(`$("#lost").checkVisibility()`, "false")
	check(t, r.Process.Signal(os.Interrupt))
	b.until(`$("#lost").checkVisibility()`)
}

func TestStopAndRequeue(t *testing.T) {
	r := rehearse(t, "", map[string]string{"generator": `touch "$WORK/started"; exec sleep 600`})
	r.sh(`issue "$HOSTILE" ready-for-agent`)
	b := r.open(r.Link)
	for _, ending := range [][3]string{{"#stop", "Triage", "needs-triage"}, {"#requeue", "Requeued", "ready-for-agent"}} {
		r.start("nightshift ticket 1")
		r.sh(`await rm "$WORK/started"`)
		b.press("#working .row-link")
		b.selects(hostile)

		// Cancel is the answer that Enter gives.
		b.press(ending[0])
		b.until(`$("#confirm").open`)
		b.keys("\r")
		b.until(`!$("#confirm").open`)
		matches(t, r.sh("stand-in issues"), "in-progress")

		b.confirm(ending[0])
		b.until(`text("#details .label") === %q && !$("#stop") && text("#notice-text").includes("has ended")`, ending[1])
		matches(t, r.sh("stand-in issues"), "^1 open "+ending[2]+" ")
		b.is(`all("main img, main script").length`, "0")
	}
}

func TestInsideRehearse(t *testing.T) {
	w, err := nighttest.NewWorld(scripttest.Home(t), t.TempDir(), "")
	check(t, err)
	defer w.Close()
	c, err := consoletest.Start(w.Command(`MAX=1 exec nightshift rehearse -- sh -c 'loop/land.sh >&2; exec nightshift console --port 0'`))
	check(t, err)
	defer func() { check(t, c.Stop()) }()
	(&site{Console: c, t: t}).reads("/inbox/done", "app night task 1 First .*Merged")
}
