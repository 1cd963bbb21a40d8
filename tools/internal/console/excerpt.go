package console

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"nightshift/tools/internal/plain"
)

// openIn opens a plain file that lies directly in a folder. An agent can write to a run directory,
// so neither the folder nor the file may be a link, and a pipe must not block.
func openIn(folder, name string) (*os.File, int64, error) {
	if name != filepath.Base(name) || !filepath.IsLocal(name) {
		return nil, 0, fs.ErrNotExist
	}
	root, err := openFolder(folder)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, 0, fs.ErrNotExist
	}
	return file, info.Size(), nil
}

func openFolder(folder string) (*os.Root, error) {
	named, err := os.Lstat(folder)
	if err != nil || !named.IsDir() {
		return nil, errors.Join(fs.ErrNotExist, err)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(named, opened) {
		root.Close()
		return nil, fs.ErrNotExist
	}
	return root, nil
}

// An excerpt is the bytes From to To of a file, cut at line ends wherever it holds any.
type excerpt struct {
	From, To, Size int64
	raw            []byte
}

// A place in a file is read forwards from an offset, or backwards from it. The zero value is the start.
type place struct {
	offset    int64
	backwards bool
}

var theEnd = place{1 << 62, true}

// readExcerpt reads at most span bytes, so its cost does not depend on the size of the file.
func readExcerpt(folder, name string, at place, span int64) (excerpt, error) {
	file, size, err := openIn(folder, name)
	if err != nil {
		return excerpt{}, err
	}
	defer file.Close()
	return cut(file, size, at, span)
}

func cut(file io.ReaderAt, size int64, at place, span int64) (excerpt, error) {
	offset := min(max(0, at.offset), size)
	e := excerpt{From: offset, To: min(size, offset+span), Size: size}
	if at.backwards {
		e.From, e.To = max(0, offset-span), offset
	}
	e.raw = make([]byte, e.To-e.From)
	n, err := file.ReadAt(e.raw, e.From)
	if e.raw = e.raw[:n]; err != nil && !errors.Is(err, io.EOF) {
		return excerpt{}, err
	}
	if first := bytes.IndexByte(e.raw, '\n') + 1; at.backwards && e.From > 0 && first < n {
		e.From, e.raw = e.From+int64(first), e.raw[first:]
	}
	if last := bytes.LastIndexByte(e.raw, '\n') + 1; !at.backwards && e.To < size && last > 0 {
		e.To, e.raw = e.From+int64(last), e.raw[:last]
	}
	return e, nil
}

// Text is the excerpt without escape sequences. Of a line that redraws itself, the last state stays.
func (e excerpt) Text() string {
	var text strings.Builder
	for line := range bytes.Lines(e.raw) {
		line = bytes.TrimRight(line, "\r\n")
		text.WriteString(plain.Text(string(line[bytes.LastIndexByte(line, '\r')+1:])))
		text.WriteByte('\n')
	}
	return text.String()
}
