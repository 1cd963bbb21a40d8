package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/trace"
	"nightshift/tools/internal/userconfig"
)

// equip gives a harness its program, its login and its provider. A login never comes with its refresh
// token: a copy that renewed itself would sign the person out.
func (v *view) equip(spec Spec, config userconfig.Config) (err error) {
	v.pass(list(config.Sandbox.Variables)...)
	for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} {
		v.pass(name)
		v.show(os.Getenv(name))
	}
	switch spec.Harness {
	case trace.Claude:
		err = errors.Join(v.lend(spec.Harness), v.claude())
	case trace.Codex:
		err = errors.Join(v.lend(spec.Harness), v.codex())
	case trace.Command:
		// A relative path is in the sandbox's own repository, which the host's copy must not cover.
		if filepath.IsAbs(spec.Program) || !strings.Contains(spec.Program, "/") {
			_ = v.lend(spec.Program) // it may be a word of the shell's
		}
	default:
		return cli.Errorf(cli.BadInput, "there is no harness %q", spec.Harness).Hint("use claude, codex or command")
	}
	return errors.Join(err, v.reach(list(config.Sandbox.Hosts)...))
}

// reach adds providers, each a URL or HOST[:PORT].
func (v *view) reach(providers ...string) error {
	for _, provider := range providers {
		if !strings.Contains(provider, "://") {
			provider = "https://" + provider
		}
		u, err := url.Parse(provider)
		if err != nil || u.Hostname() == "" {
			return cli.Errorf(cli.BadInput, "%q is not a provider's address", provider).Hint("write a URL, or HOST:PORT")
		}
		v.hosts = append(v.hosts, addressOf(u))
	}
	return nil
}

func (v *view) claude() error {
	v.pass("ANTHROPIC_*", "CLAUDE_CODE_*", "BASH_*_TIMEOUT_MS", "DISABLE_*", "MAX_THINKING_TOKENS")
	v.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
	if v.env["ANTHROPIC_API_KEY"]+v.env["ANTHROPIC_AUTH_TOKEN"]+v.env["CLAUDE_CODE_OAUTH_TOKEN"] == "" {
		dir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
		if token := gjson.Get(content(filepath.Join(dir, ".credentials.json")), "claudeAiOauth.accessToken"); token.Exists() {
			v.env["CLAUDE_CODE_OAUTH_TOKEN"] = token.String()
		}
	}
	return v.reach(cmp.Or(v.env["ANTHROPIC_BASE_URL"], "api.anthropic.com"))
}

// codexKeys choose the model and its provider. The rest of config.toml names servers and files outside.
var codexKeys = strings.Fields("model model_provider model_providers model_reasoning_effort openai_base_url analytics")

func (v *view) codex() error {
	v.pass("OPENAI_*", "CODEX_API_KEY")
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex"))
	config := map[string]any{}
	if err := toml.Unmarshal([]byte(content(filepath.Join(dir, "config.toml"))), &config); err != nil {
		return cli.Errorf(cli.BadInput, "%s/config.toml: %w", dir, err).Hint("correct it")
	}
	maps.DeleteFunc(config, func(key string, _ any) bool { return !slices.Contains(codexKeys, key) })
	all, _ := config["model_providers"].(map[string]any)
	chosen, _ := config["model_provider"].(string)
	maps.DeleteFunc(all, func(name string, _ any) bool { return name != chosen })
	provider, _ := all[chosen].(map[string]any)
	if key, ok := provider["env_key"].(string); ok {
		v.pass(key)
	}
	text, err := toml.Marshal(config)
	err = errors.Join(err, os.Mkdir(v.box.CodexHome(), 0o700), os.WriteFile(filepath.Join(v.box.CodexHome(), "config.toml"), text, 0o600), v.codexLogin(dir))
	if base, ok := cmp.Or(provider["base_url"], config["openai_base_url"]).(string); ok {
		return errors.Join(err, v.reach(base))
	}
	return errors.Join(err, v.reach(cmp.Or(v.env["OPENAI_BASE_URL"], "api.openai.com"), "chatgpt.com"))
}

func (v *view) codexLogin(dir string) error {
	login, err := os.ReadFile(filepath.Join(dir, "auth.json"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && !json.Valid(login) {
		return nil // Codex says that it has no login
	}
	if gjson.GetBytes(login, "tokens.refresh_token").Exists() {
		login, err = sjson.SetBytes(login, "tokens.refresh_token", "")
	}
	return cmp.Or(err, os.WriteFile(filepath.Join(v.box.CodexHome(), "auth.json"), login, 0o600))
}
