package standin_test

import (
	"nightshift/tools/internal/scripttest"
	"nightshift/tools/internal/standin/standintest"
	"testing"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "rehearse", standintest.Commands) }
