package modeltest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

var claudeErrors = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
	404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
}

// answerClaude speaks Anthropic's Messages API.
func answerClaude(w http.ResponseWriter, r reply, id string) {
	limits := func(values object) {
		for name, value := range values {
			w.Header().Set("anthropic-ratelimit-unified-"+name, fmt.Sprint(value))
		}
	}
	if r.weekly > 0 {
		limits(object{
			"status": "allowed", "representative-claim": "five_hour", "reset": after(3600),
			"5h-utilization": 0.1, "5h-reset": after(3600), "7d-utilization": float64(r.weekly) / 100, "7d-reset": after(threeDays),
		})
	}
	tool, input := r.subject, r.text
	switch r.verb {
	case "limit":
		reset := after(r.number)
		limits(object{
			"status": "rejected", "representative-claim": "five_hour", "reset": reset,
			"5h-status": "rejected", "5h-utilization": 1, "5h-reset": reset,
		})
		r.number = http.StatusTooManyRequests
		fallthrough
	case "error":
		fail(w, r.number, object{"type": "error", "error": object{"type": cmp.Or(claudeErrors[r.number], "api_error"), "message": r.message()}})
		return
	case "run":
		tool, input = "Bash", encode(object{"command": r.text})
	case "write":
		tool, input = "Write", encode(object{"file_path": r.subject, "content": r.text})
	case "read":
		tool, input = "Read", encode(object{"file_path": r.subject})
	}

	block := object{"type": "tool_use", "id": "toolu_" + id, "name": tool, "input": object{}}
	delta, stop := object{"type": "input_json_delta", "partial_json": input}, "tool_use"
	if r.verb == "say" {
		block, delta, stop = object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text}, "end_turn"
	}
	stream(w,
		object{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "content": []any{},
			"usage": object{"input_tokens": 1000, "cache_creation_input_tokens": 400, "cache_read_input_tokens": 2000, "output_tokens": 1},
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 100}},
		object{"type": "message_stop"})
}

// answerCodex speaks OpenAI's Responses API.
func answerCodex(w http.ResponseWriter, r reply, id string) {
	window := func(name string, percent, minutes int, reset int64) {
		w.Header().Set("x-codex-"+name+"-used-percent", fmt.Sprint(percent))
		w.Header().Set("x-codex-"+name+"-window-minutes", fmt.Sprint(minutes))
		w.Header().Set("x-codex-"+name+"-reset-at", fmt.Sprint(reset))
	}
	if r.weekly > 0 {
		window("primary", 10, 5*60, after(3600))
		window("secondary", r.weekly, 7*24*60, after(threeDays))
	}
	call := func(name, arguments string) object {
		return object{"type": "function_call", "call_id": "call_" + id, "name": name, "arguments": arguments}
	}
	var item object
	switch r.verb {
	case "limit":
		reset := after(r.number)
		window("primary", 100, 5*60, reset)
		fail(w, http.StatusTooManyRequests, object{"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}})
		return
	case "error":
		fail(w, r.number, object{"error": object{"message": r.message()}})
		return
	case "say":
		item = object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": r.text}}}
	case "run":
		// A login shell would lose the script's PATH, and by default a slow command is left running.
		item = call("exec_command", encode(object{"cmd": r.text, "login": false, "yield_time_ms": 30000}))
	case "read":
		item = call("exec_command", encode(object{"cmd": "cat '" + r.subject + "'", "login": false}))
	case "tool":
		item = call(r.subject, r.text)
	case "write":
		lines := "+" + strings.ReplaceAll(strings.TrimSuffix(r.text, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + r.subject + "\n" + lines + "\n*** End Patch\n"
		item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": "apply_patch", "input": patch}
	}
	usage := object{"input_tokens": 3000, "input_tokens_details": object{"cached_tokens": 2000}, "output_tokens": 100, "total_tokens": 3100}
	stream(w,
		object{"type": "response.created", "response": object{"id": "resp_" + id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": usage}})
}
