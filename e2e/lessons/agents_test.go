package lessons

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

// The conversations below are in each agent's own format. All hold a failed
// call, a correction and a tag. The words in capitals are filled in.
const (
	codexRollout = `{"timestamp":"2026-01-01T00:00:00Z","type":"session_meta","payload":{"id":"s1","cwd":"HOME"}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"c1","arguments":"{\"cmd\":\"npm run lint\"}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"c1","output":"Chunk ID: 59909c\nWall time: 0.6 seconds\nProcess exited with code 1\nOriginal token count: 6\nOutput:\nFAILURE\n"}}
` + codexEnd
	codexOldRollout = `{"timestamp":"2026-01-01T00:00:00Z","type":"session_meta","payload":{"id":"s1","cwd":"HOME"}}
{"type":"response_item","payload":{"type":"function_call","name":"shell","call_id":"c1","arguments":"{\"command\":[\"bash\",\"-lc\",\"npm run lint\"]}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"c1","output":"{\"output\":\"FAILURE\",\"metadata\":{\"exit_code\":1,\"duration_seconds\":0.1}}"}}
` + codexEnd
	codexScriptRollout = `{"timestamp":"2026-01-01T00:00:00Z","type":"session_meta","payload":{"id":"s1","cwd":"HOME"}}
{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"c1","input":"text(await tools.exec_command({\"cmd\": \"npm run lint\"}))"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["/bin/bash","-lc","npm run lint"],"cwd":"file://HOME","status":"failed","aggregated_output":"FAILURE\n","exit_code":1}}}
{"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"c1","output":[{"type":"input_text","text":"Script completed\nWall time 0.6 seconds\nOutput:\n"},{"type":"input_text","text":"{\"chunk_id\":\"59909c\",\"exit_code\":1,\"output\":\"FAILURE\\n\"}"}]}}
` + codexEnd
	codexEnd = `{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"OBJECTION"}]}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"FIX"}]}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"TAG"}]}}
`
	geminiChat = `{"sessionId":"s1","startTime":"2026-01-01T00:00:00Z","kind":"main"}
{"id":"m1","type":"gemini","content":"","toolCalls":[{"id":"c1","name":"run_shell_command","args":{"command":"npm run lint"},"status":"success","result":[{"functionResponse":{"id":"c1","name":"run_shell_command","response":{"output":"<untrusted_context>\nOutput: FAILURE\nExit Code: 1\nProcess Group PGID: 14519\n</untrusted_context>"}}}]}]}
{"id":"m2","type":"user","content":[{"text":"OBJECTION"}]}
{"id":"m3","type":"gemini","content":"FIX"}
{"id":"m4","type":"gemini","content":"TAG"}
`
	piSession = `{"type":"session","version":3,"id":"s1","timestamp":"2026-01-01T00:00:00Z","cwd":"HOME"}
{"type":"message","id":"m1","message":{"role":"assistant","content":[{"type":"toolCall","id":"c1","name":"bash","arguments":{"command":"npm run lint"}}]}}
{"type":"message","id":"m2","parentId":"m1","message":{"role":"toolResult","toolCallId":"c1","toolName":"bash","content":[{"type":"text","text":"FAILURE"}],"isError":true}}
{"type":"message","id":"m3","parentId":"m2","message":{"role":"user","content":[{"type":"text","text":"OBJECTION"}]}}
{"type":"message","id":"m4","parentId":"m3","message":{"role":"assistant","content":[{"type":"text","text":"FIX"}]}}
{"type":"message","id":"m5","parentId":"m4","message":{"role":"assistant","content":[{"type":"text","text":"TAG"}]}}
`
	openCodeExport = `{"info":{"id":"s1","directory":"HOME"},"messages":[
{"info":{"id":"msg_1","sessionID":"s1","role":"assistant","time":{"created":1,"completed":2}},"parts":[{"type":"tool","tool":"bash","callID":"c1","state":{"status":"completed","input":{"command":"npm run lint"},"output":"FAILURE","metadata":{"exit":1}}}]},
{"info":{"id":"msg_2","sessionID":"s1","role":"user","time":{"created":3}},"parts":[{"type":"text","text":"OBJECTION"}]},
{"info":{"id":"msg_3","sessionID":"s1","role":"assistant","time":{"created":4,"completed":5}},"parts":[{"type":"text","text":"FIX"}]},
{"info":{"id":"msg_4","sessionID":"s1","role":"assistant","time":{"created":6,"completed":7}},"parts":[{"type":"text","text":"TAG"}]}]}
`
	cursorTranscript = `{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"npm run lint"}}]}}
{"role":"user","message":{"content":[{"type":"text","text":"<user_query>\nOBJECTION\n</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"FIX"}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"TAG"}]}}
`

	startHook  = `{"hook_event_name":"SessionStart","source":"startup","session_id":"s1","cwd":"HOME","transcript_path":"TRANSCRIPT"}`
	pluginHook = `{"version":1,"event":"session-start","session":"s1","home":"HOME","transcript":"TRANSCRIPT"}`
	cursorCall = `"conversation_id":"s1","workspace_roots":["HOME"],"transcript_path":"TRANSCRIPT","tool_name":"Shell","tool_use_id":"c1","tool_input":{"command":"npm run lint"}`
	cursorHook = `{"hook_event_name":"preToolUse",` + cursorCall + "}\n" +
		`{"hook_event_name":"postToolUse","tool_output":"{\"output\":\"FAILURE\",\"exitCode\":1}",` + cursorCall + "}"
)

func initFor(t *testing.T, agent string) tools.World {
	w := newWorld(t).With("LESSONS_AUTO_SCAN_INTERVAL_HOURS=0")
	w.Must("trace", "init", "--"+agent, "--lessons")
	return w
}

func TestScanMinesEveryAgent(t *testing.T) {
	t.Parallel()
	secret := "ghp_" + "x7Kq2Lm9Zr4Tw8Vb3Nc6" + "Hd1Fg5Js0Pa2Ye9U"
	const failure, fix = "npm error the registry refused the token ", "This project has only pnpm, so I will run pnpm lint from now on."
	for name, c := range map[string]struct{ agent, transcript, hooks string }{
		"codex": {"codex", codexRollout, startHook}, "old codex": {"codex", codexOldRollout, startHook}, "codex script": {"codex", codexScriptRollout, startHook},
		"gemini": {"gemini", geminiChat, startHook}, "pi": {"pi", piSession, pluginHook},
		"opencode": {"opencode", openCodeExport, pluginHook}, "cursor": {"cursor", cursorTranscript, cursorHook},
	} {
		t.Run(name, func(t *testing.T) {
			w := initFor(t, c.agent)
			fill := strings.NewReplacer("HOME", w.Path("."), "TRANSCRIPT", w.Path("../chats/session-s1.jsonl"), "FAILURE", failure+secret,
				"OBJECTION", "No, use pnpm here. It has the token "+secret, "FIX", fix, "TAG", strings.ReplaceAll(tag, "\n", `\n`)).Replace
			w.Write("../chats/session-s1.jsonl", fill(c.transcript))
			for payload := range strings.Lines(fill(c.hooks)) {
				w.Input(payload).Must("trace-hook", c.agent)
			}
			w.Must("trace", "lessons", "scan")
			bySource := map[any]fields{}
			candidates := list(w, "candidate")
			for _, l := range candidates {
				bySource[l["source"]] = l
			}
			require.Len(t, candidates, 2)
			assert.Equal(t, "the check target needs generated files", bySource["structured"]["problem"])
			corrected := bySource["heuristic"]
			assert.Equal(t, []any{"Run `pnpm`, not `npm`", []any{"Bash"}}, []any{corrected["summary"], corrected["toolNames"]})
			assert.Contains(t, corrected["problem"], "running `npm`")
			assert.Equal(t, 1, w.Run("grep", "-r", secret, "../data").Code, "the secret is in no file")
		})
	}
}

func TestAnEditLessonFiresInCursor(t *testing.T) {
	w := initFor(t, "cursor")
	w.Write(".lessons/guard.yaml", "type: guard\nsummary: No panics\ntoolNames: [Edit]\ncommandPatterns: [panic]\n")
	w.Write(".lessons/hint.yaml", "summary: Run gofmt\ntoolNames: [Edit]\npathPatterns: ['*.go']\n")
	w.Write("a.go", "panic(old)\n")
	fire := func(event, content string) string {
		return w.Input(encode(fields{
			"hook_event_name": event, "conversation_id": "s1", "workspace_roots": []string{w.Path(".")}, "tool_use_id": content,
			"tool_name": "Write", "tool_input": fields{"file_path": w.Path("a.go"), "content": content}, "file_path": w.Path("a.go"),
		})).Must("trace-hook", "cursor").Stdout
	}
	assert.Contains(t, fire("preToolUse", "panic(old)\npanic(new)\n"), "No panics")
	const harmless = "panic(old)\nok()\n"
	assert.Empty(t, fire("preToolUse", harmless), "the file had that line already")
	w.Write("a.go", harmless)
	assert.Empty(t, fire("afterFileEdit", harmless))
	assert.Contains(t, fire("postToolUse", harmless), "Run gofmt")
	assert.NotContains(t, fire("postToolUse", harmless), "Run gofmt")
}
