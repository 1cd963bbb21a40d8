package sample

const approval = `Each point of the task has a test, and each test fails without the change.

VERDICT: OK
`

const refutation = `A statement with two accounts loses the second: the reader returns after the first list of transactions.
The new test has only one account, so it passes.

VERDICT: REFUTED
`

const doubt = `The total is rounded once, as the task asks, but each line is still rounded on its way into the report.
Three lines of 0.335 show as 0.34 each, above a total of 1.01.

VERDICT: REFUTED
`

const checkLog = `lint: 0 issues
ok    sample/accounts    0.41s
ok    sample/currency    0.12s
ok    sample/importer    1.87s
ok    sample/report      0.66s
ok    sample/storage    12.30s
`

const stream = `{"type":"assistant","message":{"content":[{"type":"text","text":"I will look at how amounts are stored before I change anything."}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Grep","input":{"pattern":"type Amount"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"currency/amount.go:12:type Amount struct {"}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"2","name":"Write","input":{"file_path":"importer/total_test.go","content":"func TestTotal(t *testing.T) {\n\twantTotal(t, \"testdata/three-lines.csv\", \"1.01\")\n}"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"2","content":"The file is written."}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"3","name":"Bash","input":{"command":"go test ./importer"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"3","is_error":true,"content":"--- FAIL: TestTotal\n    total_test.go:9: got 1.02, want 1.01"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"The test fails for the right reason: each line is rounded before it is added."}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"4","name":"Edit","input":{"file_path":"importer/total.go","old_string":"sum.Add(line.Rounded())","new_string":"sum.Add(line)"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"4","content":"The file is changed."}]}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"5","name":"Bash","input":{"command":"scripts/check"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"5","content":"ok    sample/importer    1.87s\nCHECK OK"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Amounts are now added exactly and rounded once, and a test covers it."}]}}
`
