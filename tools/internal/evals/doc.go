// Package evals keeps Eval suites and Experiments in the user's private git repository, and judges them.
// It runs no Trial and no Grader.
//
//	suites/SUITE/suite.toml                  Suite
//	suites/SUITE/tasks/TASK/task.toml        Task, beside its brief.md and other files
//	experiments/ID/experiment.json           Arms and Bar
//	experiments/ID/tasks/SUITE.TASK.json     an Entry: Trials, attempts, Scores and rechecks
//
// Raw evidence is in the state directory:
//
//	experiments/ID/sessions/SESSION/         SessionDir: a Trial's or a Grader's prompt, stream, report and packet
//	experiments/ID/repositories/SESSION/     RepositoryDir: an attempt's copies, until Tidy
//
// A driver goes through these calls, each of which may be in a process of its own:
//
//	repo, _ := evals.Open()
//	e, _ := repo.Plan(spec)          // new or saved; refuses a changed Bar; writes nothing
//	e.MissingInputs()                // before any build
//	e.Power()                        // to show before asking
//	e.Start(stateDir)                // saves the Bar, and voids the attempts that a kill cut off
//
//	e, _ = repo.Load(id)             // in each worker
//	trial, _ := e.Next()             // opens an attempt, trial.Last(); nil when none is left to start
//	task, _ := e.Task(trial.Entry)   // what to run, as the Bar fixed it
//	e.End(trial.ID, ending)          // a Void ending puts the Trial back, or drops its task
//
//	for _, entry := range e.Ungraded() {
//		id, _ := e.BeginGrader(entry.Key())    // for a model Grader
//		e.Grade(entry.Key(), session, scores)  // all of a task's Scores at once
//	}
//	e.Pause(why)                     // if it stops early
//	e.Tidy()                         // when it ends
//	e.View().Text()                  // the results
//
// Each call that changes an Experiment locks the repository, reads the Experiment again and commits, so
// workers need no lock of their own. Pointers taken from it before such a call are stale afterwards.
//
// To read, there are Repo's Summaries, View, Evidence and Catalogue; each gives what a --json prints.
package evals
