package userconfig

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/google/renameio/v2"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/tomlfile"
)

// Set writes one key, such as ("console", "port", 8080), and leaves the rest of the file as it is.
// It refuses to write a file that Load would refuse.
func Set(table, name string, value any) error {
	path := Path()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // dotfiles are often links into a repository
	}
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cli.Errorf(cli.BadInput, "cannot read the User config: %w", err).Hint("check its permissions")
	}
	if !utf8.Valid(raw) {
		return cli.Errorf(cli.BadInput, "%s is not UTF-8 text", path).Hint("save the file as UTF-8")
	}
	body := bytes.TrimPrefix(raw, []byte("\uFEFF"))
	if _, err := tomlfile.Parse(path, string(body)); err != nil {
		return err
	}
	text, err := tomlfile.With(string(body), table, name, value)
	if err != nil {
		return err
	}
	if err := read(new(Config).keys(), path, text); err != nil {
		return err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = renameio.WriteFile(path, append(raw[:len(raw)-len(body)], text...), 0o600)
	}
	if err != nil {
		return cli.Errorf(cli.Unknown, "cannot write the User config: %w", err).Hint("check HOME, and that the disk has room")
	}
	return nil
}
