# What joins a plan to the pipeline.

# open_night DRIVER
open_night() {
	: >"$run/night"
	open_command "$1" && switch_is_on
}

# reserve_plan: one night at a time works on a plan, on any machine.
reserve_plan() {
	reservation=$(helper plan-state name) && lease take "$reservation"
}

# choose VERB [ARGUMENT]: describe a task in $run/task, and set $state. See `plan-state --help`.
choose() {
	local verb="$1" status
	shift
	try rm -rf "$run/task" || return
	state=$(helper plan-state "$verb" "$run/task" "$@")
	status=$?
	test "$status" = 1 && test -n "$state" && aside ask_for_help "$run/task"
	return "$status"
}

ask_for_help() {
	record needs --name "$(fact "$1" name)" --url "$(fact "$1" url)" "$state"
	! knows "$1" unlabelled || forge label "$(fact "$1" pr)" land:blocked
}

# land_task: take the chosen task through the pipeline. A plan's tasks share one worktree.
land_task() {
	local job
	open_job "$run/task" "$reservation" && IFS= read -r job <"$run/job" && start_job "$job" && land_job "$job"
}
