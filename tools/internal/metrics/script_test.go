package metrics_test

import (
	"testing"

	"nightshift/tools/internal/nighttest"
	"nightshift/tools/internal/scripttest"
)

func TestScripts(t *testing.T) { scripttest.Run(t, "metrics", nighttest.Commands()) }
