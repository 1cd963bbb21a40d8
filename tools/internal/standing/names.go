package standing

import (
	"path"
	"regexp"
	"strings"
)

func sameTitle(a, b string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
}

// Slug is the plan's name in branches: its file name, less the extension and what git forbids.
func Slug(planPath string) string {
	name := strings.TrimSuffix(path.Base(planPath), path.Ext(planPath))
	name = regexp.MustCompile(`[^\pL\pN\pM_.-]+|\.\.+|\.lock$`).ReplaceAllString(name, "-")
	if name = strings.Trim(name, ".-"); name == "" {
		return "plan"
	}
	return name
}

func branchPrefix(planPath string) string { return "land/" + Slug(planPath) + "-t" }
