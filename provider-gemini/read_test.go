package gemini_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oldChat = "\xef\xbb\xbf" + `{
  "sessionId": "old",
  "messages": [
    {"id": "1", "timestamp": "2025-10-01T00:00:00Z", "type": "user", "content": "List the files."},
    {
      "id": "2", "timestamp": "2025-10-01T00:00:01Z", "type": "gemini", "content": "", "model": "m",
      "thoughts": [{"subject": "Plan", "description": "Run ls."}],
      "tokens": {"input": 100, "output": 10, "cached": 40, "thoughts": 5, "tool": 2},
      "toolCalls": [{"id": "c", "name": "run_shell_command", "args": {"command": "ls"}, "status": "success",
        "result": [{"functionResponse": {"id": "c", "response": {"output": "a.txt"}}}]}]
    }
  ]
}`

func TestRecordedSession(t *testing.T) {
	t.Parallel()
	transcript := agenttest.Locate(t, provider, recorded)
	transcript.Session.Home = "/home/dev/project"
	entries, summary := agenttest.Read(t, provider, transcript)
	assert.Equal(t, sessionID, summary.SessionID)
	assert.Equal(t, []string{"Build a greeting script like @shot.png SCN:main", "Now change it SCN:again"}, agenttest.Prompts(entries))
	assert.Equal(t, []agent.Subagent{{ID: "1b6c97b3-ddd3-4bc4-b6b9-6b79bf50cfa3", Type: "generalist", Description: "Write sub.txt SCN:sub"}}, summary.Subagents)
	assert.Equal(t, "hello.py logo.png notes.txt sub.txt", strings.ReplaceAll(strings.Join(summary.Files, " "), "/home/dev/project/", ""))
	require.Len(t, summary.Skills, 1)
	assert.Equal(t, agent.SkillUse{Name: "greet", Dir: "/home/dev/project/.agents/skills/greet", Time: summary.Skills[0].Time}, summary.Skills[0])
	for _, entry := range entries {
		assert.Empty(t, entry.Pasted, "an image that a tool read is not pasted")
	}
	for _, stream := range []string{agent.MainStream, summary.Subagents[0].ID} {
		var uses, results []string
		for _, m := range agenttest.Messages(entries, stream) {
			for _, block := range m.Body.Content {
				switch block.Type {
				case agent.ToolUseBlock:
					uses = append(uses, block.ID)
				case agent.ToolResultBlock:
					results = append(results, block.ToolUseID)
				}
			}
		}
		assert.Equal(t, uses, results, "each call has one result")
	}
}

func TestOnlyTypedTextIsAPrompt(t *testing.T) {
	t.Parallel()
	entries, summary := agenttest.Read(t, provider, agenttest.FromLines(t, provider, "s.jsonl",
		`{"id":"1","type":"user","content":[{"text":"<hook_context>start</hook_context>"}]}`,
		`{"id":"2","type":"user","content":[{"text":"<hook_context>a</hook_context>\n\nLike this."},{"inlineData":{"mimeType":"image/png","data":"UE5H"}}]}`,
		`{"id":"3","type":"user","content":[{"text":"A summary"}]}`,
		`{"id":"4","type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}`,
		`{"$set":{"messages":[{"id":"2","type":"user","content":"masked"},{"id":"5","type":"user","content":"Expanded","displayContent":[{"text":"/go on"}]}]}}`,
		`{"$rewindTo":"2"}`))
	assert.Equal(t, []string{"Like this.", "/go on"}, agenttest.Prompts(entries))
	require.Len(t, entries[1].Pasted, 1)
	assert.Equal(t, "PNG", string(entries[1].Pasted[0].Data))
	assert.Empty(t, summary.Warnings)
}

func TestTheSingleFileFormat(t *testing.T) {
	t.Parallel()
	entries, summary := agenttest.Read(t, provider, agenttest.FromLines(t, provider, "old.json", oldChat))
	assert.Equal(t, "old", summary.SessionID)
	assert.Empty(t, summary.Warnings)
	messages := agenttest.Messages(entries, agent.MainStream)
	require.Len(t, messages, 3)
	assert.Equal(t, "Plan\nRun ls.", messages[1].Body.Content[0].Thinking)
	assert.Equal(t, messages[1].Body.Content[1].ID, messages[2].Body.Content[0].ToolUseID)
	assert.Equal(t, "a.txt", messages[2].Body.Content[0].Content.Text())

	entries, summary = agenttest.Read(t, provider, agenttest.FromLines(t, provider, "cut.json", oldChat[:200]))
	assert.Equal(t, []string{"List the files."}, agenttest.Prompts(entries))
	assert.Len(t, summary.Warnings, 1)
}

func TestAChatIsFoundByItsID(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile(recorded)
	require.NoError(t, err)
	home := t.TempDir()
	agenttest.Write(t, home, ".gemini/tmp/a/chats/"+filepath.Base(recorded), `{"sessionId":"d5d587e6-other"}`)
	path := agenttest.Write(t, home, ".gemini/tmp/b/chats/"+filepath.Base(recorded), string(content))
	sources, err := provider.Locate(agent.Session{ID: sessionID}, tracecore.Env{"HOME=" + home})
	require.NoError(t, err)
	assert.Equal(t, []agent.Source{{Name: "main.jsonl", Path: path}}, sources)
}
