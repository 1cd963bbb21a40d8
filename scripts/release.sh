#!/bin/sh
# usage: scripts/release.sh [--review] [--with-experiment] X.Y.Z
#
# Release the newest commit of main whose push CI passed: bump VERSION in a pull request, tag that
# commit, wait until the release workflow has published it, and merge. Linux only.
# Whatever stops it, run it again: it carries on from what GitHub has, and never moves a published release.
#
#   --review            show the summary, and ask before anything is pushed
#   --with-experiment   first compare the commit with the last release, on the Eval suites that it touches
set -u
unset CDPATH
NIGHTSHIFT_HOME=$(cd -P "$(dirname "$0")/.." && pwd) || exit 3
. "$NIGHTSHIFT_HOME/loop/lib/steps.sh"
. "$NIGHTSHIFT_HOME/loop/lib/cut.sh"

# What GitHub has: $tagged and $pushed, the commits of the tag and the branch, and the tag's $state.
# $head is the commit to release, and $fresh says that this run made it.
release() {
	open_release && read_state || return
	case $state in
	published) head=$tagged ;;
	untagged) tag_a_cut && await_release ;;
	failed) recover ;;
	*) head=$tagged && await_release ;;
	esac || return
	say "$tag is published: https://$repo/releases/tag/$tag"
	if ! merge_bump; then
		say "the release stands, but its version bump is not merged: $(reason)"
		say "merge ${url:-the tag $tag} into $BASE with a merge commit, or run this again"
	fi
	: >"$why"
}

open_release() {
	job=$run/release url='' fresh=''
	open_repository && read_rules --no-merge && lease take release && try mkdir -p "$job/.facts" &&
		learn "$job" branch "$branch" subject "Release $version" && forge fetch-tags && forge fetch "$job" || return
	pushed=$(fact "$job" pushed)
	tagged=$(clone_git rev-parse -q --verify "refs/tags/$tag^{commit}")
	find_previous && version_is_new || return
	test -z "$tagged" || is_cut "$tagged" ||
		halt 1 "the tag $tag exists, and is not a release of this script's" "choose another version" || return
	unattended
}

read_state() {
	local status
	state=$(forge release-state "$tag" "${tagged:-$base_commit}") || {
		status=$?
		halt "$status" "cannot tell whether $tag is published, so nothing was moved: $(reason)" "run this again when GitHub answers"
		return
	}
	test -z "$tagged" || return 0
	test "$state" != published || halt 1 "$tag is published, but its tag is gone" "choose another version" || return
	state=untagged
}

# recover: the workflow failed, and published nothing.
recover() {
	if test -n "$pushed" && test "$pushed" != "$tagged"; then
		tag_a_cut && await_release
		return
	fi
	head=$tagged && find_newer || return
	if test -n "$source"; then
		make_cut "$source" && offer && put_tag && await_release
	else
		experiment "$head^" || return
		say "$BASE has no newer green content, so the failed jobs run again"
		await_release rerun
	fi
}

# tag_a_cut: go on with the branch that was pushed, unless its CI is red and the base has since been mended.
tag_a_cut() {
	local status
	if test -z "$pushed" || is_on_base "$pushed"; then
		find_source && make_cut "$source" && offer && put_tag
		return
	fi
	is_cut "$pushed" || halt 1 "the branch $branch holds more than the version bump" "move that work to $BASE, and delete the branch" || return
	head=$pushed
	say "carrying on with $branch, at $(describe "$head^")"
	experiment "$head^" && offer && put_tag && return
	status=$?
	test "$(fact "$job" setback)" = red && aside find_newer && test -n "$source" || return "$status"
	make_cut "$source" && offer && put_tag
}

# offer: push $head, open its pull request, and wait for CI.
offer() {
	summarise "$head" || return
	cat "$job/pull.md"
	test -z "$review" || confirm "Release $tag with this summary?" || return
	open_bump && say "waiting for the checks of $url" && await_checks rerun
}

open_bump() {
	push_ref "refs/heads/$branch" "$pushed" "$head" && pushed=$head &&
		learn "$job" head "$head" reworded "$fresh$with_experiment" && forge bump-open "$job" && url=$(fact "$job" url)
}

# await_checks [rerun]
await_checks() {
	forge bump-wait "$job" "$@" >"$job/merge.log" && return
	set -- $?
	case $(fact "$job" setback) in
	red) halt 1 "$url is not green: $(headline "$job/failure.md")" "run this again: it cuts the release anew once $BASE has a newer green commit" ;;
	merged) halt 1 "a person merged $url" "run this again" ;;
	*) return "$1" ;;
	esac
}

# put_tag: the checks took time, in which someone may have run the old tag's workflow again.
put_tag() {
	read_state || return
	case $state in
	untagged | failed) ;;
	*) halt 1 "$tag is now $state, so it was not moved" "run this again" || return ;;
	esac
	push_ref "refs/tags/$tag" "$(clone_git rev-parse -q --verify "refs/tags/$tag")" "$head" && say "tagged $(describe "$head") as $tag"
}

# push_ref REF OLD NEW: change a ref on GitHub, if it is still where we saw it.
push_ref() {
	test "$2" = "$3" && return
	helper supervise going && forge git "$clone" -- push -q "--force-with-lease=$1:$2" nightshift "$3:$1"
}

# await_release [rerun]
await_release() {
	say "waiting for the release workflow" && forge release-wait "$tag" "$head" "$@"
}

# merge_bump: with a merge commit, so that the next release descends from this tag.
merge_bump() {
	forge fetch "$job" && pushed=$(fact "$job" pushed) || return
	is_on_base "$head" && say "its version bump is on $BASE" && return
	test -z "$pushed" || is_cut "$pushed" || halt 1 "the branch $branch holds more than the version bump" || return
	test -n "$url" && test "$pushed" = "$head" || { summarise "$head" && open_bump; } || return
	await_checks && lease take-turn "merge/$BASE" && forge fetch "$job" && learn "$job" base "$(fact "$job" tip)" || return
	if ! forge merge "$job" >>"$job/merge.log"; then
		aside forge fetch "$job" && aside is_on_base "$head" || return
	fi
	say "merged $url"
	aside push_ref "refs/heads/$branch" "$head" '' || : # GitHub may have deleted it already
}

say() {
	printf '%s\n' "$1"
}

# confirm QUESTION: no answer is no.
confirm() {
	local answer=
	printf '%s [y/N] ' "$1"
	read -r answer <&9
	test -t 9 || echo "$answer"
	case $answer in
	[yY] | [yY][eE][sS]) helper supervise going ;;
	*) halt 1 "$tag was not released, and nothing more was pushed" "to go on, run this again and answer y" ;;
	esac
}

refuse() {
	printf 'nightshift: %s\n' "$2" "hint: $3" >&2
	exit "$1"
}

version='' review='' with_experiment=''
for argument; do
	case $argument in
	--review) review=yes ;;
	--with-experiment) with_experiment=yes ;;
	-h | --help) usage 0 ;;
	-*) usage 2 ;;
	*) if test -z "$version"; then version=$argument; else usage 2; fi ;;
	esac
done
test "$(uname -s)" = Linux ||
	refuse 1 "a release is made on Linux" "on macOS use a VM with Ubuntu 24.04, such as Lima's; on Windows use WSL2"
test -n "$version" || usage 2
is_version "$version" || refuse 2 "$version is not a version" "give three numbers, such as 1.4.0, with no v"
tag=v$version branch=release-$version
export MERGE_METHOD=merge
# A driver has no standard input, so answers come by this descriptor.
test -n "${NIGHTSHIFT_ANSWERS:-}" || exec 9<&0
NIGHTSHIFT_ANSWERS=9 && export NIGHTSHIFT_ANSWERS
begin "$0" "$@" && release
status=$?
# Only a published release is a success.
finish $((status == 4 ? 1 : status))
