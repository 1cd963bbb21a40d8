#!/bin/sh
# usage: nightshift architect [base BRANCH] [--plan-only] [--merge] [--again]
#
# Survey the code and file one idea, with evidence. A strong idea that needs no decision is built at
# once; any other waits for a person, and so does this Pass. It yields to Ready issues.
#
#   --plan-only   file a strong idea as a Ready issue, and leave it to a Pickup
#   --merge       merge its pull request, whatever SELF_MERGE says
#   --again       survey a commit in which the last survey found nothing
set -u
unset CDPATH
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3
. "$NIGHTSHIFT_HOME/loop/lib/steps.sh"

architect() {
	local job kind number url
	open_survey architect Survey settling && job=$(headline "$run/job") && find_idea "$job" || return
	case $kind:$own in
	none:*) halt 0 "done: the survey found nothing new" ;;
	repeat:*) halt 0 "done: the survey's idea is already filed, as issue $number" ;;
	idea:*) halt 0 "done: the idea in issue $number waits for a person" "close $url, or swap needs-triage for ready-for-agent" ;;
	plan:yes) halt 0 "done: the plan in issue $number is Ready" "a Pickup takes it, and so does \`nightshift ticket $number\`" ;;
	*) run_ticket "$job" "$number" && halt 0 "done: the plan in issue $number is built" ;;
	esac
}

take_survey_flags --plan-only "$@"
begin_pass architect "$0" "$@" && architect
finish $?
