// Package fakeclaude acts as Claude Code does, for tests that need no real
// agent: it fires the hooks that the settings name, does what each tool would
// do, and writes a transcript.
package fakeclaude

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/e2e/internal/tools"
)

// Model is the model of every response, each of which uses these tokens.
const (
	Model        = "claude-sonnet-4-5"
	InputTokens  = 100
	OutputTokens = 10
)

// Fields is a JSON object.
type Fields = map[string]any

// Session is one session. It is not safe for concurrent use.
type Session struct {
	ID         string
	Dir        string // where it started
	Transcript string
	Env        []string
	// Settings lists the files that hooks are read from.
	Settings []string
	// HookCPU holds the CPU time of the latest hook of each event, with all that it started.
	HookCPU map[string]time.Duration
	// Fatalf is told when a hook or a step fails.
	Fatalf func(format string, args ...any)
}

// Call is a tool call whose first hook has fired.
type Call struct {
	ID    string
	Tool  string
	Input Fields
	// Reply is what the hooks printed, before the call and after it.
	Reply string
}

// New prepares a session in dir. Its start hooks have not fired.
func New(id, dir string, env []string, fatalf func(string, ...any)) *Session {
	s := &Session{ID: id, Dir: dir, Env: env, Fatalf: fatalf, HookCPU: map[string]time.Duration{}}
	home := tools.World{Env: env}.Getenv("HOME")
	s.Transcript = filepath.Join(home, ".claude", "projects", strings.ReplaceAll(dir, "/", "-"), id+".jsonl")
	// The shared file counts only in the start folder, and the personal one in any folder below it.
	s.Settings = []string{filepath.Join(home, ".claude", "settings.json"), filepath.Join(dir, ".claude", "settings.json")}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		s.Settings = append(s.Settings, filepath.Join(dir, ".claude", "settings.local.json"))
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			break
		}
	}
	return s
}

// In prepares a session with a new id in a world's folder.
func In(w tools.World) *Session {
	var id [16]byte
	_, _ = rand.Read(id[:])
	return New(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), w.Dir, w.Env, w.T.Fatalf)
}

// Start starts a session in a world's folder, with a first prompt.
func Start(w tools.World, prompt string) *Session {
	s := In(w)
	s.Fire("SessionStart", Fields{"source": "startup"})
	s.Prompt(prompt)
	return s
}

// Prompt is the person's next message.
func (s *Session) Prompt(text string) string {
	reply := s.Fire("UserPromptSubmit", Fields{"prompt": text})
	s.Log("user", Fields{"role": "user", "content": text})
	return reply
}

// Say ends the turn with a text.
func (s *Session) Say(text string) {
	s.respond(Fields{"type": "text", "text": text})
	s.Fire("Stop", Fields{"last_assistant_message": text})
}

// Ask logs a call without a hook.
func (s *Session) Ask(tool string, input Fields) *Call {
	call := &Call{ID: "toolu_" + rand.Text(), Tool: tool, Input: input}
	s.respond(Fields{"type": "tool_use", "id": call.ID, "name": tool, "input": input})
	return call
}

// Begin logs a call and fires its first hook.
func (s *Session) Begin(tool string, input Fields) *Call {
	call := s.Ask(tool, input)
	call.Reply = s.Fire("PreToolUse", call.fields(Fields{"model": Model}))
	return call
}

// Finish fires the closing hook of a call that ran since began, and logs its result.
func (s *Session) Finish(call *Call, began time.Time, response Fields, output string, failed bool) {
	event := "PostToolUse"
	fields := Fields{"tool_response": response}
	if failed {
		event = "PostToolUseFailure"
		fields = Fields{"error": output}
	}
	fields["duration_ms"] = time.Since(began).Milliseconds() + 1
	call.Reply += s.Fire(event, call.fields(fields))
	s.Result(call, output, failed)
}

// Refuse is the person's no at the permission prompt. No closing hook fires.
func (s *Session) Refuse(call *Call) {
	s.Result(call, "The user doesn't want to proceed with this tool use.", true)
}

// Result logs a call's result without a hook.
func (s *Session) Result(call *Call, output string, failed bool) {
	result := Fields{"type": "tool_result", "tool_use_id": call.ID, "content": output, "is_error": failed}
	s.Log("user", Fields{"role": "user", "content": []Fields{result}})
}

func (c *Call) fields(more Fields) Fields {
	more["tool_name"], more["tool_input"], more["tool_use_id"] = c.Tool, c.Input, c.ID
	return more
}

func (s *Session) respond(block Fields) {
	s.Log("assistant", Fields{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": Model, "content": []Fields{block},
		"usage": Fields{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	})
}

// Log appends a message to the transcript.
func (s *Session) Log(kind string, message Fields) {
	line, err := json.Marshal(Fields{
		"type": kind, "message": message, "uuid": rand.Text(), "sessionId": s.ID, "cwd": s.Dir,
		"timestamp": time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), "version": "2.1.358",
	})
	s.check(err)
	s.check(os.MkdirAll(filepath.Dir(s.Transcript), 0o755))
	file, err := os.OpenFile(s.Transcript, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	s.check(err)
	_, err = file.Write(append(line, '\n'))
	s.check(err)
	s.check(file.Close())
}

func (s *Session) check(err error) {
	if err != nil {
		s.Fatalf("fake Claude Code: %v", err)
	}
}
