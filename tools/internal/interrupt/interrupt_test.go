package interrupt

import (
	"testing"

	"nightshift/tools/internal/nighttest"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "interrupt", nighttest.Commands()) }
