#!/bin/sh
# usage: nightshift secure [base BRANCH] [--fix] [--merge] [--again]
#
# Audit the code, record each finding privately, and reproduce it. The record is a draft advisory or,
# in a private repository, an issue. It yields to Ready issues, and pauses while a fix needs a person.
#
#   --fix     have the worst reproduced finding fixed, whatever SECURITY_FIX says
#   --merge   merge that fix, whatever SELF_MERGE says
#   --again   audit a commit that has been audited
set -u
unset CDPATH
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3
. "$NIGHTSHIFT_HOME/loop/lib/steps.sh"

secure() {
	local job step
	open_survey secure Audit && job=$(headline "$run/job") || return
	# `survey next` never names a step twice.
	while :; do
		helper supervise going && step=$(survey next "$job") || return
		case $step in
		audit) audit "$job" ;;
		reproduce) switch_is_on && reproduce "$job" ;;
		confirm) confirm "$job" ;;
		fix) fix "$job" ;;
		*) break ;;
		esac || return
	done
	halt 0 "done: nothing more to do on $BASE"
}

take_survey_flags --fix "$@"
test -z "$own" || export SECURITY_FIX=yes
begin_pass secure "$0" "$@" && secure
finish $?
