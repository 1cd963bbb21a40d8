package verifier

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"nightshift/tools/internal/shellscan"
)

func packageScripts(text string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &manifest) // the package manager refuses a broken one
	return manifest.Scripts
}

func scriptPart(manifest, script string) Part {
	return Part{
		manifest, fmt.Sprintf("the package script %q, which the verifier runs", script),
		fmt.Sprintf("%q", script), jsonKey("scripts", script),
	}
}

// scriptSwitches are the settings of npm, pnpm and Yarn that decide what runs a script.
var scriptSwitches = blocks(`(?i)^\W*(?:script[-_]?shell|node[-_]?options|ignore[-_]?scripts|if[-_]?present|yarn[-_]?path)\b`)

// packageManager follows npm and its kin into the scripts that they run.
func (v *Verifier) packageManager(call shellscan.Call, from string) {
	args := shellscan.Split(call.Args[1:], "--prefix -C --dir --cwd -w --workspace --filter -F -t --target --scope")
	dir := v.resolve(call, path.Clean(args.Value("--prefix", "-C", "--dir", "--cwd")), from)
	if dir == "" {
		return
	}
	for dir != "." && !v.tree.File(path.Join(dir, "package.json")).Exists() {
		dir = path.Dir(dir)
	}
	names, everywhere := scriptsCalled(call.Name(), args)
	for _, folder := range []string{".", dir} {
		for _, file := range []string{".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml"} {
			v.parts = append(v.parts, Part{path.Join(folder, file), "how package scripts run", "", scriptSwitches})
		}
	}
	if everywhere {
		v.workspace = append(v.workspace, names...)
		v.use("jest", "vitest", "mocha")
		return
	}
	manifest := path.Join(dir, "package.json")
	scripts := packageScripts(v.tree.Text(manifest))
	for _, pattern := range names {
		if runners := runnersOf(pattern); runners != nil {
			v.use(runners...) // yarn jest
		}
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			if matched, _ := path.Match(pattern, name); matched {
				v.packageScript(manifest, scripts, name)
			}
		}
	}
}

// scriptsCalled gives the names, or globs, of the scripts that a call runs, and whether it runs
// them in the packages of a workspace.
func scriptsCalled(program string, args shellscan.Arguments) (names []string, everywhere bool) {
	words := args.Operands
	switch program {
	case "turbo", "lerna", "nx":
		return append(words, args.Values("-t", "--target")...), true
	case "run-s", "run-p", "npm-run-all", "concurrently":
		for _, word := range words {
			names = append(names, strings.Fields(strings.TrimPrefix(word, "npm:"))...)
		}
		return names, false
	}
	everywhere = args.Has("-w", "--workspace", "--workspaces", "-r", "--recursive", "--filter", "-F")
	if len(words) > 2 && (words[0] == "workspaces" || words[0] == "workspace") {
		return words[len(words)-1:], true
	}
	switch verb := args.Operand(0); verb {
	case "run", "run-script":
		return []string{args.Operand(1)}, everywhere
	case "t", "tst":
		return []string{"test"}, everywhere
	case "", "ci", "install", "i":
		return nil, false
	default:
		return []string{verb}, everywhere
	}
}

func (v *Verifier) packageScript(manifest string, scripts map[string]string, name string) {
	dir := path.Dir(manifest)
	v.once(manifest+"\n"+name, func() {
		for _, script := range []string{"pre" + name, name, "post" + name} {
			v.parts = append(v.parts, scriptPart(manifest, script))
			v.follow(scripts[script], dir, manifest)
		}
	})
}
