package survey_test

import (
	"testing"

	"nightshift/tools/internal/nighttest"
	"nightshift/tools/internal/scripttest"
)

func TestArchitect(t *testing.T) { scripttest.Run(t, "architect", nighttest.Commands()) }

func TestSecure(t *testing.T) { scripttest.Run(t, "secure", nighttest.Commands()) }
