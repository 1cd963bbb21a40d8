package trace

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// Voice says what kind of thing a Turn is.
type Voice string

// The voices.
const (
	Said    Voice = "said"    // the model's words
	Thought Voice = "thought" // its reasoning
	Called  Voice = "called"  // a tool call, with its result
	Noted   Voice = "noted"   // the CLI's own remark
)

// Turn is one step of a session, as a person would read it.
type Turn struct {
	Voice    Voice
	Tool     string
	Text     string // of a call: its command, file or purpose
	Input    string // the rest of a call's input
	Result   string
	Failed   bool
	Subagent bool
}

// Transcript reads any run of lines from the stream of either harness. A result whose call lies
// before those lines stands alone.
func Transcript(stream []byte) []*Turn {
	t := transcript{calls: map[string]*Turn{}}
	for text := range bytes.Lines(bytes.TrimPrefix(stream, []byte("\ufeff"))) {
		switch text = bytes.TrimSpace(text); {
		case len(text) == 0:
		case text[0] != '{' || text[len(text)-1] != '}':
			t.add(Turn{Voice: Noted, Text: "Not a whole event: " + Brief(string(text[:min(len(text), 1000)]))})
		default:
			t.line(gjson.ParseBytes(text))
		}
	}
	return t.turns
}

type transcript struct {
	turns []*Turn
	calls map[string]*Turn
}

func (t *transcript) add(turn Turn) *Turn {
	if turn.Voice == Called || strings.TrimSpace(turn.Text) != "" {
		t.turns = append(t.turns, &turn)
	}
	return &turn
}

func (t *transcript) call(id string) *Turn {
	if t.calls[id] == nil {
		t.calls[id] = t.add(Turn{Voice: Called, Tool: "Result"})
	}
	return t.calls[id]
}

func (t *transcript) line(l gjson.Result) {
	fault := func(text string) { t.add(Turn{Voice: Noted, Text: text, Failed: true}) }
	switch kind := l.Get("type").Str; kind {
	case "assistant", "user":
		for _, block := range l.Get("message.content").Array() {
			t.block(block, kind == "assistant", l.Get("parent_tool_use_id").Str != "")
		}
	case "system":
		if l.Get("subtype").Str == "api_retry" {
			fault("A request failed and is tried again: " + l.Get("error").String())
		}
	case "result":
		if l.Get("is_error").Bool() {
			fault("The session ended early: " + cmp.Or(l.Get("errors.0").Str, l.Get("result").Str, l.Get("subtype").Str))
		}
	case "item.started", "item.completed":
		t.item(l.Get("item"))
	case "error":
		fault(l.Get("message").Str)
	case "turn.failed":
		fault("The session ended early: " + l.Get("error.message").Str)
	}
}

// block reads a part of one of Claude Code's messages.
func (t *transcript) block(b gjson.Result, byModel, subagent bool) {
	switch b.Get("type").Str {
	case "text":
		voice := Noted
		if byModel {
			voice = Said
		}
		t.add(Turn{Voice: voice, Text: b.Get("text").Str, Subagent: subagent})
	case "thinking":
		t.add(Turn{Voice: Thought, Text: b.Get("thinking").Str, Subagent: subagent})
	case "tool_use":
		call := t.call(b.Get("id").Str)
		call.Tool, call.Subagent = b.Get("name").Str, subagent
		call.Text, call.Input = describeInput(b.Get("input"))
	case "tool_result":
		call, content := t.call(b.Get("tool_use_id").Str), b.Get("content")
		call.Result, call.Failed = content.Str, b.Get("is_error").Bool()
		if content.IsArray() {
			call.Result = joined(content.Get("#.text"), "\n")
		}
	}
}

// describeInput splits a call's input into the field that says most about it, and the others.
func describeInput(input gjson.Result) (headline, rest string) {
	var chosen string
	for _, name := range []string{"command", "file_path", "pattern", "url", "query", "description"} {
		if headline = input.Get(name).Str; headline != "" {
			chosen = name
			break
		}
	}
	var fields []string
	for name, value := range input.ForEach {
		switch text := value.String(); {
		case name.Str == chosen:
		case strings.Contains(text, "\n"):
			fields = append(fields, name.Str+":\n"+text)
		default:
			fields = append(fields, name.Str+": "+text)
		}
	}
	return headline, strings.Join(fields, "\n")
}

// item reads one of Codex's items, which comes once as it starts and again when it is complete.
func (t *transcript) item(item gjson.Result) {
	switch kind := item.Get("type").Str; kind {
	case "agent_message":
		t.add(Turn{Voice: Said, Text: item.Get("text").Str})
	case "reasoning":
		t.add(Turn{Voice: Thought, Text: item.Get("text").Str})
	case "error":
		t.add(Turn{Voice: Noted, Text: item.Get("message").Str})
	default:
		call := t.call(item.Get("id").Str)
		call.Result, call.Failed = item.Get("aggregated_output").Str, item.Get("status").Str == "failed"
		switch kind {
		case "command_execution":
			call.Tool, call.Text = "Shell", item.Get("command").Str
		case "file_change":
			call.Tool, call.Text = "Edit", joined(item.Get("changes.#.path"), ", ")
		default:
			call.Tool = kind
			call.Text, call.Input = describeInput(item)
		}
	}
}

func joined(list gjson.Result, separator string) string {
	var parts []string
	for _, part := range list.Array() {
		parts = append(parts, part.Str)
	}
	return strings.Join(parts, separator)
}
