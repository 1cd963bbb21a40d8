# The one pipeline: from a job's brief to a merge, or to a draft that says why not.
#
# A step that returns 1 may name a setback, which is answered here:
#   moved    the base or the branch moved: catch up and go through the steps again
#   red      CI failed: a repair is owed, if the job has one for that
#   failed   no repair is left: block
#   spent    no money is left: block
#   merged   someone else merged it

# land_job JOB
land_job() {
	local job="$1" status moves=0
	start_job "$job" || return
	while :; do
		learn "$job" setback '' &&
			catch_up "$job" && pass_gate "$job" && deliver "$job" && watch_ci "$job" && merge "$job"
		status=$?
		case $status:$(fact "$job" setback) in
		1:failed | 1:spent)
			block "$job"
			status=$?
			;;
		esac
		case $status:$(fact "$job" setback) in
		0:*)
			landed "$job" ours
			return
			;;
		1:merged)
			landed "$job" theirs
			return
			;;
		1:red)
			learn "$job" owed ci || return
			;;
		1:moved)
			refetch "$job" || return
			if knows "$job" landing; then
				landed "$job" unacknowledged
				return
			fi
			test $((moves += 1)) -le 5 ||
				halt 4 "$BASE or $(fact "$job" branch) keeps moving" "the next start carries on from here" || return
			;;
		*)
			aside put_away "$job"
			return "$status"
			;;
		esac
	done
}

# start_job JOB: go on from the local branch of a killed run, else from GitHub's, else from the base.
start_job() {
	local job="$1" head
	open_worktree "$job" || return
	if knows "$job" asked || knows "$job" afresh; then
		answer_retry "$job" || return
	fi
	! knows "$job" thread || forge comments "$job" || return
	head=$(work_says "$job" rev-parse -q --verify "refs/heads/$(fact "$job" branch)") ||
		head=$(fact "$job" pushed)
	learn "$job" head "${head:-$(fact "$job" base)}" round "$(lease round "$job" gate)"
}

# put_away JOB: before an early stop, push the work so far. This machine may never run again.
put_away() {
	local job="$1"
	test "$(fact "$job" head)" != "$(fact "$job" pushed)" && has_work "$job" || return 0
	knows "$job" screened || screen "$job" || return
	! knows "$job" withheld && lease save "$job" && drop_branch "$job"
}
