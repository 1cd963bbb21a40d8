package evals_test

import (
	"maps"
	"testing"

	"nightshift/tools/internal/evals/evalstest"
	"nightshift/tools/internal/nighttest"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) {
	commands := nighttest.Commands()
	maps.Copy(commands, evalstest.Commands)
	scripttest.Run(t, "evals", commands)
}
