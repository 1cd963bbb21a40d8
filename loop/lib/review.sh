# Reviews: fresh sessions that can only read. A task has the skeptic; an issue has one for each axis.

# review_work JOB: status 1 is a refutation, a missing verdict, or findings that are due a Repair.
review_work() {
	local job="$1" role status
	for role in $(fact "$job" reviews); do
		review "$job" "$role" || return
	done
	test "$role" = skeptic || {
		weigh_findings "$job"
		return
	}
	helper check-parse review "$job/$(fact "$job" review)" "$job/excerpt.md"
	status=$?
	test "$status" = 1 || return "$status"
	fail_with "$job" "$job/excerpt.md"
}

# review JOB ROLE
review() {
	local job="$1" role="$2" head report
	head=$(fact "$job" head)
	move_to "$job" "$head" && compose review "$job" "$role" "$run/prompt" "$job/diff-$head" &&
		run_agent "$job" "$role" reviews || return
	report=$(fact "$job" session).md
	learn "$job" review "$report" "review-$role" "$report" && move_to "$job" "$head" && set_head "$job" "$head" || return
	test "$role" = skeptic || role="$role review"
	test "$(fact "$job" outcome)" = finished ||
		fail "$job" "the $role gave no verdict" "Its session ended early: $(fact "$job" outcome)."
}

# weigh_findings JOB: they get one Repair. What stands after it goes into the pull request, for a person to judge.
weigh_findings() {
	local job="$1"
	compose findings "$job" && mark_findings "$job" reviewed || return
	test -s "$job/unaddressed.md" && lease round "$job" review >/dev/null || return 0
	learn "$job" owed review && setback "$job" failed
}

# mark_findings JOB KIND
mark_findings() {
	local counts
	counts=$(compose counts "$1") || return
	# shellcheck disable=SC2086 # one flag for each axis
	mark "$1" "$2" $counts
}
