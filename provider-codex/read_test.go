package codex_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	_ "github.com/trace/trace/provider-codex/zstd"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withoutUsageRecords(t *testing.T, transcript agent.Transcript) agent.Transcript {
	older := agent.Transcript{Session: transcript.Session}
	for _, source := range transcript.Sources {
		lines := slices.DeleteFunc(agenttest.Lines(t, source.Path), func(line []byte) bool { return bytes.Contains(line, []byte(`"type":"token_usage_record"`)) })
		source.Path = agenttest.Write(t, t.TempDir(), "rollout", string(bytes.Join(lines, []byte("\n"))))
		older.Sources = append(older.Sources, source)
	}
	return older
}

func row(second int, kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2026-01-01T00:00:%02dZ","type":%q,"payload":%s}`, second, kind, payload)
}

func said(second int, role, text string) string {
	return row(second, "response_item", fmt.Sprintf(`{"type":"message","role":%q,"content":[{"type":"input_text","text":%q}]}`, role, text))
}

func count(second, total, last int) string {
	return row(second, "event_msg", fmt.Sprintf(`{"type":"token_count","info":{"total_token_usage":{"output_tokens":%d},"last_token_usage":{"output_tokens":%d}}}`, total, last))
}

func read(t *testing.T, rows ...string) ([]agent.Entry, agent.Summary) {
	t.Helper()
	return agenttest.Read(t, provider, agenttest.FromLines(t, provider, "rollout.jsonl", rows...))
}

func TestASubagentLeavesOutItsParentsHistory(t *testing.T) {
	t.Parallel()
	transcript := agenttest.Locate(t, provider, recorded)
	entries, summary := agenttest.Read(t, provider, transcript)
	assert.Equal(t, []agent.Subagent{{ID: childID, Type: "default", Description: "/root/k"}}, summary.Subagents)
	assert.Equal(t, "v2 0.177.3 "+rootID, summary.SchemaVersion+" "+summary.AgentVersion+" "+summary.SessionID)
	assert.Len(t, agenttest.Prompts(entries), 1)
	first := agenttest.Messages(entries, childID)[0]
	assert.True(t, first.IsMeta)
	assert.Contains(t, first.Body.Content.Text(), "NEW_TASK")
	assert.Equal(t, []string{"/home/dev/project/h.txt"}, summary.Files, "a failed patch adds none")

	_, summary = agenttest.Read(t, provider, withoutUsageRecords(t, transcript))
	assert.Equal(t, recordedTokens, agenttest.Tokens(summary))
}

func TestCallsWithNoClosingHook(t *testing.T) {
	t.Parallel()
	calls, err := provider.(agent.CallLister).Calls(agenttest.Locate(t, provider, recorded), time.Date(2026, 12, 25, 5, 20, 14, 0, time.UTC))
	require.NoError(t, err)
	require.Len(t, calls, 5)
	assert.True(t, calls[0].Failed)
	assert.Equal(t, agent.FileEdit{Path: "/home/dev/project/sub/ok.txt", Content: new("x\n")}, calls[0].Edits[0])
	assert.Equal(t, "/home/dev/project/sub: sleep 1; echo late > late.txt", calls[1].Dir+": "+calls[1].Command)

	calls, err = provider.(agent.CallLister).Calls(agenttest.FromLines(t, provider, "r.jsonl",
		row(1, "event_msg", `{"type":"item_completed","item":{"type":"CommandExecution","id":"no","status":"declined"}}`),
		row(1, "event_msg", `{"type":"item_completed","item":{"type":"CommandExecution","id":"mine","source":"user_shell"}}`),
		row(2, "event_msg", `{"type":"patch_apply_end","call_id":"p","success":true,"changes":{"/b":{"type":"delete"},`+
			`"/a":{"type":"update","unified_diff":"@@ -1,2 +1,2 @@\n-one\n+ONE\n two\n","move_path":"/c"}}}`)), time.Time{})
	require.NoError(t, err)
	require.Len(t, calls, 2)
	assert.True(t, calls[0].Refused)
	assert.Equal(t, []agent.FileEdit{
		{Path: "/a", MoveTo: "/c", Replacements: []agent.Replacement{{Old: "one\ntwo\n", New: "ONE\ntwo\n"}}}, {Path: "/b", Delete: true},
	}, calls[1].Edits)
}

func TestCumulativeCounters(t *testing.T) {
	t.Parallel()
	own, fork := row(0, "session_meta", `{"id":"b"}`), row(0, "session_meta", `{"id":"b","forked_from_id":"a"}`)
	answer := func(second int) string { return said(second, "assistant", "ok") }
	for name, c := range map[string]struct {
		want int64
		rows []string
	}{
		"repeats":      {150, []string{own, count(1, 100, 100), count(1, 100, 7), count(2, 150, 50)}},
		"totals only":  {180, []string{own, count(1, 100, 0), count(2, 150, 0), count(3, 30, 0)}},
		"interleaving": {120, []string{own, count(1, 100, 100), count(2, 5, 5), count(3, 110, 10), count(4, 10, 5)}},
		"a fork":       {50, []string{fork, count(1, 100, 100), answer(2), count(2, 150, 0)}},
		"a copy":       {50, []string{fork, row(0, "session_meta", `{"id":"a"}`), answer(0), count(0, 100, 100), answer(5), count(5, 150, 50)}},
		"an upgrade":   {150, []string{own, count(1, 100, 100), row(2, "token_usage_record", `{"usage":{"output_tokens":50}}`), count(2, 150, 50)}},
	} {
		_, summary := read(t, c.rows...)
		assert.Equal(t, c.want, agenttest.Tokens(summary)[""].Output, name)
	}
}

func TestPromptsImagesAndSkills(t *testing.T) {
	t.Parallel()
	cat := func(id, skill string) string {
		return row(3, "event_msg", fmt.Sprintf(`{"type":"item_completed","item":{"type":"CommandExecution","id":%q,"cwd":"file:///my%%20repo",`+
			`"parsed_cmd":[{"type":"read","path":"skills/%s/SKILL.md"}]}}`, id, skill))
	}
	entries, summary := read(t,
		said(1, "user", "<environment_context>x</environment_context>"),
		row(1, "response_item", `{"type":"message","role":"user","content":[{"text":"<image name=[Image #1]>"},`+
			`{"image_url":"data:image/png;base64,UE5H"},{"text":"</image>"},{"text":"Like this."}]}`),
		said(2, "user", "<skill>\n<name>tidy</name>\n<path>/my repo/skills/tidy/SKILL.md</path>\n</skill>"),
		cat("1", "tidy"), cat("2", "greet"), cat("3", "greet"))
	assert.Equal(t, []string{"Like this."}, agenttest.Prompts(entries))
	require.Len(t, entries[1].Pasted, 1)
	assert.Equal(t, "PNG", string(entries[1].Pasted[0].Data))
	var skills []string
	for _, use := range summary.Skills {
		skills = append(skills, fmt.Sprint(use.Name, " ", use.Dir, " ", use.ByUser))
	}
	assert.Equal(t, []string{"tidy /my repo/skills/tidy true", "greet /my repo/skills/greet false"}, skills)
}

func TestTheFirstFormat(t *testing.T) {
	t.Parallel()
	entries, summary := read(t, `{"id":"old","timestamp":"2025-08-01T00:00:00Z"}`, `{"record_type":"state"}`,
		`{"type":"reasoning","summary":[{"text":"Hm."}]}`, `{"type":"web_search_call"}`,
		`{"type":"local_shell_call","call_id":"c","action":{"command":["ls"]}}`,
		`{"type":"function_call_output","call_id":"c","output":"{\"output\":\"\",\"metadata\":{\"exit_code\":2}}"}`)
	assert.Equal(t, "old", summary.SessionID)
	assert.Equal(t, map[string]int{"local_shell": 1, "web_search": 1}, summary.Tools)
	messages := agenttest.Messages(entries, agent.MainStream)
	require.Len(t, messages, 3)
	assert.Equal(t, "Hm.", messages[0].Body.Content[0].Thinking)
	assert.True(t, messages[2].Body.Content[0].IsError)
}

func TestArchivedAndCompressedRollouts(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for file, dir := range map[string]string{recorded: "archived_sessions", child: "sessions/2027/01/01"} {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		agenttest.Write(t, filepath.Join(home, dir), filepath.Base(file)+".zst", string(encoder.EncodeAll(data, nil)))
	}
	session := agent.Session{ID: rootID, Transcript: filepath.Join(home, "sessions/2026/12/25", filepath.Base(recorded))}
	sources, err := provider.Locate(session, nil)
	require.NoError(t, err)
	stale := agent.Source{Name: "main.jsonl", Path: agenttest.Write(t, home, "stale", string(agenttest.Lines(t, recorded)[0]))}
	transcript := agent.Transcript{Session: session, Sources: append(sources, stale)}
	_, summary := agenttest.Read(t, provider, transcript)
	assert.Equal(t, recordedTokens, agenttest.Tokens(summary))
	calls, err := provider.(agent.CallLister).Calls(transcript, time.Time{})
	require.NoError(t, err)
	assert.Len(t, calls, 5)

	require.NoError(t, os.Truncate(sources[1].Path, 100))
	_, summary = agenttest.Read(t, provider, transcript)
	assert.Contains(t, fmt.Sprint(summary.Warnings), "could not be unpacked")
}
