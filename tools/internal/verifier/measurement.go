package verifier

import "nightshift/tools/internal/gitobj"

// TraceMeasurement is Trace for commands whose output is the answer. A script beside theirs is then
// part of the measurement even when they only read what it prints.
func TraceMeasurement(tree gitobj.Tree, commands ...string) *Verifier {
	v := Trace(tree)
	v.measuring = true
	for _, command := range commands {
		v.follow(command, ".", "")
	}
	return v
}
