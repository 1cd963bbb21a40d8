package standintest

import (
	"net/http"
	"strings"
	"testing"

	"nightshift/tools/internal/scripttest"
	"nightshift/tools/internal/standin"
)

func TestAuditCatchesWhatGitHubWouldNotSendOrTake(t *testing.T) {
	scripttest.Need(t, "NIGHTSHIFT_TEST_OCTOKIT")
	const variables = "/repos/acme/app/actions/variables"
	const permission = `{"query":"{repository(owner:\"a\",name:\"b\"){...on Repository{viewerPermission}}}"}`
	for _, c := range []struct{ method, uri, request, answer, want string }{
		{"POST", "/graphql", `{"query":"{viewer{login}}"}`, `{"data":{"viewer":{"login":"a"}}}`, ""},
		{"POST", "/graphql", `{"query":"{viewer{shoeSize}}"}`, `{}`, `Cannot query field "shoeSize"`},
		{"POST", "/graphql", `{"query":"query($id:ID!){node(id:$id){id}}"}`, `{}`, "must be defined"},
		{"POST", "/graphql", `{"query":"{viewer{login}}"}`, `{"data":{"viewer":{"login":null}}}`, "no String!"},
		{"POST", "/graphql", permission, `{"data":{"repository":{"viewerPermission":"OWNER"}}}`, "no RepositoryPermission"},
		{"POST", variables, `{"name":"A","value":"b"}`, `{}`, ""},
		{"POST", variables, `{"name":"A"}`, `{}`, `"value" is missing`},
		{"GET", variables + "/A", ``, `{"name":"A","value":"b"}`, `"created_at" is missing`},
		{"GET", "/repos/acme/app/invented", ``, `{}`, "no matching operation"},
	} {
		var a audit
		a.record(standin.Exchange{
			Method: c.method, URI: c.uri, Request: []byte(c.request), Body: []byte(c.answer),
			Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}},
		})
		if err := a.verdict(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s %s: got %v, want %q", c.method, c.uri, c.request, err, c.want)
		}
	}
}
