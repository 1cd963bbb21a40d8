package standin_test

import (
	"testing"

	"nightshift/tools/internal/scripttest"
	"nightshift/tools/internal/standin/standintest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "rehearse", standintest.Commands) }
