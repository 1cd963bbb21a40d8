# An Experiment's Command, and the loop of each of its workers.

trials() { helper trials "$@"; }

# open_experiment ID ARGUMENT...: fix the Bar, or find that it is as it was fixed.
open_experiment() {
	trials start "$@" && open_experiment_record "$run"
}

# open_experiment_record SCRATCH: there is no deadline, so a usage limit is a pause and not a wait.
open_experiment_record() {
	STATE_DIR=$(setting STATE_DIR) NOTIFY_CMD=$(setting NOTIFY_CMD) checkout=$PWD
	record open --driver experiment --repo "$(headline "$1/repo")"
}

run_experiment() {
	local id job arm workers
	id=$(headline "$run/experiment") workers=$(headline "$run/workers")
	test "$workers" != 0 || return 0
	record job --id "$id" --name "Experiment $id" --type experiment && job=$(headline "$run/job") &&
		harnesses_are_ready "$run" || return
	for arm in baseline candidate; do
		stage "$job" setup "the $arm" && trials build "$arm" "$job/build-$arm.log" || return
	done
	stage "$job" wait "for its Trials" && run_workers "$workers"
}

# harnesses_are_ready SCRATCH: each is installed, and short of its quota stop.
harnesses_are_ready() {
	local harness
	for harness in $(headline "$1/harnesses"); do
		session ready --read-only --every-window --harness "$harness" --agent-cmd any || return
	done
}

# run_workers COUNT: the first that has to stop gives the reason.
run_workers() {
	local running=0 status=0
	while test "$running" -lt "$1"; do
		start_child "$running" experiment --worker || { status=$? && break; }
		running=$((running + 1))
	done
	while test "$running" != 0; do
		aside wait_child || return 3
		running=$((running - 1))
		test "$child_status" = 0 || test "$status" != 0 ||
			halt "$child_status" "a worker was killed" "the same command carries on from here" || status=$child_status
	done
	test -s "$run/pause" || return "$status"
	read -r status <"$run/pause" && sed 1d "$run/pause" >"$why"
	return "$status"
}

# end_experiment STATUS: whatever the Verdict, to reach one is the Command's job done.
end_experiment() {
	if test "$1" = 0; then
		trials conclude >"$run/verdict" && halt 0 "$(headline "$run/verdict")"
	else
		aside trials pause "$why" || cat "$why.aside" >&2
		return "$1"
	fi
}

work_for_experiment() {
	local parent status toolkit="$NIGHTSHIFT_HOME"
	parent=$(headline "$run/parent")
	try cp -R "$parent/settings" "$run/" && open_experiment_record "$parent" && take_jobs "$parent"
	status=$?
	test "$status" = 0 && halt 0 "this worker has no more to start" && return
	# The other workers finish what they have, and start no more.
	echo "$status" | cat - "$why" >"$run/pause" && ln "$run/pause" "$parent/pause" 2>/dev/null
	return "$status"
}

# take_jobs SCRATCH
take_jobs() {
	local kind job outages=0
	while :; do
		trials waiting || return $(($? == 1 ? 0 : $?))
		harnesses_are_ready "$1" && trials next || return
		kind=$(headline "$run/next")
		test -n "$kind" || return 0
		job=$(headline "$run/job")
		case $kind in
		trial) run_trial "$job" ;;
		grader) grade_task "$job" ;;
		esac || return
		# An outage that lasts must not drop task after task.
		case $(fact "$job" void) in
		overloaded | sandbox) outages=$((outages + 1)) ;;
		*) outages=0 ;;
		esac
		test "$outages" -lt 4 ||
			halt 3 "four sessions in a row were Void: $(fact "$job" void)" "see $job; the same command carries on from here" || return
	done
}
