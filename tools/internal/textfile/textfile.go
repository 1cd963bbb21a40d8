// Package textfile reads the files that people write and edit.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightshift/tools/internal/cli"
)

// Read gives a file of at most limit bytes as UTF-8, with no BOM and with LF line ends.
func Read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(path, err)
	}
	defer file.Close()
	var buffer bytes.Buffer
	if info, err := file.Stat(); err == nil {
		buffer.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	if _, err := buffer.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return "", unreadable(path, err)
	}
	raw := buffer.Bytes()
	if int64(len(raw)) > limit {
		return "", cli.Errorf(cli.BadInput, "%s is over the limit of %d KiB", path, limit>>10).Hint("split it into smaller files")
	}
	return Decode(path, raw)
}

// Decode is Read for bytes that are already in hand; name is for messages.
func Decode(name string, raw []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err == nil && isText(text) {
		return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), nil
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !isText(line) {
			break
		}
	}
	return "", cli.Errorf(cli.BadInput, "%s:%d: this is not UTF-8 text", name, number).Hint("save the file as UTF-8")
}

func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

func unreadable(path string, err error) error {
	cause := err
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		cause = inner.Err
	}
	return cli.Errorf(cli.BadInput, "cannot read %s: %w", path, cause).Hint("check the path")
}
