package inbox

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"nightshift/tools/internal/record"
)

// claim is a wait on its way to a row. Once it has a note, it waits no longer.
type claim struct {
	wait
	from  *entry
	note  string
	dealt time.Time
}

// claims are the waits that a later Command could still end, by what they are about.
type claims map[string][]*claim

func (open claims) settle(key, note string, at time.Time) {
	for _, c := range open[key] {
		if c.note == "" {
			c.note, c.dealt = note, at
		}
	}
	delete(open, key)
}

// build makes the rows of a store.
func (s *store) build(days int, now time.Time) []*Row {
	var rows []*Row
	var waits [][]*claim
	open := claims{}
	for _, e := range s.ordered {
		if e.parent == nil {
			rows, waits = append(rows, s.describe(e)), append(waits, open.follow(e))
		}
	}
	for i, row := range rows {
		s.place(row, waits[i], days, now)
	}
	return foldAlike(append(rows, s.blockedElsewhere(rows, days, now)...))
}

// family gives a Command, then all that it started.
func (e *entry) family() []*entry {
	all := []*entry{e}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].children...)
	}
	return all
}

// follow takes the next Command in order of time. It ends the waits that the Command takes over, and gives its own.
func (open claims) follow(root *entry) (own []*claim) {
	const takenUp = "a later Command took it up"
	family := root.family()
	for _, e := range family {
		for _, work := range e.Work {
			open.settle(work.Issue, takenUp, root.Start)
			open.settle(work.Pull, takenUp, root.Start)
		}
	}
	// A night goes past a task only once it is settled, and a Pass that works shows that what failed has passed.
	driver, plan := root.Repo+" "+root.Driver, root.Repo+" plan "+root.Plan
	if root.Driver == "process" && len(root.Work) > 0 {
		driver += " " + root.Work[0].Title
	}
	if well := root.State == record.Stopped && root.Cause == ""; !root.Idle && (well || root.full != nil && len(root.Work) > 0) {
		open.settle(driver, "a later Command got further", root.Start)
		open.settle(root.Repo+" "+root.Driver, "a later Command got further", root.Start)
	}
	if root.Driver == record.NightDriver && !root.Idle && (len(root.Work) > 0 || strings.HasPrefix(root.Reason, "done")) {
		open.settle(plan, "a later night went on", root.Start)
	}
	if root.full != nil {
		return nil
	}
	for _, e := range family {
		for _, w := range e.Waits {
			// A child's failure is its parent's, if the parent has an issue of its own.
			if e != root && w.Kind != Finding && w.Kind != Question && len(root.Work) > 0 && root.Work[0].Issue != "" {
				continue
			}
			c := &claim{wait: w, from: e}
			own = append(own, c)
			if w.Encountered && w.Text == "blocked" && slices.ContainsFunc(open[w.Work.Pull], func(other *claim) bool { return other.note == "" && other.Kind == Blocked }) {
				c.note = "it found " + w.Work.Name + " still blocked"
				continue
			}
			keys := []string{w.Work.Issue, w.Work.Pull, w.URL}
			switch {
			case w.Kind == Finding || w.Kind == Damaged:
				keys = nil
			case w.Encountered:
				open.settle(w.Work.Pull, takenUp, root.Start)
				fallthrough
			case w.Work.Type == record.Task:
				keys = append(keys, plan)
			case cmp.Or(keys...) == "":
				keys = append(keys, driver)
			}
			for _, key := range keys {
				if key != "" {
					open[key] = append(open[key], c)
				}
			}
		}
	}
	return own
}

// describe fills in what a row says wherever it stands.
func (s *store) describe(e *entry) *Row {
	row := &Row{
		ID: e.ID, Account: s.account, Repo: e.Repo, Driver: e.Driver, Work: e.Work, State: e.State,
		Start: e.Start, Label: e.Ending, Cause: e.Cause, child: e.parent != nil, entry: e, store: s,
	}
	if e.full == nil {
		row.End = e.End
	}
	if row.Repo == "" {
		row.Repo = s.repository()
	}
	row.Subject = path.Base(cmp.Or(row.Repo, "unknown"))
	var live *entry
	for _, member := range e.family() {
		row.Spend.Add(member.spend())
		if member.full != nil && e.full != nil && (live == nil || member.live.rank() > live.live.rank()) {
			live = member
		}
		if row.Cause == "" && e.State != record.Running && (e.Ending == "Failed" || len(e.Work) == 0 || e.Work[0].Issue == "") {
			row.Cause = member.Cause
		}
	}
	if live != nil {
		row.Live = new(live.live)
	}
	if len(e.Work) > 0 {
		row.about(e.Work[len(e.Work)-1])
	}
	switch {
	case e.Driver == record.NightDriver:
		row.Subject += " night"
	case row.Issue == "" && e.Driver != "":
		row.Subject += " " + e.Driver
	}
	return row
}

// about makes a job the one that the row names.
func (r *Row) about(work Work) {
	if work.Name == "" {
		return
	}
	r.Title, r.Issue, r.Pull, r.Ref = work.Title, work.Issue, work.Pull, ""
	if work.Type == record.Task {
		r.Ref = work.Name
	} else if work.Issue != "" {
		r.Ref = "#" + work.ID
	}
}

// place puts a row in its section.
func (s *store) place(row *Row, waits []*claim, days int, now time.Time) {
	kept := time.Duration(days) * 24 * time.Hour
	dealt := row.End
	waiting := map[Kind]*claim{}
	for _, c := range waits {
		urls := c.urls()
		if c.note == "" {
			c.note, c.dealt = s.facts.settles(c.wait, c.from.End)
		}
		if c.note == "" && now.Sub(row.End) > max(kept, 24*time.Hour) && !s.facts.canAnswer(urls) {
			c.note = "nobody dealt with it"
		}
		if c.note != "" {
			row.Note, dealt = cmp.Or(row.Note, c.note), latest(dealt, c.dealt)
			continue
		}
		waiting[c.Kind], row.asks = cmp.Or(waiting[c.Kind], c), append(row.asks, urls...)
	}
	if live := row.Live; live != nil {
		row.Label = capital(cmp.Or(live.Stage, "starting"))
		if live.Stage == ciStage {
			row.Label = "CI"
		}
		if !live.Quiet.IsZero() {
			waiting[Silent] = &claim{}
		}
		if live.Slow > 0 {
			waiting[Slow] = &claim{}
		}
	}
	dismissal := s.dismissals.Rows[row.ID]
	for _, kind := range kinds {
		if waiting[kind] == nil {
			continue
		}
		if row.Kinds = append(row.Kinds, kind); row.Kind == "" && !slices.Contains(dismissal.Kinds, kind) {
			row.Kind = kind
		}
	}
	if len(row.Kinds) > 0 {
		s.explain(row, waiting[cmp.Or(row.Kind, row.Kinds[0])])
	} else if len(waits) == 0 && row.Cause == "" && row.Label != "Merged" {
		row.Note = row.entry.Reason
	}
	if row.Note == mergedNote {
		row.Label = "Merged"
	}
	if row.Kind == "" && len(row.Kinds) > 0 {
		row.Dismissal, row.Note, dealt = new(dismissal), "dismissed by "+dismissal.By, latest(dealt, dismissal.At)
	}
	switch {
	case row.Kind == Ready:
		row.Section = Review
	case row.Kind != "":
		row.Section = NeedsYou
	case row.Live != nil && row.Live.landing():
		row.Section = Landing
	case row.Live != nil:
		row.Section = Working
	case now.Sub(row.End) < 24*time.Hour:
		row.Section = Done
	case now.Sub(dealt) < kept:
		row.Section = Resolved
	default:
		row.Section = History
	}
}

// explain makes the row say what it waits for.
func (s *store) explain(row *Row, c *claim) {
	if row.Live != nil {
		if row.Kind != "" {
			row.Label = capital(string(row.Kind))
		}
		if row.Kind == Slow && row.Live.Slow >= 2 {
			row.Label += fmt.Sprintf(" %d×", row.Live.Slow)
		}
		return
	}
	row.Label, row.Note = capital(string(c.Kind)), c.Text
	if c.Kind != Finding {
		row.about(c.Work)
	}
	pull := s.facts.Items[row.Pull]
	switch c.Kind {
	case Triage, Question:
		if row.Issue == "" && c.URL != "" { // an Architect's idea
			row.Issue, row.Ref = c.URL, "#"+path.Base(c.URL)
			row.Title, row.Note = cmp.Or(c.Text, row.Title), ""
		}
	case Blocked:
		row.Task, row.Title, row.Note = c.Work.ID, cmp.Or(row.Title, pull.Title), ""
	case Ready:
		if row.CI = CIUnknown; pull.Seen.After(c.from.End) {
			row.CI, row.Conflict = cmp.Or(pull.CI, CIUnknown), pull.Conflict
		}
	}
}

// blockedElsewhere gives a row to each blocked pull request on GitHub that no row here stands for.
func (s *store) blockedElsewhere(rows []*Row, days int, now time.Time) (more []*Row) {
	for _, url := range s.facts.Blocked {
		pull := s.facts.Items[url]
		if slices.ContainsFunc(rows, func(row *Row) bool {
			return slices.Contains(row.asks, url) || row.Pull == url && (row.Live != nil || row.End.After(pull.Seen))
		}) {
			continue
		}
		repo, number, _ := splitURL(url)
		work := Work{ID: pull.Task, Type: record.Task, Name: "#" + number, Title: pull.Title, Outcome: record.Blocked, Pull: url}
		if pull.Task != "" {
			work.Name = "task " + pull.Task
		}
		// With the commit in its id, a task that is blocked again is not still dismissed.
		e := &entry{digest: digest{ID: fmt.Sprintf("pr-%s-%.7s", number, pull.Head), Repo: repo, End: pull.Updated}}
		row := s.describe(e)
		row.Cause = "its pull request is labelled land:blocked, and holds the evidence"
		if s.place(row, []*claim{{wait: wait{Kind: Blocked, Work: work}, from: &entry{}}}, days, now); len(row.Kinds) > 0 {
			more = append(more, row)
		}
	}
	return more
}

// foldAlike keeps the latest of the failures that have one cause. rows are oldest first.
func foldAlike(rows []*Row) []*Row {
	newest := map[string]*Row{}
	for i, row := range slices.Backward(rows) {
		if row.Kind != Failed || len(row.Kinds) > 1 || row.Cause == "" {
			continue
		}
		if first := newest[row.Repo+" "+row.Cause]; first != nil {
			first.Alike, first.asks = append(first.Alike, row.ID), append(first.asks, row.asks...)
			rows[i].Section = folded
		} else {
			newest[row.Repo+" "+row.Cause] = row
		}
	}
	return rows
}

// folded is the section of a row that another stands for. No Group has it.
const folded Section = "folded"

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
