package standing

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"
)

// marker is the first line of a task's pull request. Nothing after that line is read, so model
// text further down cannot pose as one.
type marker struct {
	Version int    `json:"version"`
	Plan    string `json:"plan"`
	Task    string `json:"task"`
	Title   string `json:"title"`
}

const markerOpen, markerClose = "<!-- nightshift ", " -->"

func (m marker) String() string {
	text, _ := json.Marshal(m) // it escapes ">", so a title cannot end the comment
	return markerOpen + string(text) + markerClose
}

func readMarker(body string) (m marker, found bool) {
	line, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	text, found := strings.CutPrefix(strings.TrimSpace(line), markerOpen)
	return m, found && json.Unmarshal([]byte(strings.TrimSuffix(text, markerClose)), &m) == nil
}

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
