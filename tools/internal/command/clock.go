package command

import "time"

const skewFile = "clock-skew"

var skew *time.Duration

// NoteGitHubTime takes the time from one of GitHub's replies.
func NoteGitHubTime(now time.Time) {
	if skew != nil {
		return
	}
	skew = new(time.Until(now).Round(time.Second))
	if Dir() != "" && Read(skewFile) != skew.String() {
		_ = Write(skewFile, skew.String()) // without it, the local clock stands in
	}
}

// GitHubNow is the time by the one clock that all machines share.
func GitHubNow() time.Time {
	if skew != nil {
		return time.Now().Add(*skew)
	}
	noted, _ := time.ParseDuration(Read(skewFile))
	return time.Now().Add(noted)
}
