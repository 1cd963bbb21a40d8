package standin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"strings"

	"nightshift/tools/internal/cli"
)

// Steering is what a verb of bin/stand-in asks of the server.
type Steering struct {
	Pairs  []string
	Fault  Fault
	Number int
	// For link.
	Relation string
	Other    int
}

func (s *Server) steer(verb string, body []byte) (string, error) {
	var in Steering
	if err := json.Unmarshal(body, &in); err != nil {
		return "", err
	}
	switch verb {
	case "set":
		return "", s.Set(in.Pairs...)
	case "fault":
		return "", s.AddFault(in.Fault)
	case "wait":
		s.mu.Lock()
		err := s.notice()
		s.mu.Unlock()
		s.Wait()
		return "", err
	case "pulls":
		return s.Pulls(false)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.notice(); err != nil {
		return "", err
	}
	switch it := s.item(in.Number); verb {
	case "issues":
		return strings.Join(each(where(s.items, func(it *item) bool { return it.pull == nil }), (*item).line), ""), nil
	case "advisories":
		return strings.Join(each(s.advisories, (*advisory).page), "\n"), nil
	case "link":
		return "", s.link(it, Viewer, in.Relation, s.item(in.Other), true)
	case "pull":
		if it != nil && it.pull != nil {
			return it.page(), nil
		}
		return "", refuse(http.StatusNotFound, "there is no pull request %d", in.Number)
	case "issue":
		if it != nil && it.pull == nil {
			comments := each(it.comments, func(r *remark) string { return "--- " + r.author + "\n" + strings.TrimRight(r.body, "\n") + "\n" })
			return it.page() + strings.Join(comments, ""), nil
		}
		return "", refuse(http.StatusNotFound, "there is no issue %d", in.Number)
	}
	return "", unserved(verb)
}

func (it *item) page() string { return it.line() + strings.TrimRight(it.body, "\n") + "\n" }

// Pulls describes every pull request, oldest first: a line each, and on request its body.
func (s *Server) Pulls(bodies bool) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.notice()
	pulls := where(s.items, func(it *item) bool { return it.pull != nil })
	if bodies {
		return strings.Join(each(pulls, (*item).page), "\n"), err
	}
	return strings.Join(each(pulls, (*item).line), ""), err
}

// Steer sends a verb to the stand-in that the environment names, and prints its answer.
func Steer(verb string, in Steering) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	return Request(Viewer, http.MethodPost, "/_steer/"+verb, body)
}

// Request acts as a person, and prints the answer. A relative path starts at the repository.
func Request(user, method, path string, body []byte) error {
	socket := os.Getenv(socketVariable)
	if socket == "" {
		return cli.Errorf(cli.BadInput, "no stand-in is running here").Hint("run this inside `nightshift rehearse -- COMMAND`")
	}
	if path == "graphql" {
		path = "/graphql"
	} else if !strings.HasPrefix(path, "/") {
		path = "/repos/" + os.Getenv(repoVariable) + "/" + path
	}
	request, err := http.NewRequest(strings.ToUpper(method), "http://api.github.com"+path, bytes.NewReader(body))
	if err != nil {
		return cli.Errorf(cli.BadInput, "%w", err)
	}
	request.Header.Set("Authorization", "token "+token)
	request.Header.Set(asHeader, user)
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }
	response, err := (&http.Client{Transport: &http.Transport{DialContext: dial, DialTLSContext: dial}}).Do(request)
	if err != nil {
		return cli.Errorf(cli.Unknown, "cannot reach the stand-in: %w", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var problem struct {
		Message string
		Errors  json.RawMessage
	}
	if json.Unmarshal(answer, &problem) == nil || json.Valid(answer) {
		answer = append(answer, '\n')
	}
	why := strings.TrimSpace(problem.Message + " " + string(problem.Errors))
	switch status := response.StatusCode; {
	case status == http.StatusBadRequest:
		return cli.Errorf(cli.BadInput, "%s", why).Hint("`stand-in VERB --help` says what a verb takes")
	case status >= http.StatusInternalServerError:
		return cli.Errorf(cli.Unknown, "HTTP %d: %s", status, why)
	case status > http.StatusBadRequest || problem.Errors != nil:
		return cli.Errorf(cli.Refused, "HTTP %d: %s", status, why)
	}
	_, err = os.Stdout.Write(answer)
	return err
}
