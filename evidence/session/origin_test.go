package session

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/conversation"
)

// converse builds a session from lines of "STREAM ENTRY", one second apart.
func converse(lines ...string) *Session {
	var s Session
	for i, line := range lines {
		name, entry, _ := strings.Cut(line, " ")
		entry = fmt.Sprintf(`{"timestamp":"2026-01-01T00:00:%02dZ",%s`, i, entry[1:])
		if m, ok := conversation.Decode(name, []byte(entry)); ok {
			s.Messages = append(s.Messages, m)
		}
	}
	return &s
}

func says(stream, text string) string {
	return fmt.Sprintf(`%s {"type":"user","message":{"content":%q}}`, stream, text)
}

func calls(stream, id, tool, input string) string {
	return fmt.Sprintf(`%s {"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`, stream, id, tool, input)
}

func answers(id, text string, failed bool) string {
	return fmt.Sprintf(`main {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%t}]}}`, id, text, failed)
}

func TestOnlyWhatAPersonTypedIsAPrompt(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		says("main", " Fix <b>this</b>\n"):                                                             "Fix <b>this</b>",
		says("main", "<system-reminder>Rules</system-reminder>\nGo on"):                                "Go on",
		says("main", "<task-notification>Done</task-notification>"):                                    "",
		says("main", "[Request interrupted by user for tool use]"):                                     "",
		says("main", "<command-name>/fix</command-name>\n<command-args>it</command-args>"):             "/fix it",
		says("child", "Do a part"):                                                                     "",
		answers("1", "Output", false):                                                                  "",
		`main {"type":"user","isMeta":true,"message":{"content":"Context"}}`:                           "",
		`main {"type":"user","isCompactSummary":true,"message":{"content":"So far"}}`:                  "",
		`main {"type":"attachment","attachment":{"type":"queued_command","prompt":"And another one"}}`: "And another one",
	} {
		assert.Equal(t, want, converse(line).Messages[0].Prompt(), line)
	}
	assert.Empty(t, converse(`main {"type":"progress"}`).Messages)
}

func TestOriginGoesThroughSubagents(t *testing.T) {
	t.Parallel()
	s := converse(
		says("main", "First"),
		calls("main", "spawn", "Agent", `{"prompt":"Build the parser"}`),
		says("main", "Second"),
		calls("main", "sealed", "spawn_agent", `{"message":"unreadable"}`),
		answers("sealed", `{"agent_id":"named-child"}`, false),
		says("main", "Third"),
		calls("main", "resume", "SendMessage", `{"text":"Now test it"}`),
		says("child", "Build the parser"), // 7
		calls("child", "nest", "Agent", `{"prompt":"Write the lexer"}`),
		says("child", "Now test it"),
		calls("child", "resumed", "Write", `{}`),
		says("grandchild", "Write the lexer"), // 11
		calls("grandchild", "deep", "Write", `{}`),
		calls("named-child", "by-name", "Write", `{}`),
		says("orphan", "<environment_context>bash</environment_context>"),
		says("orphan", "A sealed task"), // 15
		calls("orphan", "by-time", "Write", `{}`),
	)
	for call, want := range map[string]struct {
		prompt      string
		delegations []int
	}{
		"sealed": {"Second", nil}, "deep": {"First", []int{7, 11}}, "resumed": {"Third", []int{9}},
		"by-name": {"Second", []int{13}}, "by-time": {"Third", []int{15}},
	} {
		origin, found := s.Origin(call, "", "")
		require.True(t, found, call)
		assert.Equal(t, call, origin.Call.ID)
		assert.Equal(t, want.prompt, s.Messages[origin.Prompt].Prompt(), call)
		assert.Equal(t, want.delegations, origin.Delegations, call)
		assert.False(t, origin.ByPath)
	}
}

func TestOriginFallsBackToThePath(t *testing.T) {
	t.Parallel()
	s := converse(
		calls("main", "wrote", "write_file", `{"path":"C:\\repo\\src\\a.go","content":"one()\ntwo()"}`),
		calls("main", "quoted", "replace", `{"path":"src/a.go","old":"two()","new":"two()\nthree()"}`),
		calls("main", "failed", "write_file", `{"path":"src/a.go","content":"two()"}`),
		answers("failed", "Denied", true),
		calls("main", "longer", "write_file", `{"path":"mysrc/a.go","content":"two()"}`),
		calls("main", "suffix", "write_file", `{"path":"src/a.go.bak","content":"two()"}`),
		calls("main", "shell", "shell", `{"command":"echo 'four()' >>src/a.go"}`),
		calls("main", "read", "read_file", `{"path":"src/a.go"}`),
	)
	for line, want := range map[string]string{"\ttwo()": "wrote", "three()": "quoted", "four()": "shell", "": "quoted"} {
		origin, found := s.Origin("from-a-hook", "src/a.go", line)
		assert.Equal(t, want, origin.Call.ID, line)
		assert.True(t, found && origin.ByPath)
		assert.Equal(t, -1, origin.Prompt)
	}
	_, found := s.Origin("", "b.go", "two()")
	assert.False(t, found)
}

func FuzzOrigin(f *testing.F) {
	f.Add(says("a", "x"), calls("a", "1", "Agent", `{"p":"y"}`), says("b", "y"), calls("b", "2", "Write", `{"p":"x a.go"}`), "a.go")
	f.Fuzz(func(t *testing.T, a, b, c, d, path string) {
		var s Session
		for _, line := range []string{a, b, c, d} {
			name, entry, _ := strings.Cut(line, " ")
			if m, ok := conversation.Decode(name, []byte(entry)); ok {
				s.Messages = append(s.Messages, m)
			}
		}
		if origin, _ := s.Origin("", path, "x"); origin.Prompt >= 0 {
			assert.NotEmpty(t, s.Messages[origin.Prompt].Prompt())
		}
	})
}

func TestASpecsBodyHasNoFrontMatterOfOurs(t *testing.T) {
	t.Parallel()
	const own = "---\nname: deploy\n---\nSteps"
	assert.Equal(t, own, Spec{Data: []byte(own)}.Body())
	assert.Equal(t, own, Spec{Data: []byte("---\nkind: document\n---\n" + own)}.Body())
}
