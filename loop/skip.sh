#!/bin/sh
# usage: nightshift skip TASK
#
# Let the plan go on without a task. `nightshift retry TASK` takes that back.
set -u
unset CDPATH
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3
. "$NIGHTSHIFT_HOME/loop/lib/steps.sh"

skip() {
	local task="$run/task"
	open_repository && choose task "$1" || return
	case $state in
	landed) halt 1 "$(fact "$task" name) has landed, so there is nothing to skip" ;;
	pending | started) record_skip "$task" ;;
	*) forge label "$(fact "$task" thread)" land:skip && forge unlabel "$(fact "$task" thread)" land:retry land:fresh ;;
	esac || return
	echo "the plan goes on without $(fact "$task" name): $(fact "$task" url) has the label land:skip"
}

# A label needs a pull request to be on, and that needs a commit.
record_skip() {
	local task="$1" commit
	if ! knows "$task" pushed; then
		commit=$(empty_commit "$(fact "$task" base)" "Hold a place for $(fact "$task" name)") &&
			forge git "$clone" -- push -q nightshift "$commit:refs/heads/$(fact "$task" branch)" || return
	fi
	compose pull "$task" land:skip && forge publish "$task" land:skip && forge close "$(fact "$task" pr)"
}

case $#:${1:-} in
1:-h | 1:--help) usage 0 ;;
1:[!-]*) begin "$0" "$@" && skip "$1" ;;
*) usage 2 ;;
esac
finish $?
