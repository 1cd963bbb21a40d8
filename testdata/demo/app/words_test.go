package words

import "testing"

func TestSplit(t *testing.T) {
	if got := Split(" good  night "); len(got) != 2 || got[1] != "night" {
		t.Errorf("got %q", got)
	}
}
