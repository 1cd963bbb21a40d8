package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// reply is one entry of a model's script.
type reply struct {
	verb    string
	subject string // a path or a tool's name
	number  int    // a status or seconds
	text    string
	weekly  int
}

func parse(name, script string) ([]reply, error) {
	var replies []reply
	weekly := 0
	for i, line := range strings.Split(script, "\n") {
		verb, rest, _ := strings.Cut(line, " ")
		r := reply{verb: verb, text: rest, weekly: weekly}
		var err error
		switch {
		case line == "" || line[0] == '#':
			continue
		case verb == ">" && len(replies) > 0:
			if last := &replies[len(replies)-1]; last.verb == "write" {
				last.text += rest + "\n"
			} else {
				last.text += "\n" + rest
			}
			continue
		case verb == "say" || verb == "run" || verb == "hang" || verb == "drop":
		case verb == "write" || verb == "read":
			r.subject, r.text = rest, ""
		case verb == "tool":
			r.subject, r.text, _ = strings.Cut(rest, " ")
		case verb == "error" || verb == "limit" || verb == "weekly":
			r.subject, r.text, _ = strings.Cut(rest, " ")
			r.number, err = strconv.Atoi(r.subject)
		default:
			err = fmt.Errorf("there is no reply %q", verb)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		case verb == "weekly":
			weekly = r.number
		default:
			replies = append(replies, r)
		}
	}
	return replies, nil
}

type object = map[string]any

// model serves replies in order.
type model struct {
	mu      sync.Mutex
	replies []reply
	served  int
	log     io.Writer
	hung    chan<- struct{}
}

func (m *model) route(mux *http.ServeMux) {
	mux.Handle("POST /v1/messages", m.speak(answerClaude))
	mux.Handle("POST /v1/responses", m.speak(answerCodex))
}

func (m *model) speak(answer func(w http.ResponseWriter, r reply, id string)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		switch r, id := m.next(body); r.verb {
		case "drop":
			panic(http.ErrAbortHandler)
		case "hang":
			select {
			case m.hung <- struct{}{}:
			default:
			}
			<-request.Context().Done()
		default:
			answer(w, r, id)
		}
	}
}

func (m *model) next(request []byte) (r reply, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintf(m.log, "%s\n", request)
	if len(m.replies) > 0 {
		r = m.replies[min(m.served, len(m.replies)-1)]
	}
	if m.served++; m.served > len(m.replies) && !slices.Contains([]string{"error", "limit", "drop", "hang"}, r.verb) {
		r = reply{verb: "error", number: http.StatusBadRequest, text: "the scripted model has no reply left"}
	}
	return r, strconv.Itoa(m.served)
}

func (r reply) message() string { return cmp.Or(r.text, http.StatusText(r.number), "Overloaded") }

func after(seconds int) int64 { return time.Now().Unix() + int64(seconds) }

const threeDays = 3 * 24 * 60 * 60

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func fail(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

func stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}
