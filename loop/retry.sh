#!/bin/sh
# usage: nightshift retry TASK [--fresh]
#
# Have the next night try a stopped task again, from its branch on GitHub.
# With --fresh it starts from the base, and the old work moves to a branch under kept/.
set -u
unset CDPATH
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3
. "$NIGHTSHIFT_HOME/loop/lib/steps.sh"

retry() {
	local task="$run/task" pull
	open_repository && choose task "$id" || return
	case $state:$label in
	landed:* | pending:* | started:land:retry)
		halt 1 "$(fact "$task" name) is $state, so there is nothing to retry"
		return
		;;
	started:*) open_placeholder "$task" land:fresh || return ;;
	esac
	pull=$(fact "$task" thread)
	forge label "$pull" "$label" && forge unlabel "$pull" land:skip "$other" || return
	outdate_facts
	echo "the next night retries $(fact "$task" name): $(fact "$task" url) has the label $label"
}

id='' label=land:retry other=land:fresh
for argument; do
	case $argument in
	--fresh) label=land:fresh other=land:retry ;;
	-h | --help) usage 0 ;;
	-*) usage 2 ;;
	*) if test -z "$id"; then id=$argument; else usage 2; fi ;;
	esac
done
test -n "$id" || usage 2
begin "$0" "$@" && retry
finish $?
