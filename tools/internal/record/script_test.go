package record_test

import (
	"testing"

	"nightshift/tools/internal/record/recordtest"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "record", recordtest.Commands) }
