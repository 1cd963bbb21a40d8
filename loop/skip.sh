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
	pending | started) open_placeholder "$task" land:skip && forge close "$(fact "$task" pr)" ;;
	*) forge label "$(fact "$task" thread)" land:skip && forge unlabel "$(fact "$task" thread)" land:retry land:fresh ;;
	esac || return
	outdate_facts
	echo "the plan goes on without $(fact "$task" name): $(fact "$task" url) has the label land:skip"
}

case $#:${1:-} in
1:-h | 1:--help) usage 0 ;;
1:[!-]*) begin "$0" "$@" && skip "$1" ;;
*) usage 2 ;;
esac
finish $?
