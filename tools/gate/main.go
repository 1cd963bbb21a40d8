// Gate judges a branch's commits by the rules that no session may break.
package main

import (
	"io"
	"os"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/secrets"
)

func main() {
	cli.Main(cli.Verbs("gate", cli.Verb{Name: "redact", Summary: "copy standard input without its secrets", Run: redact}))
}

func redact(args []string) error {
	if _, err := cli.NewFlags("gate redact").Parse(args, 0, 0); err != nil {
		return err
	}
	text, err := io.ReadAll(os.Stdin)
	if err == nil {
		_, err = os.Stdout.WriteString(secrets.Redact(string(text)))
	}
	return err
}
