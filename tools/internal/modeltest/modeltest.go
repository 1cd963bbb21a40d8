// Package modeltest is a scripted model on loopback, for tests that drive the real agent CLIs.
//
// Pass Commands to scripttest.Run. After `need claude` or `need codex`, a script has
//
//	model FILE    serve FILE's replies, and point both CLIs at them; call it again for a new list
//	model-hung    wait until a CLI has been given a `hang`
//
// FILE holds one reply a line. Each request takes the next one, whichever CLI or session sends it.
// Blank lines and lines that start with # are skipped.
//
//	say TEXT            answer, which ends the session
//	run COMMAND         call the shell tool
//	write PATH          call the tool that writes a file
//	read PATH           call the tool that reads a file
//	tool NAME JSON      call any tool with this input
//	error STATUS [TEXT] fail with an HTTP status; the CLIs are set not to retry
//	limit SECONDS       fail with a usage limit that resets so long from now
//	drop                close the connection with no answer
//	hang                never answer
//	weekly PERCENT      not a reply: later ones report this much of the weekly limit as used
//	> MORE              a further line of the reply above; for write, a line of the file
//
// When the list runs out, a last error, limit, drop or hang repeats, and otherwise requests get a 400.
// For example, a generator and then a skeptic:
//
//	write hello.txt
//	> hello
//	run git add -A && git commit -m 'Say hello'
//	say Task 1 is done.
//	say Nothing to refute.
//	> VERDICT: OK
//
// Each request is a line of JSON in $WORK/model.log, which `model` empties, so a script can grep for
// a prompt or a tool's result. An answer counts 1000 input, 400 cache-write, 2000 cache-read and
// 100 output tokens for Claude Code, which prices them at $0.0066, and 3000 input (2000 cached) and
// 100 output for Codex. Claude Code has an API key, or a subscription if FILE has a limit or a weekly.
// It needs PERMISSION_MODE=acceptEdits, because auto asks the live service.
package modeltest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"nightshift/tools/internal/scripttest"
)

// Commands are `model` and `model-hung`.
var Commands = scripttest.Commands{"model": start, "model-hung": awaitHang}

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

func start(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: model FILE")
	}
	replies, err := parse(args[0], ts.ReadFile(args[0]))
	ts.Check(err)
	log, err := os.Create(filepath.Join(ts.Getenv("WORK"), "model.log"))
	ts.Check(err)
	hung := make(chan struct{}, 1)
	mux := http.NewServeMux()
	(&model{replies: replies, log: log, hung: hung}).route(mux)
	mux.HandleFunc("GET /hung", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-hung:
		case <-r.Context().Done():
		}
	})
	server := httptest.NewServer(mux)
	ts.Defer(func() {
		server.CloseClientConnections()
		server.Close()
		log.Close()
	})

	key, token := "scripted", ""
	if slices.ContainsFunc(replies, func(r reply) bool { return r.verb == "limit" || r.weekly > 0 }) {
		key, token = token, key
	}
	codexHome := filepath.Join(ts.Getenv("HOME"), ".codex")
	ts.Check(os.MkdirAll(codexHome, 0o700))
	ts.Check(os.WriteFile(filepath.Join(codexHome, "config.toml"), fmt.Appendf(nil, codexConfig, server.URL), 0o600))
	for name, value := range map[string]string{
		"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_MODEL": "claude-sonnet-4-6",
		"ANTHROPIC_API_KEY": key, "CLAUDE_CODE_OAUTH_TOKEN": token, "CLAUDE_CODE_MAX_RETRIES": "0",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_TELEMETRY": "1", "DISABLE_AUTOUPDATER": "1",
		"CLAUDE_CONFIG_DIR": filepath.Join(ts.Getenv("HOME"), ".claude"),
		"CODEX_HOME":        codexHome, "SCRIPTED_MODEL_KEY": "scripted",
	} {
		ts.Setenv(name, value)
	}
}

func awaitHang(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 0 {
		ts.Fatalf("usage: model-hung")
	}
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Get(ts.Getenv("ANTHROPIC_BASE_URL") + "/hung")
	ts.Check(err)
	response.Body.Close()
}
