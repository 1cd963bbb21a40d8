# The steps of a Custom process, in order or side by side, and their worktrees.
#
# $process is the file as process-file unpacked it. Its facts:
#   name title branch    branch is the kind of its branch worktree, if it has one
#   subject harnesses    the message of a throwaway's commits; the harnesses that steps name
#   steps sessions       how many
#   delivery files       that step's number; whether the process files issues
#   repairs merges       its limits, with the file `protected`
#   tree-ID results      added here: the job of each open worktree; the folder of results
#   start last           where a throwaway starts, if not at the base; the newest result
# $process/N is step N, whose prompt or command is the file `text`. Its facts:
#   name role action tree group harness model effort edits optional
#   result failure       added here: a file; a few words, if it failed
# $at is the number of the next step, and $reserved the name of the Command's reservation.

# run_steps [LAST]
run_steps() {
	while test "$at" -le "${1:-$(fact "$process" steps)}"; do
		helper supervise going || return
		if knows "$process/$at" group; then run_group; else run_step; fi || return
	done
}

run_step() {
	local step="$process/$at" job status
	at=$((at + 1))
	test "$(fact "$step" action)" != self-merge || return 0
	enter_step "$step" || return
	job=$(job_of "$step")
	case $(fact "$step" action) in
	prompt | command)
		open_work "$step" "$job" || return
		act "$step" "$job"
		status=$?
		close_work "$step" "$job" "$status"
		;;
	*) run_catalogue "$step" "$job" ;;
	esac
	leave_step "$step" $?
}

# run_group: each member is a child Command, which borrows its worktree. All of them run to their end.
run_group() {
	local first="$at" group step n running=0 worst=0 status
	group=$(fact "$process/$at" group)
	while test "$(fact "$process/$at" group)" = "$group"; do
		step=$process/$at at=$((at + 1))
		enter_step "$step" && open_work "$step" "$(job_of "$step")" || return
	done
	stage "$(job_of "$step")" wait "for the group $group" || return
	while n=$((first + running)) && test "$n" != "$at"; do
		start_child "$n" process --member "$process/$n" "$(job_of "$process/$n")" || { worst=$? && break; }
		running=$((running + 1))
	done
	cp "$why" "$run/group-why"
	while test $((running -= 1)) -ge 0; do
		wait_child || return
		step=$process/$child
		cp "$step/why" "$why" 2>/dev/null || halt 0 "the step $(fact "$step" name) was killed"
		close_work "$step" "$(job_of "$step")" "$child_status"
		leave_step "$step" $?
		status=$?
		test "$status" -le "$worst" || { worst=$status && cp "$why" "$run/group-why"; }
	done
	cp "$run/group-why" "$why"
	return "$worst"
}

# run_member STEP JOB: the whole of such a child.
run_member() {
	local step="$1" lent="$2" draft="$run/member" job='' worktree status
	process=${step%/*}
	worktree=$(fact "$lent" worktree)
	open_command process && reserve_one_of "process/$(fact "$process" name)-$(fact "$step" role)" &&
		try mkdir -p "$draft/.facts" && copy_context "$lent" "$draft" && try cp "$lent/results.md" "$draft" &&
		learn "$draft" id "$(fact "$lent" id)" name "step $(fact "$step" name)" type process branch member round 0 sessions 1 \
			base "$(fact "$lent" base)" head "$(fact "$lent" head)" admin "$(fact "$lent" admin)" &&
		open_job "$draft" "${worktree#"$WORKTREE"/}" && IFS= read -r job <"$run/job" && lease rest "$job" &&
		act "$step" "$job"
	status=$?
	test -z "$job" || aside lease rest "$job"
	test "$status" != 0 || halt 0 "done: the step $(fact "$step" name) finished"
	cp "$why" "$step/why"
	return "$status"
}

# reserve_one_of STEM: a session needs a reservation to count its cost in, but others may run beside it.
reserve_one_of() {
	local n=0 status=4
	while test "$status" = 4 && test $((n += 1)) -le 100; do
		reserved=$1.$n
		helper supervise going || return
		lease take "$reserved"
		status=$?
	done
	return "$status"
}

job_of() {
	fact "$process" "tree-$(fact "$1" tree)"
}

# enter_step STEP: open its worktree, and gather what came before it.
enter_step() {
	test -n "$(job_of "$1")" || open_throwaway "$(fact "$1" tree)" || return
	helper process-file results "$process" >"$(job_of "$1")/results.md"
}

# leave_step STEP STATUS: a step's own failure ends the process, unless it is optional.
leave_step() {
	local step="$1" job
	! knows "$step" result || learn "$process" last "$(fact "$step" result)" || return
	test "$2" = 1 || return "$2"
	job=$(job_of "$step")
	if ! knows "$step" failure; then
		test -s "$why" || ! test -s "$job/failure.md" || halt 1 "$(headline "$job/failure.md")"
		return 1
	fi
	knows "$step" optional ||
		halt 1 "the step $(fact "$step" name) failed: $(fact "$step" failure)" \
			"$(fact "$process" results) has the results, and \`nightshift show $NIGHTSHIFT_COMMAND\` the logs" || return
	note "$job" "the optional step $(fact "$step" name) failed: $(fact "$step" failure)"
}

# open_throwaway ID: it starts from the process's work so far, if that has a branch or was delivered.
open_throwaway() {
	local job start
	pass_job process "$(fact "$process" title)" name "process $name" branch "throwaway/$reserved/$1" \
		subject "$(fact "$process" subject)" link "$(fact "$run/issue" link)" sessions "$(fact "$process" sessions)" &&
		IFS= read -r job <"$run/job" && echo "$job" >>"$run/throwaways" || return
	if test -d "$run/issue"; then
		copy_context "$run/issue" "$job" && learn "$job" id "$(fact "$run/issue" id)"
	else
		! test -f "$process/brief.md" || try cp "$process/brief.md" "$job"
	fi || return
	start=$(fact "$process" start)
	if test -n "$start"; then
		copy_context "$start" "$job" && learn "$job" base "$(fact "$start" base)" head "$(fact "$start" head)" || return
	fi
	adopt_tree "$1" "$job"
}

# adopt_tree ID JOB: the first job holds the results.
adopt_tree() {
	knows "$process" results || { try mkdir "$2/results" && learn "$process" results "$2/results"; } || return
	learn "$process" "tree-$1" "$2" || return
	test "$1" != branch || learn "$process" start "$2"
}

# copy_context FROM TO
copy_context() {
	try cp "$1/brief.md" "$2" && { ! test -f "$1/comments.md" || try cp "$1/comments.md" "$2"; }
}

# close_throwaways STATUS: after a failure or a stop, their changes are kept.
close_throwaways() {
	local job ref
	test -f "$run/throwaways" || return 0
	while IFS= read -r job; do
		if test "$1" != 0 && knows "$job" edited && has_work "$job"; then
			ref=$(keep "$job" "$(fact "$job" head)") && note "$job" "its changes are kept at $ref in $clone" || return
		fi
		drop_branch "$job" && { ! test -f "$run/lease" || lease rest "$job"; } || return
	done <"$run/throwaways"
}

# open_work STEP JOB: as for a generator, a set-up that the work has broken is the step's to mend.
open_work() {
	prepare "$2" "$(fact "$2" head)" || test $? = 1 || return 3
	! knows "$1" edits || offer_branch "$2"
}

# close_work STEP JOB STATUS: what the step changed becomes the job's head, or is dropped. Returns STATUS.
close_work() {
	local step="$1" job="$2" before report
	before=$(fact "$job" head) report=$(fact "$job" report)
	if knows "$step" edits; then
		aside collect "$job" || { cp "$why.aside" "$why" && return 3; }
		test "$(fact "$job" head)" = "$before" || learn "$job" edited yes || return
		# The pull request quotes the last prompt that could edit.
		test "$3 $(fact "$step" action)" != "0 prompt" || { report=report.md && try cp "$(fact "$step" result)" "$job/$report"; } || return
		learn "$job" report "$report" || return
		if knows "$step" failure && knows "$step" optional; then
			keep "$job" "$(fact "$job" head)" >/dev/null && set_head "$job" "$before" || return
		fi
	fi
	aside move_to "$job" "$(fact "$job" head)" || { cp "$why.aside" "$why" && return 3; }
	return "$3"
}

# act STEP JOB: run its prompt or its command.
act() {
	local step="$1" job="$2" role exit log access=reads
	role=$(fact "$step" role)
	if test "$(fact "$step" action)" = command; then
		log=$job/$(next_name "$job" "$role" .log).log
		stage "$job" "$role" && exit=$(with_results run_command "$job" "$role" "$(fact "$job" head)" "$log" "$(cat "$step/text")") &&
			keep_result "$step" "$log" && learn "$job" tampered '' || return
		test "$exit" != timeout || step_failed "$step" "it ran past CHECK_TIMEOUT" || return
		test "$exit" = 0 || step_failed "$step" "it exited with $exit"
		return
	fi
	! knows "$step" edits || access=writes
	learn "$job" rules "$step/text" && as_step "$step" "$job" with_results ask "$job" "$role" "$access" || return
	! knows "$job" tampered || { learn "$job" tampered '' && step_failed "$step" "it changed git's configuration"; } || return
	test "$(fact "$job" outcome)" = finished || step_failed "$step" "its session ended early: $(fact "$job" outcome)"
}

# as_step STEP JOB SESSION...: a session with the step's harness, whose report is the step's result.
as_step() {
	local step="$1" job="$2" status
	shift 2
	learn "$job" harness "$(fact "$step" harness)" model "$(fact "$step" model)" effort "$(fact "$step" effort)" session '' || return
	"$@"
	status=$?
	learn "$job" harness '' model '' effort '' || return
	! test -f "$job/$(fact "$job" session).md" || aside keep_result "$step" "$job/$(fact "$job" session).md"
	return "$status"
}

with_results() {
	local NIGHTSHIFT_RESULTS_DIR NIGHTSHIFT_STEP_RESULT NIGHTSHIFT_ISSUE_URL
	NIGHTSHIFT_RESULTS_DIR=$(fact "$process" results) NIGHTSHIFT_STEP_RESULT=$(fact "$process" last)
	NIGHTSHIFT_ISSUE_URL=$(fact "${process%/*}/issue" link)
	export NIGHTSHIFT_RESULTS_DIR NIGHTSHIFT_STEP_RESULT NIGHTSHIFT_ISSUE_URL
	"$@"
}

# keep_result STEP FILE
keep_result() {
	local result
	result=$(fact "$process" results)/$(fact "$1" role).md
	try cp "$2" "$result" && learn "$1" result "$result"
}

# step_failed STEP REASON
step_failed() {
	learn "$1" failure "$2" && halt 1 "the step $(fact "$1" name) failed: $2"
}
