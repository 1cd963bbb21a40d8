// Package compose writes a job's prompts and the text of its pull request, from loop/prompts.
package compose

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"nightshift/tools/internal/job"
)

func home(names ...string) string {
	return filepath.Join(os.Getenv("NIGHTSHIFT_HOME"), filepath.Join(names...))
}

func render(name string, data any, out string) error {
	templates, err := template.New("").Funcs(template.FuncMap{"fence": Fence}).ParseFS(os.DirFS(home("loop", "prompts")), "*.tmpl")
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	return os.WriteFile(out, text.Bytes(), 0o600)
}

// Fence puts text in a code block that nothing inside it can close.
func Fence(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.Trim(text, "\n") + "\n" + fence
}

// read gives a file of the job, or "" if the job never got so far as to write it.
func read(j job.Dir, name string) string {
	text, _ := os.ReadFile(j.Path(name))
	return strings.TrimSpace(string(text))
}
