package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/trace"
)

const loginUsage = `session login [--read-only] [FLAG...]

Says the harness's version, whether it is signed in and who pays. It asks no model and spends nothing.
Status: 0 it can work, 1 it cannot.`

// account is how a harness signs in.
type account struct {
	Harness  string `json:"harness"`
	Version  string `json:"version"`
	SignedIn *bool  `json:"signed_in"`
	Payer    string `json:"payer"`
}

// Login is the verb behind the doctor's line on the harness.
func Login(args []string) error {
	var h harness
	flags := cli.NewFlags(loginUsage)
	h.addFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.Parse(args, 0, 0); err != nil {
		return err
	}
	if err := h.check(flags); err != nil {
		return err
	}
	found, err := h.account()
	if e, ok := errors.AsType[*cli.Error](err); ok {
		return cli.Errorf(cli.Refused, "%w", e.Err).Hint("%s", e.Remedy)
	}
	switch {
	case *asJSON:
		if err := cli.PrintJSON(found); err != nil {
			return err
		}
	case found.SignedIn == nil:
		fmt.Println("command: its login and who pays are unknown, and only time bounds its cost")
	case !*found.SignedIn:
		fmt.Printf("%s %s: not signed in\n", h.name, found.Version)
	case h.name == trace.Codex:
		fmt.Printf("%s %s: signed in, paid by %s; it reports no cost, so only time bounds it\n", h.name, found.Version, found.Payer)
	default:
		fmt.Printf("%s %s: signed in, paid by %s\n", h.name, found.Version, found.Payer)
	}
	if found.SignedIn != nil && !*found.SignedIn {
		return cli.Errorf(cli.Refused, "%s is not signed in", h.name).Hint("%s", products[h.name].signIn)
	}
	return nil
}

func (h *harness) account() (account, error) {
	found := account{Harness: h.name, Payer: "unknown"}
	if _, err := h.fit(); err != nil {
		return found, err
	}
	if h.name == trace.Command {
		return found, nil
	}
	stdout, stderr, ok := h.ask("--version")
	if !ok {
		return found, cli.Errorf(cli.Refused, "%s does not run: %s", h.name, trace.Brief(stderr)).Hint("run `npm install -g %s`", products[h.name].npm)
	}
	for word := range strings.FieldsSeq(stdout) {
		if found.Version == "" && strings.Contains(word, ".") {
			found.Version = word
		}
	}
	payer := h.claudePayer
	if h.name == trace.Codex {
		payer = h.codexPayer
	}
	who := payer()
	found.SignedIn, found.Payer = new(who != ""), cmp.Or(who, "nobody")
	return found, nil
}

// ask runs one of the CLI's own commands.
func (h *harness) ask(args ...string) (stdout, stderr string, ok bool) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var out, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, h.name, args...)
	cmd.Env = append(os.Environ(), "DISABLE_AUTOUPDATER=1")
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &complaints, time.Second
	err := cmd.Run()
	if err != nil && complaints.Len() == 0 {
		complaints.WriteString(err.Error())
	}
	return out.String(), complaints.String(), err == nil
}

// claudePayer is empty if there is no login. It reads the settings that a session would, not the user's.
func (h *harness) claudePayer() string {
	stdout, _, _ := h.ask(append(option("--settings", h.claudeSettings), "--setting-sources=", "auth", "status", "--json")...)
	var status struct {
		LoggedIn                  bool
		APIProvider, APIKeySource string
	}
	switch {
	case json.Unmarshal([]byte(stdout), &status) != nil || !status.LoggedIn:
		return ""
	case status.APIProvider != "" && status.APIProvider != "firstParty":
		return "your " + status.APIProvider + " account"
	case os.Getenv("ANTHROPIC_AUTH_TOKEN") != "":
		return keyIn("ANTHROPIC_AUTH_TOKEN")
	case status.APIKeySource != "":
		return "the API key from " + status.APIKeySource
	}
	return "a subscription"
}

// codexPayer is empty if there is no login. `codex login status` knows nothing of other providers.
func (h *harness) codexPayer() string {
	var config struct {
		Provider  string `toml:"model_provider"`
		Providers map[string]struct {
			Key         string `toml:"env_key"`
			OpenAILogin bool   `toml:"requires_openai_auth"`
		} `toml:"model_providers"`
	}
	text, _ := os.ReadFile(filepath.Join(codexHome(), "config.toml"))
	_ = toml.Unmarshal(text, &config) // Codex itself refuses a broken file, below
	switch provider := config.Providers[config.Provider]; {
	case provider.Key != "":
		return keyIn(provider.Key)
	case config.Provider != "" && config.Provider != "openai" && !provider.OpenAILogin:
		return "your " + config.Provider + " provider"
	case os.Getenv("CODEX_API_KEY") != "":
		return keyIn("CODEX_API_KEY")
	}
	stdout, stderr, ok := h.ask("login", "status")
	switch {
	case !ok:
		return ""
	case strings.Contains(stdout+stderr, "using ChatGPT"):
		return "a subscription"
	}
	return "the API key from `codex login`"
}

func keyIn(name string) string {
	if os.Getenv(name) == "" {
		return ""
	}
	return "the API key from " + name
}
