package standin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func start(t testing.TB, dir string) *Server {
	t.Helper()
	s, err := Start(Options{Dir: dir, Repo: "acme/app", Branch: "main"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func send(ctx context.Context, s *Server, method, path, body string) (http.Header, string, error) {
	request, _ := http.NewRequestWithContext(ctx, method, "http://api.github.com"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "token "+token)
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", s.socket) }
	response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.Header, string(text), err
}

func ask(t testing.TB, s *Server, text string) string {
	t.Helper()
	body, _ := json.Marshal(node{"query": text})
	_, answer, err := send(t.Context(), s, "POST", "/graphql", string(body))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func inRepo(fields string) string { return `{repository(owner:"acme",name:"app"){` + fields + `}}` }

func TestWalk(t *testing.T) {
	s := start(t, t.TempDir())
	if err := s.AddMerged(3, "land"); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{
			inRepo(`a:pullRequest(number:1){...F} a:pullRequest(number:1){state ...on Issue{title}}`) + `fragment F on PullRequest{number}`,
			`{"a":{"number":1,"state":"MERGED"}}`,
		},
		{`query($no:Boolean=false){viewer{id @include(if:$no) name @skip(if:true) login @skip(if:$no)}}`, `{"viewer":{"login":"operator"}}`},
		{inRepo(`pullRequests(headRefName:"old/2",labels:"LAND",first:5){nodes{number}}`), `"nodes":[{"number":2}]`},
		{inRepo(`pullRequests(states:[OPEN]){totalCount}`), `"totalCount":0`},
		{
			inRepo(`name pullRequest(number:4){id}`),
			`"name":"app","pullRequest":null}},"errors":[{"message":"Could not resolve to a PullRequest with the number of 4.","path":["repository","pullRequest"],"type":"NOT_FOUND"}]`,
		},
		{inRepo(`pullRequests{nodes{id}}`), "You must provide a `first` or `last`"},
		{inRepo(`pullRequests(first:101){totalCount}`), "exceeds the limit of 100"},
		{inRepo(`pullRequests(last:1,before:"2"){totalCount}`), "does not serve the argument before of Repository.pullRequests"},
		{inRepo(`stargazerCount`), `{"errors":[{"message":"the stand-in does not serve Repository.stargazerCount"}]}`},
		{`{...F} fragment F on Query{...F}`, "spreads itself"},
		{`{`, "cannot parse the query"},
	} {
		if got := ask(t, s, c[0]); !strings.Contains(got, c[1]) {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestPagesHoldEachPullRequestOnce(t *testing.T) {
	s := start(t, t.TempDir())
	const total = 250
	if err := s.AddMerged(total); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var got []int
		for cursor, more := "null", true; more; {
			var answer struct {
				Data struct {
					Repository struct {
						List struct {
							Nodes    []struct{ Number int }
							PageInfo struct {
								HasNextPage bool
								EndCursor   json.RawMessage
							}
						}
					}
				}
			}
			text := ask(t, s, inRepo(fmt.Sprintf(`list:pullRequests(first:%d,after:%s,orderBy:{field:CREATED_AT,direction:DESC})
				{nodes{number} pageInfo{hasNextPage endCursor}}`, 1+random.IntN(100), cursor)))
			if err := json.Unmarshal([]byte(text), &answer); err != nil {
				t.Fatal(err)
			}
			list := answer.Data.Repository.List
			for _, n := range list.Nodes {
				got = append(got, -n.Number)
			}
			cursor, more = string(list.PageInfo.EndCursor), list.PageInfo.HasNextPage
		}
		if len(got) != total || !slices.IsSorted(got) || len(slices.Compact(got)) != total {
			t.Fatalf("got %v", got)
		}
	}
}

func TestClockAndRateLimitHeaders(t *testing.T) {
	s := start(t, filepath.Join(t.TempDir(), strings.Repeat("too long for a socket ", 6)))
	if err := s.Set("clock=48h"); err != nil {
		t.Fatal(err)
	}
	header, _, err := send(t.Context(), s, "GET", "/", "")
	if err != nil {
		t.Fatal(err)
	}
	if date, _ := http.ParseTime(header.Get("Date")); time.Until(date).Round(24*time.Hour) != 48*time.Hour {
		t.Errorf("Date is %v", date)
	}
	if got := header.Get("X-RateLimit-Remaining"); got != "4999" {
		t.Errorf("remaining is %s", got)
	}
	s.Close()
	if _, err := os.Stat(filepath.Dir(s.socket)); err == nil {
		t.Error("the socket's own folder is left")
	}
}

func TestStalledRequestsDoNotStallOthers(t *testing.T) {
	for _, kind := range []string{"hang", "delay=1h"} {
		s := start(t, t.TempDir())
		if err := s.AddFault(Fault{Kind: kind, Match: "labels"}); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, _, err := send(ctx, s, "POST", "/repos/acme/app/labels", `{"name":"land"}`)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", kind, err)
		}
		if got := ask(t, s, inRepo(`label(name:"land"){name}`)); !strings.Contains(got, `"label":null`) {
			t.Errorf("%s: got %s", kind, got)
		}
	}
}

func FuzzWalk(f *testing.F) {
	s := start(f, f.TempDir())
	if err := s.AddMerged(2, "land"); err != nil {
		f.Fatal(err)
	}
	f.Add(inRepo(`pullRequests(last:1,after:"1",orderBy:{field:UPDATED_AT}){nodes{...F}}`) + `fragment F on PullRequest{labels(first:1){totalCount}}`)
	f.Add(`query($q:String="label:land is:pr"){search(query:$q,first:1){issueCount} node(id:"PR_1"){id}}`)
	f.Add(`mutation{convertPullRequestToDraft(input:{pullRequestId:"PR_1"}){clientMutationId}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if answer := ask(t, s, text); !json.Valid([]byte(answer)) {
			t.Errorf("got %q", answer)
		}
	})
}
