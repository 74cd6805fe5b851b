package model

import (
	"encoding/json"
	"fmt"
	"net/http"
)

type object = map[string]any

func encode(value any) string {
	// Replies hold only strings, numbers, maps and slices, which always encode.
	data, _ := json.Marshal(value)
	return string(data)
}

// event sends a named server-sent event.
func event(w http.ResponseWriter, name string, fields object) {
	fields["type"] = name
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encode(fields))
}

// writeMessages answers in Anthropic's messages API.
func writeMessages(w http.ResponseWriter, r reply) {
	w.Header().Set("Request-Id", "req_"+r.id)
	event(w, "message_start", object{"message": object{
		"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": r.model, "content": []any{},
		"usage": object{
			// The output count grows while a reply streams, as the real one does.
			"input_tokens": r.tokens.Input, "output_tokens": min(1, r.tokens.Output),
			"cache_read_input_tokens": r.tokens.CacheRead, "cache_creation_input_tokens": r.tokens.CacheWrite,
			"cache_creation": object{"ephemeral_5m_input_tokens": r.tokens.CacheWrite, "ephemeral_1h_input_tokens": 0},
		},
	}})
	index := 0
	block := func(start object, deltas ...object) {
		event(w, "content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			event(w, "content_block_delta", object{"index": index, "delta": delta})
		}
		event(w, "content_block_stop", object{"index": index})
		index++
	}
	if r.thought != "" {
		block(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": r.thought}, object{"type": "signature_delta", "signature": "c2NyaXB0ZWQ="})
	}
	stop := "end_turn"
	if r.call != nil {
		stop = "tool_use"
		block(object{"type": "tool_use", "id": "toolu_" + r.id, "name": r.call.Name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(r.call.Input)})
	} else {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text})
	}
	event(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": r.tokens.Output}})
	event(w, "message_stop", object{})
}

// writeResponses answers in OpenAI's responses API.
func writeResponses(w http.ResponseWriter, r reply) {
	id := "resp_" + r.id
	event(w, "response.created", object{"response": object{"id": id}})
	if r.thought != "" {
		event(w, "response.output_item.done", object{"item": object{
			"type": "reasoning", "id": "rs_" + r.id, "encrypted_content": "c2NyaXB0ZWQ=",
			"summary": []object{{"type": "summary_text", "text": r.thought}},
		}})
	}
	var item object
	switch {
	case r.call == nil:
		item = object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}
	case r.call.Freeform != "":
		item = object{"type": "custom_tool_call", "id": "ctc_" + r.id, "call_id": "call_" + r.id, "name": r.call.Name, "input": r.call.Freeform}
	default:
		item = object{"type": "function_call", "id": "fc_" + r.id, "call_id": "call_" + r.id, "name": r.call.Name, "arguments": encode(r.call.Input)}
		if r.call.Namespace != "" {
			item["namespace"] = r.call.Namespace
		}
	}
	event(w, "response.output_item.done", object{"item": item})
	input := r.tokens.Input + r.tokens.CacheRead + r.tokens.CacheWrite
	event(w, "response.completed", object{"response": object{"id": id, "usage": object{
		"input_tokens": input, "output_tokens": r.tokens.Output, "total_tokens": input + r.tokens.Output,
		"input_tokens_details":  object{"cached_tokens": r.tokens.CacheRead, "cache_write_tokens": r.tokens.CacheWrite},
		"output_tokens_details": object{"reasoning_tokens": r.reasoning()},
	}}})
}

// writeChat answers in OpenAI's chat completions API.
func writeChat(w http.ResponseWriter, r reply) {
	delta := object{"role": "assistant", "content": r.text}
	stop := "stop"
	if r.thought != "" {
		delta["reasoning_content"] = r.thought
	}
	if r.call != nil {
		stop = "tool_calls"
		delta["tool_calls"] = []object{{
			"index": 0, "id": "call_" + r.id, "type": "function",
			"function": object{"name": r.call.Name, "arguments": encode(r.call.Input)},
		}}
	}
	chunk := func(choice object, usage any) {
		fmt.Fprintf(w, "data: %s\n\n", encode(object{
			"id": "chatcmpl-" + r.id, "object": "chat.completion.chunk", "model": r.model, "choices": []object{choice}, "usage": usage,
		}))
	}
	input := r.tokens.Input + r.tokens.CacheRead
	chunk(object{"index": 0, "delta": delta}, nil)
	chunk(object{"index": 0, "delta": object{}, "finish_reason": stop}, object{
		"prompt_tokens": input, "completion_tokens": r.tokens.Output, "total_tokens": input + r.tokens.Output,
		"prompt_tokens_details":     object{"cached_tokens": r.tokens.CacheRead},
		"completion_tokens_details": object{"reasoning_tokens": r.reasoning()},
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// writeGemini answers in Google's API, which counts thoughts apart from the output.
func writeGemini(w http.ResponseWriter, r reply) {
	var parts []object
	if r.thought != "" {
		parts = append(parts, object{"thought": true, "text": "**Plan** " + r.thought})
	}
	if r.call != nil {
		parts = append(parts, object{"functionCall": object{"name": r.call.Name, "args": r.call.Input}})
	} else {
		parts = append(parts, object{"text": r.text})
	}
	input := r.tokens.Input + r.tokens.CacheRead
	fmt.Fprintf(w, "data: %s\n\n", encode(object{
		"responseId": r.id, "modelVersion": r.model,
		"candidates": []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": parts}}},
		"usageMetadata": object{
			"promptTokenCount": input, "cachedContentTokenCount": r.tokens.CacheRead, "totalTokenCount": input + r.tokens.Output,
			"candidatesTokenCount": r.tokens.Output - r.reasoning(), "thoughtsTokenCount": r.reasoning(),
		},
	}))
}

func (r reply) reasoning() int { return min(reasoningTokens, r.tokens.Output) }
