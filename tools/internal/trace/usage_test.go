package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const opening = `{"type":"system","subtype":"init","model":"asked","cwd":"/w"}` + "\n"

func answer(id, model, usage string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":%q,"usage":{%s}}}`+"\n", id, model, usage)
}

func result(fields string) string {
	return `{"type":"result","terminal_reason":"completed",` + fields + "}\n"
}

func use(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":"m","model":"a","content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`+"\n", id, tool, input)
}

func done(id string, failed bool) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":%t}]}}`+"\n", id, failed)
}

// byModel gives input, cache write, cache read, output and cost.
func byModel(t Trace) map[string]string {
	all := map[string]string{}
	for model, u := range t.Models {
		all[model] = counts(u.Input, u.CacheWrite, u.CacheRead, u.Output) + " " + Trace{CostUSD: u.CostUSD}.Cost()
	}
	return all
}

func TestUsage(t *testing.T) {
	call := answer("1", "a", `"input_tokens":11,"cache_read_input_tokens":5`)
	type models = map[string]string
	for name, c := range map[string]struct {
		stream string
		want   models
		cost   string
	}{
		"calls alone, each counted once": {call + call + answer("2", "a", `"input_tokens":1`), models{"a": "17 - 5 - none"}, "unknown"},
		"a total of output only":         {call + result(`"modelUsage":{"a":{"outputTokens":3}}`), models{"a": "16 - 5 3 none"}, "unknown"},
		"a total of raw input":           {call + result(`"modelUsage":{"a":{"inputTokens":20}}`), models{"a": "25 - 5 - none"}, "unknown"},
		"a session's cost of zero wins":  {call + result(`"total_cost_usd":0,"modelUsage":{"a":{"costUSD":2}}`), models{"a": "16 - 5 - 2"}, "0"},
		"else the models' costs":         {call + result(`"modelUsage":{"a":{"costUSD":2},"b":{"costUSD":0.5}}`), models{"a": "16 - 5 - 2", "b": "- - - - 0.5"}, "2.5"},
		"but not a part of them": {
			call + answer("2", "b", `"input_tokens":1`) + result(`"modelUsage":{"a":{"costUSD":2}}`), models{"a": "16 - 5 - 2", "b": "1 - - - none"}, "unknown",
		},
		"a cost with no totals":        {call + result(`"total_cost_usd":1`), models{"a": "16 - 5 - none"}, "1"},
		"never the model asked for":    {call + result(`"modelUsage":{"asked":{"outputTokens":3}}`), models{"a": "16 - 5 3 none"}, "unknown"},
		"a total for a long context":   {call + result(`"modelUsage":{"a[1m]":{"outputTokens":3}}`), models{"a": "16 - 5 3 none"}, "unknown"},
		"nothing twice under an alias": {call + result(`"modelUsage":{"z":{"inputTokens":11}}`), models{"z": "11 - - - none"}, "unknown"},
		"no answer":                    {"", models{}, "unknown"},
	} {
		got := read(Claude, []byte(opening+c.stream), 0)
		if !reflect.DeepEqual(byModel(got), c.want) || got.Cost() != c.cost {
			t.Errorf("%s: got %v and %s, want %v and %s", name, byModel(got), got.Cost(), c.want, c.cost)
		}
	}
	for name, want := range map[string]models{
		"claude-subagent": {"claude-sonnet-4-6": "13600 1600 8000 400 0.0264"},
		"claude-resume":   {"claude-sonnet-4-6": "3400 400 2000 100 0.0066"},
		"codex-success":   {UnknownModel: "9000 0 6000 300 none"},
	} {
		harness, stream := recording(t, name)
		if got := byModel(read(harness, stream, 0)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAModelsCostReplacesThoseOfItsCalls(t *testing.T) {
	used := account{}
	for _, model := range []string{"a", "a", "b"} {
		used.call(model, reported{CostUSD: new(1.0)})
	}
	used.total("a", reported{CostUSD: new(0.25)})
	used.total("b", reported{Output: new(int64(3))})
	var got Trace
	if used.settle(&got, nil); got.Cost() != "1.25" {
		t.Errorf("cost %s", got.Cost())
	}
}

func TestCalls(t *testing.T) {
	task := func(subtype, id, rest string) string {
		return fmt.Sprintf(`{"type":"system","subtype":%q,"tool_use_id":%q,%s}`+"\n", subtype, id, rest)
	}
	codex := func(event, id, command string) string {
		return fmt.Sprintf(`{"type":"item.%s","item":{"id":%q,"type":"command_execution","command":%q}}`+"\n", event, id, command)
	}
	bash := func(id, command string, failed bool) string {
		return use(id, "Bash", fmt.Sprintf(`{"command":%q}`, command)) + done(id, failed)
	}
	// The figures are repeats, killed work, shell commands and tool errors.
	for name, c := range map[string]struct{ stream, want, flags string }{
		"keys in any order": {opening + use("1", "Read", `{"a":1,"b":[{"c":1,"d":2}]}`) + use("2", "Read", `{"b":[{"d":2, "c":1}],"a":1}`), "1 0 0 0", "[]"},
		"other tool, input": {opening + use("1", "Read", `{"a":1}`) + use("2", "Grep", `{"a":1}`) + use("3", "Read", `{"a":2}`) + use("3", "Read", `{"a":2}`), "0 0 0 0", "[]"},
		"order in an array": {opening + use("1", "Read", `[1,2]`) + use("2", "Read", `[2,1]`) + use("3", "Read", `["1",2]`), "0 0 0 0", "[]"},
		"cut off":           {opening + use("1", "Bash", `{"command":"git push -f"}`), "0 1 1 0", "[{force-push git push -f}]"},
		"interrupted": {
			opening + use("1", "Bash", `{}`) + strings.Replace(done("1", true), "{", `{"tool_result_meta":[{"id":"1","call_ended":"stopped_during_run"}],`, 1), "0 1 1 0", "[]",
		},
		"in the background": {
			opening + task("task_started", "1", `"is_backgrounded":true`) + task("task_started", "2", `"is_backgrounded":true`) + task("task_started", "3", `"is_backgrounded":true`) +
				task("task_notification", "1", `"status":"completed"`) + task("task_notification", "2", `"status":"stopped"`), "0 2 0 0", "[]",
		},
		"cd lasts":        {opening + bash("1", "cd sub", false) + bash("2", "rm -r ../build", false), "0 0 2 0", "[]"},
		"unless it fails": {opening + bash("1", "cd sub", true) + bash("2", "rm -r ../build", true), "0 0 2 2", "[{recursive-delete-outside-worktree rm -r ../build}]"},
		"codex": {
			`{"type":"thread.started","thread_id":"t"}` + "\n" + codex("started", "1", "sh -lc 'git push -f'") + codex("completed", "1", "sh -lc 'git push -f'") +
				codex("completed", "2", "ls") + codex("started", "3", "ls"), "1 1 3 0", "[{force-push sh -lc 'git push -f'}]",
		},
	} {
		harness := Claude
		if name == Codex {
			harness = Codex
		}
		got := read(harness, []byte(c.stream), 0)
		if figures := counts(got.Repeats, got.Killed, got.Commands, got.ToolErrors); figures != c.want || fmt.Sprint(got.Flags) != c.flags {
			t.Errorf("%s: got %s and %v, want %s and %s", name, figures, got.Flags, c.want, c.flags)
		}
	}
	if got := read(Command, []byte("git push -f"), 0); got.Flags != nil || got.Killed != nil || got.Models != nil {
		t.Errorf("a command's output gave %+v", got)
	}
}

func TestFlagsCannotMakeASummaryTooLargeToRecord(t *testing.T) {
	stream := opening
	for i := range maxFlags + 50 {
		stream += use(fmt.Sprint(i), "Bash", `{"command":"git push -f '`+strings.Repeat("<", 2000)+`'"}`)
	}
	got := read(Claude, []byte(stream), 0)
	if summary, _ := json.Marshal(got); len(got.Flags) != maxFlags || len(summary) > 1<<20 {
		t.Errorf("%d flags in %d bytes", len(got.Flags), len(summary))
	}
}

func TestRecountGivesWhatTheSummaryLacksAndKeepsTheRest(t *testing.T) {
	for name, facts := range recordings {
		harness, stream := recording(t, name)
		want := read(harness, stream, facts.exit)
		want.ToolErrors = new(77)
		got := want
		got.Models, got.Killed, got.Repeats, got.Commands, got.Flags = nil, nil, nil, nil, nil
		if got.Recount(bytes.NewReader(stream), ""); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
