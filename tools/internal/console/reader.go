package console

import (
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightshift/tools/internal/inbox"
	"nightshift/tools/internal/plain"
	"nightshift/tools/internal/record"
	"nightshift/tools/internal/trace"
)

// How much of a file one page reads.
const (
	logSpan    = 64 << 10
	streamSpan = 1 << 20 // most of a stream is bookkeeping that a transcript leaves out
	turnBytes  = 16 << 10
)

// reader is a Command's log, or one of its files.
type reader struct {
	*inbox.Detail
	Shelves []shelf
	File    *inbox.File // nil for the Command's log
	Excerpt excerpt
	Text    string
	Turns   []*trace.Turn
	Stream  bool // it is a session's stream
	Raw     bool // and is shown as it was written
	Follow  bool // the page stays at the end
}

// A shelf holds one job's files.
type shelf struct {
	Name  string
	Files []inbox.File
}

func isStream(name string) bool { return filepath.Ext(name) == ".jsonl" }

func isLog(name string) bool { return filepath.Ext(name) == ".log" }

func fileURL(d *inbox.Detail, file inbox.File) string {
	return commandURL(d.ID, "files", file.Job, file.Name)
}

func (s *Server) readerPage(r *http.Request, _ *inbox.Inbox) page {
	d, err := s.model.Find(r.PathValue("id"), time.Now())
	if err != nil || d.Command == nil {
		return missing("There is no record of that Command.")
	}
	view := &reader{Detail: d, Raw: r.URL.Query().Has("raw")}
	for _, job := range d.Command.Jobs {
		files := slices.DeleteFunc(slices.Clone(d.Files), func(file inbox.File) bool { return file.Job != filepath.Base(job.Dir) })
		slices.SortFunc(files, func(a, b inbox.File) int { return strings.Compare(a.Name, b.Name) })
		view.Shelves = append(view.Shelves, shelf{job.Name, files})
	}
	p := page{view: "reader", Title: d.Name() + " log", data: view, watch: growing(d)}
	if r.PathValue("name") == "" {
		log, at := strings.NewReader(strings.Join(d.Log, "\n")), placeIn(r, theEnd)
		view.Excerpt, _ = cut(log, log.Size(), at, logSpan) // memory cannot fail to be read
		view.Text, view.Follow = view.Excerpt.Text(), at == theEnd
		return p
	}
	// The path only chooses among the files that the record leads to.
	i := slices.IndexFunc(d.Files, func(file inbox.File) bool { return file.Job == r.PathValue("job") && file.Name == r.PathValue("name") })
	if i < 0 || view.read(r, &d.Files[i]) != nil {
		return missing("The Command has no such file that this account can read. Run directories are deleted after KEEP_DAYS.")
	}
	p.Title = d.Name() + " " + plain.Line(view.File.Name)
	return p
}

func (view *reader) read(r *http.Request, file *inbox.File) (err error) {
	view.File, view.Stream = file, isStream(file.Name)
	at, span := place{}, int64(logSpan)
	if isLog(file.Name) || view.Stream && view.State == record.Running && file.Path == view.Output {
		at = theEnd
	}
	if view.Stream && !view.Raw {
		span = streamSpan
	}
	at = placeIn(r, at)
	view.Follow = at == theEnd
	if view.Excerpt, err = readExcerpt(filepath.Dir(file.Path), file.Name, at, span); span == logSpan {
		view.Text = view.Excerpt.Text()
		return err
	}
	view.Turns = transcript(view.Excerpt.raw)
	return err
}

func transcript(stream []byte) []*trace.Turn {
	turns := trace.Transcript(stream)
	for _, turn := range turns {
		for _, text := range []*string{&turn.Tool, &turn.Text, &turn.Input, &turn.Result} {
			*text = plain.Text(plain.Clip(*text, turnBytes))
		}
	}
	return turns
}

func placeIn(r *http.Request, otherwise place) place {
	query := r.URL.Query()
	if offset, err := strconv.ParseInt(query.Get("from"), 10, 64); err == nil {
		return place{offset: offset}
	}
	if offset, err := strconv.ParseInt(query.Get("before"), 10, 64); err == nil {
		return place{offset, true}
	}
	if query.Has("end") {
		return theEnd
	}
	return otherwise
}

// At is the address of another place in the same file.
func (view *reader) At(where string, offset int64) string {
	query := url.Values{where: {strconv.FormatInt(offset, 10)}}
	if view.Raw {
		query.Set("raw", "1")
	}
	return "?" + query.Encode()
}

// sessionURL is where a session can best be read, or "" if its files are gone.
func sessionURL(d *inbox.Detail, job *record.Job, stem string) string {
	for _, name := range []string{stem + ".jsonl", stem + ".log", stem + ".md"} {
		for _, file := range d.Files {
			if file.Path == filepath.Join(job.Dir, name) && (file.Size > 0 || isStream(name)) {
				return fileURL(d, file)
			}
		}
	}
	return ""
}
