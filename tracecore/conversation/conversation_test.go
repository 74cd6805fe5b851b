package conversation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

func TestToolsHaveOneNameAcrossAgents(t *testing.T) {
	t.Parallel()
	for want, names := range map[string]string{
		conversation.Bash:  "Bash bash Shell PowerShell Monitor exec_command run_shell_command",
		conversation.Edit:  "Edit MultiEdit NotebookEdit StrReplace apply_patch replace replace_in_file",
		conversation.Write: "Write write write_file",
		conversation.Read:  "Read read_file",
		conversation.Glob:  "Glob find_files",
		conversation.List:  "ls list_directory",
		conversation.Agent: "Task",
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Equal(t, want, conversation.Tool(name), name)
			assert.Equal(t, want == conversation.Edit || want == conversation.Write, conversation.WritesFiles(name), name)
		}
	}
	for name := range strings.FieldsSeq("write_stdin TodoWrite BashOutput mcp__files__write_file") {
		assert.Equal(t, name, conversation.Tool(name))
	}
}

func TestAPromptIsWhatThePersonTyped(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"<system-reminder>x</system-reminder> Fix it":                         "Fix it",
		"<command-name>/review</command-name><command-args>12</command-args>": "/review 12",
		"[Request interrupted by user]":                                       "",
	} {
		entry := fmt.Appendf(nil, `{"type":"user","message":{"content":%q}}`, text)
		m, ok := conversation.Decode(agent.MainStream, entry)
		assert.True(t, ok)
		assert.Equal(t, want, m.Prompt())
		assert.Empty(t, m.Instruction())
		m, _ = conversation.Decode("child", entry)
		assert.Empty(t, m.Prompt())
		assert.Equal(t, want, m.Instruction())
	}
	queued, _ := conversation.Decode(agent.MainStream, []byte(`{"type":"attachment","attachment":{"prompt":"Also this"}}`))
	assert.Equal(t, "Also this", queued.Prompt())
	_, ok := conversation.Decode(agent.MainStream, []byte(`{"type":"system"}`))
	assert.False(t, ok)
}
