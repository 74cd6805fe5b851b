package cursor

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const (
	transcriptFixture = "testdata/transcript.jsonl"
	keptFixture       = "testdata/kept-v1.jsonl"
	review            = `{"role":"user","message":{"content":"<user_query>\nReview a\n</user_query>"}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"path":"/s/py/SKILL.md"}}]}}`
)

func text(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func keptOf(events ...agent.Event) string {
	var records strings.Builder
	for _, event := range events {
		for _, record := range event.Keep {
			records.WriteString(string(record) + "\n")
		}
	}
	return records.String()
}

func joined(t *testing.T, transcript, kept string) agent.Transcript {
	t.Helper()
	return agent.Transcript{Session: agent.Session{ID: "s", Home: "/p"}, Sources: []agent.Source{
		{Name: agent.KeptSource, Path: agenttest.Write(t, t.TempDir(), "kept", kept)},
		{Name: mainSource, Path: transcript},
	}}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{
		Provider:     New(),
		Payloads:     agenttest.Lines(t, hooksFixture),
		Command:      []string{"cursor-agent", "-p", "hello"},
		UserSettings: map[string]string{hooksPath: "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [{\"command\": \"./mine.sh\"}]\n  }\n}\n"},
		Sessions: []agenttest.Session{{
			Name:       "a turn with its hooks",
			Transcript: joined(t, transcriptFixture, text(t, keptFixture)),
			Tokens:     map[string]agent.Tokens{"big": {Input: 30, Output: 7, CacheRead: 60, CacheWrite: 10}},
			Tools:      map[string]int{"Read": 1, "StrReplace": 1, "Shell": 1, "Task": 1},
		}},
	})
}

// No Cursor runs without an account, so its real recordings are other people's. TestConformance has our own data.
func TestOtherPeoplesRecordings(t *testing.T) {
	t.Parallel()
	turn := agenttest.Shared(t, "samples/cursor/hooks-interactive-turn.jsonl")
	agenttest.Run(t, agenttest.Suite{
		Provider: New(),
		Payloads: append(agenttest.Lines(t, turn), agenttest.Lines(t, agenttest.Shared(t, "samples/cursor/hooks-headless-file-edit.jsonl"))...),
		Command:  []string{"cursor-agent"},
		Sessions: []agenttest.Session{{
			Name:       "recorded",
			Transcript: joined(t, agenttest.Shared(t, "samples/cursor/transcript-tool-use.jsonl"), keptOf(decodeAll(t, turn)...)),
			Tokens:     map[string]agent.Tokens{"": {Input: 14102 - 9472, Output: 12, CacheRead: 9472}},
			Tools:      map[string]int{"Shell": 2, "Write": 1, "Read": 1, "StrReplace": 1, "Glob": 1, "Grep": 1},
		}},
	})
}

func TestHooksKeepNoAddress(t *testing.T) {
	t.Parallel()
	kept := keptOf(decodeAll(t, hooksFixture)...)
	assert.NotContains(t, kept, "example.com")
	assert.Equal(t, text(t, keptFixture), kept)
}

func TestReadJoinsHooksAndTranscript(t *testing.T) {
	t.Parallel()
	events := decodeAll(t, hooksFixture)
	transcript := joined(t, transcriptFixture, text(t, keptFixture))
	transcript.Session.FirstSeen = time.Date(2026, 1, 5, 9, 31, 30, 0, time.UTC)
	entries, summary := agenttest.Read(t, New(), transcript)
	var messages []agent.Message
	var outline []string
	for _, entry := range entries[:len(entries)-1] {
		var m agent.Message
		require.NoError(t, json.Unmarshal(entry.JSON, &m))
		last := m.Body.Content[len(m.Body.Content)-1]
		messages, outline = append(messages, m), append(outline, last.Type+":"+last.Name+last.Content.Text())
	}
	assert.Equal(t, []string{
		"image:", "thinking:", "tool_use:Read", "tool_use:StrReplace", `tool_result:{"success":true}`,
		"tool_use:Shell", "tool_result:make failed", "tool_use:Task", "text:",
	}, outline)
	assert.Equal(t, "Fix it", messages[0].Body.Content.Text())
	assert.Equal(t, []byte("png"), entries[0].Pasted[0].Data)
	assert.Equal(t, events[3].Call.ID, messages[3].Body.Content[1].ID, "the edit has the id of its hooks")
	assert.True(t, messages[6].Body.Content[0].IsError)

	asked := time.Date(2026, 1, 5, 9, 31, 0, 0, time.UTC)
	assert.Equal(t, "big", summary.Model)
	assert.Equal(t, []time.Time{asked, asked.Add(39 * time.Second)}, []time.Time{summary.Started, summary.Ended})
	assert.Equal(t, []string{"/p/a", "/s/go/SKILL.md"}, summary.Files)
	assert.Equal(t, []agent.SkillUse{{Name: "go", Dir: "/s/go", Time: asked}}, summary.Skills)
	assert.Equal(t, []string{"the conversations of some subagents are not available"}, summary.Warnings)
}

func TestLateRecordingPairsTheLastCalls(t *testing.T) {
	t.Parallel()
	const line = `{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"make"}}]}}` + "\n"
	event := decode(t, New(), `"hook_event_name":"preToolUse","tool_name":"Shell","tool_use_id":"2","tool_input":{"command":"make"}`)
	entries, _ := agenttest.Read(t, New(), joined(t, agenttest.Write(t, t.TempDir(), "t", line+line), keptOf(event)))
	assert.NotEqual(t, event.Call.ID, gjson.GetBytes(entries[0].JSON, "message.content.0.id").Str)
	assert.Equal(t, event.Call.ID, gjson.GetBytes(entries[1].JSON, "message.content.0.id").Str)
}

func TestSubagentIsFoundByItsPrompt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	conversation := func(id, content string) {
		agenttest.Write(t, home, filepath.Join(".cursor/projects/my-app-v2/agent-transcripts", id, id+".jsonl"), content)
	}
	read := func() agent.Summary {
		session := agent.Session{ID: "s", Home: "/my app/v2"}
		sources, err := New().Locate(session, tracecore.Env{"HOME=" + home})
		require.NoError(t, err)
		_, summary := agenttest.Read(t, New(), agent.Transcript{Session: session, Sources: sources})
		return summary
	}
	assert.Contains(t, read().Warnings, "Cursor wrote no transcript")

	conversation("s", text(t, transcriptFixture))
	conversation("child", review)
	conversation("stranger", strings.Replace(review, "Review a", "Review b", 1))
	summary := read()
	assert.Equal(t, []agent.Subagent{{ID: "child", Type: "explore", Description: "Review"}}, summary.Subagents)
	assert.True(t, summary.Skills[1].InSubagent)

	conversation("twin", review)
	assert.Empty(t, read().Subagents, "one of the two is someone else's")
}

func TestSubagentIsFoundByItsHook(t *testing.T) {
	t.Parallel()
	path := agenttest.Write(t, t.TempDir(), "child.jsonl", review)
	stop := decode(t, New(), `"hook_event_name":"subagentStop","subagent_id":"child","subagent_type":"shell","agent_transcript_path":"`+path+`"`)
	transcript, dir := joined(t, transcriptFixture, keptOf(stop)), t.TempDir()
	require.NoError(t, provider{}.Export(t.Context(), transcript, nil, dir))
	transcript.Sources = append(transcript.Sources, subagentSource("child", filepath.Join(dir, "subagent-child.jsonl")))
	entries, summary := agenttest.Read(t, New(), transcript)
	assert.Equal(t, []agent.Subagent{{ID: "child", Type: "shell", Description: "Review"}}, summary.Subagents)
	assert.True(t, gjson.GetBytes(entries[len(entries)-2].JSON, "isMeta").Bool(), "a model wrote its prompt")
}

func FuzzReadTranscript(f *testing.F) {
	agenttest.FuzzRead(f, New(), mainSource, []byte(text(f, transcriptFixture)))
}

func FuzzReadKept(f *testing.F) {
	agenttest.FuzzRead(f, New(), agent.KeptSource, []byte(text(f, keptFixture)))
}
