#!/bin/sh
# usage: nightshift ticket URL|NUMBER [--merge] [--base BRANCH]
#
# Turn an issue into a pull request that is ready for review or, with --merge, merged.
# An issue with sub-issues is a Spec: they land on its branch first.
#
# For the Passes, which start it as a child:
#   --brief FILE    add FILE to what the sessions are told
#   --discreet      publish no report, and no work that has not passed
#   --mend COMMIT   in place of an issue: mend the base, which is red at COMMIT as FILE shows
set -u
unset CDPATH
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3
. "$NIGHTSHIFT_HOME/loop/lib/steps.sh"

ticket() {
	open_command ticket && switch_is_on && read_issue_rules || return
	if test -n "$mend"; then
		find_base_fix "$mend" "$brief" && open_issue "$number" || return
	else
		number=$(helper issue-state number "$issue") && open_issue "$number" || return
		test -z "$brief" || try cat "$brief" >>"$run/issue/brief.md" || return
	fi
	test -z "$discreet" || learn "$run/issue" discreet yes || return
	work_on_issue
}

read_arguments() {
	issue='' brief='' discreet='' mend=''
	while test $# != 0; do
		case $1:$# in
		-h:* | --help:*) usage 0 ;;
		--merge:*) export SELF_MERGE=yes ;;
		--discreet:*) discreet=yes ;;
		--base=?*) export BASE="${1#*=}" ;;
		-*:1) usage 2 ;;
		--base:*) shift && export BASE="$1" ;;
		--brief:*) shift && brief=$1 ;;
		--mend:*) shift && mend=$1 ;;
		-*) usage 2 ;;
		*) if test -z "$issue"; then issue=$1; else usage 2; fi ;;
		esac
		shift
	done
	test -n "$issue$mend" || usage 2
}

read_arguments "$@"
begin "$0" "$@" && ticket
finish $?
