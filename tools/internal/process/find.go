package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/spelling"
)

const folder = "loop/processes"

// Files lists the processes that can be run by name: the checkout's, then those of the toolkit's that they do not hide.
func Files() (paths []string) {
	checkout, _ := exec.Command("git", "rev-parse", "--show-toplevel").Output() // outside one, only the toolkit's
	for _, root := range []string{strings.TrimSuffix(string(checkout), "\n"), os.Getenv("NIGHTSHIFT_HOME")} {
		if root == "" {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		for _, entry := range entries {
			hidden := slices.ContainsFunc(paths, func(path string) bool { return nameOf(path) == nameOf(entry.Name()) })
			if strings.EqualFold(filepath.Ext(entry.Name()), ".toml") && !strings.HasPrefix(entry.Name(), ".") && !hidden {
				paths = append(paths, filepath.Join(root, folder, entry.Name()))
			}
		}
	}
	return paths
}

func find(typed string) (string, error) {
	// A project may well have a folder or a script with the name of one of its processes.
	if strings.ContainsAny(typed, "./") {
		return typed, nil
	}
	var names []string
	for _, path := range Files() {
		if nameOf(path) == slug(typed) {
			return path, nil
		}
		names = append(names, nameOf(path))
	}
	if info, err := os.Stat(typed); err == nil && !info.IsDir() || names == nil {
		return typed, nil
	}
	return "", cli.Errorf(cli.BadInput, "there is no file or process called %.60q", typed).Hint("%s", spelling.Hint(typed, names))
}
