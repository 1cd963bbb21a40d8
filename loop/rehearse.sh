#!/bin/sh
# Try a night, or any command, on a copy of this checkout and a local stand-in for GitHub.
set -u
unset CDPATH GIT_DIR GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_WORK_TREE
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3

usage='usage: nightshift rehearse [--ci CMD] [--keep DIR] [-- COMMAND...]'

help() {
	cat <<-HELP
		$usage

		Copy this checkout, uncommitted changes included, to a throwaway origin behind a local
		stand-in for GitHub, and run COMMAND (default loop/land.sh) in a clone of it.
		The harness keeps your login, so a real model costs real money.

		  --ci CMD     what CI runs (default SETUP_CMD, then CHECK_CMD)
		  --keep DIR   work in DIR and leave it, with the journal and the pull requests
	HELP
}

refuse() {
	printf 'nightshift: %s\nnightshift: hint: %s\n' "$1" "$2" >&2
	exit 2
}

setting() {
	"$NIGHTSHIFT_HOME/bin/settings" get "$1"
}

# The remote's default as git last saw it: a rehearsal asks the remote nothing.
default_branch() {
	local ref
	ref=$(git symbolic-ref -q refs/remotes/origin/HEAD || git symbolic-ref -q HEAD) || ref=main
	ref=${ref#refs/remotes/origin/}
	printf '%s\n' "${ref#refs/heads/}"
}

# Subshells keep a cd, an exit or a comment in one command from the other.
default_ci() {
	local setup check
	setup=$(setting SETUP_CMD) && check=$(setting CHECK_CMD) || return
	printf '(\n%s\n) && (\n%s\n)' "${setup:-:}" "$check"
}

ci='' keep=''
while test $# -gt 0; do
	case $1 in
	--ci=?*) ci=${1#*=} ;;
	--keep=?*) keep=${1#*=} ;;
	--ci | --keep)
		test -n "${2:-}" || refuse "$1 needs a value" "$usage"
		if test "$1" = --ci; then ci=$2; else keep=$2; fi
		shift
		;;
	-h | --help)
		help
		exit
		;;
	--)
		shift
		break
		;;
	*) refuse "unexpected argument \"$1\"" "$usage" ;;
	esac
	shift
done

checkout=$(git rev-parse --show-toplevel 2>/dev/null) ||
	refuse "this folder is not in a git checkout" "rehearse in the repository that the night will work on"
if test $# = 0; then
	test -f "$checkout/loop/land.sh" || refuse "this repository has no loop/land.sh" "run \`nightshift init\` first"
	set -- loop/land.sh
fi

base=$(setting BASE) && checks=$(setting EXPECTED_CHECKS) || exit
test -n "$base" || base=$(default_branch)
EXPECTED_CHECKS=${checks:-ci} names=${checks:-ci} reported_as=checks
if test "$checks" = none; then
	names=ci
	test -n "$ci" || reported_as=off
fi
test -n "$ci" || ci=$(default_ci) || exit

# The helpers come last, so that their plain names hide no program of the user's.
PATH=$PATH:$NIGHTSHIFT_HOME/bin
export NIGHTSHIFT_HOME EXPECTED_CHECKS PATH
# Nobody is still shaping a rehearsal's issues.
export NIGHTSHIFT_PICKUP_WAIT_MINUTES="${NIGHTSHIFT_PICKUP_WAIT_MINUTES:-0}"

echo "nightshift: rehearsing on a copy: nothing reaches GitHub, but a real model costs real money" >&2
exec "$NIGHTSHIFT_HOME/bin/stand-in" host --base "$base" --keep "$keep" \
	--set "ci=$ci" --set "ci-names=$names" --set "ci-as=$reported_as" -- "$checkout" "$@"
