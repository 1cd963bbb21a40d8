package record

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"nightshift/tools/internal/userconfig"
)

var readable = sync.OnceValue(func() bool {
	config, _ := userconfig.Load() // a config that cannot be read opens nothing
	return config.State.Readable
})

// Share lets other accounts read a state directory, some folders in it and the files directly in
// those, if the User config says so. The folders above it are the owner's to open.
func Share(state string, folders ...string) {
	if !readable() {
		return
	}
	open := func(path string) {
		if info, err := os.Lstat(path); err == nil && info.Mode().Type()&^fs.ModeDir == 0 && info.Mode()&0o044 != 0o044 {
			more := fs.FileMode(0o044)
			if info.IsDir() {
				more = 0o055
			}
			_ = os.Chmod(path, info.Mode()|more) // it only stays private
		}
	}
	open(state)
	open(filepath.Join(state, ".repository"))
	open(filepath.Join(state, DismissalsFile))
	for _, folder := range folders {
		if !filepath.IsLocal(folder) {
			continue
		}
		open(filepath.Join(state, filepath.Dir(folder)))
		open(filepath.Join(state, folder))
		entries, _ := os.ReadDir(filepath.Join(state, folder))
		for _, entry := range entries {
			if !entry.IsDir() {
				open(filepath.Join(state, folder, entry.Name()))
			}
		}
	}
}
