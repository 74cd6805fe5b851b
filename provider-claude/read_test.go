package claude_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func minute(n int) time.Time { return time.Date(2026, 1, 1, 0, n, 0, 0, time.UTC) }

func row(kind string, at int, fields string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":%q,%s}`, kind, minute(at).Format(time.RFC3339), fields)
}

func answer(at int, id string, output int) string {
	return row("assistant", at, fmt.Sprintf(`"message":{"id":%q,"model":"m","content":[],"usage":{"output_tokens":%d}}`, id, output))
}

func ask(at int, id, tool, input string) string {
	return row("assistant", at, fmt.Sprintf(`"message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, id, tool, input))
}

func result(at int, id, text string, failed bool) string {
	return row("user", at, fmt.Sprintf(`"message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%t}]}`, id, text, failed))
}

func output(t *testing.T, session agent.Session, rows ...string) int64 {
	t.Helper()
	transcript := agenttest.FromLines(t, provider, "s.jsonl", rows...)
	transcript.Session = session
	entries, summary := agenttest.Read(t, provider, transcript)
	assert.Len(t, entries, len(rows))
	return agenttest.Tokens(summary)["m"].Output
}

func TestRecordedSession(t *testing.T) {
	t.Parallel()
	entries, summary := agenttest.Read(t, provider, agenttest.Locate(t, provider, recorded))
	assert.Equal(t, "11111111-1111-4111-8111-111111111111", summary.SessionID)
	assert.Equal(t, "2.1.358", summary.AgentVersion)
	assert.Equal(t, "snappy-hopping-star", summary.Slug)
	assert.Equal(t, []agent.Subagent{{ID: "a0de4855c80f598b1", Type: "general-purpose", Description: "Write sub file"}}, summary.Subagents)
	assert.Equal(t, "app.txt docs/spec.md hello.txt logo.png sub.txt", strings.ReplaceAll(strings.Join(summary.Files, " "), "/home/dev/project/", ""))
	var skills, images []string
	for _, use := range summary.Skills {
		skills = append(skills, fmt.Sprint(use.Name, " ", use.Dir, " ", use.ByUser))
	}
	assert.Equal(t, []string{"greet /home/dev/project/.claude/skills/greet false", "tidy /home/dev/project/.claude/skills/tidy true"}, skills)
	for _, entry := range entries {
		for _, image := range entry.Pasted {
			images = append(images, image.MediaType+" "+string(image.Data[1:4]))
		}
	}
	assert.Equal(t, []string{"image/png PNG"}, images, "an image that Read returned is not pasted")
}

func TestTheLastRowOfAResponseCounts(t *testing.T) {
	t.Parallel()
	assert.EqualValues(t, 207, output(t, agent.Session{}, answer(1, "a", 5), answer(1, "a", 5), answer(1, "a", 200), answer(2, "b", 7), answer(1, "a", 0)))
}

func TestAForkIsNotChargedForItsParent(t *testing.T) {
	t.Parallel()
	prompt := func(at int, turn string) string {
		return row("user", at, `"promptId":"own","turnPromptId":"`+turn+`","message":{"content":"hi"}`)
	}
	copied, own := answer(2, "a", 100), answer(6, "b", 50)
	assert.EqualValues(t, 150, output(t, agent.Session{FirstSeen: minute(5)}, prompt(1, "own"), copied, own), "a missed start is no fork")
	assert.EqualValues(t, 50, output(t, agent.Session{Forked: true, FirstSeen: minute(5)}, copied, own), "told by the hooks")
	assert.EqualValues(t, 50, output(t, agent.Session{}, row("queue-operation", 5, `"x":1`), copied, own), "older than its file")
	assert.EqualValues(t, 150, output(t, agent.Session{}, row("call-started", 3, `"x":1`), prompt(1, "own"), copied, own), "a call that overtook its prompt")
	assert.EqualValues(t, 50, output(t, agent.Session{}, prompt(1, "parent"), copied, prompt(5, "own"), own), "another prompt's turn")
	assert.EqualValues(t, 0, output(t, agent.Session{}, prompt(1, "parent"), copied), "no work yet")
	assert.EqualValues(t, 100, output(t, agent.Session{FirstSeen: minute(1)}, prompt(1, "other"), copied), "seen by the hooks")
	assert.EqualValues(t, 50, output(t, agent.Session{}, strings.Replace(copied, "{", `{"forkedFrom":{},`, 1), own), "marked rows")
}

func TestSubagentsSkillsAndCopies(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	agenttest.Write(t, home, ".claude/projects/moved/s.jsonl", answer(1, "a", 10))
	agenttest.Write(t, home, ".claude/projects/moved/s/subagents/deep/agent-k.jsonl", strings.Join([]string{
		answer(1, "a", 10), ask(2, "t", "Skill", `{"skill":"kit:tidy"}`),
		row("user", 3, `"isMeta":true,"sourceToolUseID":"t","message":{"content":"Base directory for this skill: /p/tidy\n\nText"}`),
	}, "\n"))
	session := agent.Session{ID: "s", Transcript: "/gone/s.jsonl"}
	sources, err := provider.Locate(session, tracecore.Env{"HOME=" + home})
	require.NoError(t, err)
	_, summary := agenttest.Read(t, provider, agent.Transcript{Session: session, Sources: sources})
	assert.Len(t, summary.Responses, 1)
	assert.Equal(t, []agent.SkillUse{{Name: "kit:tidy", Dir: "/p/tidy", Source: "plugin", Time: minute(3), InSubagent: true}}, summary.Skills)
}

func TestALongPromptIsReadWhole(t *testing.T) {
	t.Parallel()
	text := "Base directory for this skill: /skills/deploy\n" + strings.Repeat("A step.\n", 100)
	transcript := agenttest.FromLines(t, provider, "s.jsonl", row("user", 1, fmt.Sprintf(`"isMeta":true,"message":{"content":%q}`, text)))
	_, summary := agenttest.Read(t, provider, transcript)
	require.Len(t, summary.Skills, 1)
	assert.Equal(t, "/skills/deploy", summary.Skills[0].Dir)
}

func TestCallsTellRunFromRefused(t *testing.T) {
	t.Parallel()
	const command = `{"command":"make"}`
	filler := row("system", 100, fmt.Sprintf(`"text":%q`, strings.Repeat("x", 1000)))
	transcript := agenttest.FromLines(t, provider, "s.jsonl",
		ask(1, "early", "Bash", command), result(1, "early", "", false), ask(2, "waited", "Bash", command),
		strings.Repeat(filler+"\n", 200), result(200, "waited", "Exit code 3", true),
		ask(201, "declined", "Bash", command), result(201, "declined", "The user doesn't want to proceed with this tool use.", true),
		ask(202, "read", "Read", `{"file_path":"/a"}`), result(202, "read", "", false),
		ask(203, "wrote", "Write", `{"file_path":"/a","content":""}`), result(203, "wrote", "", false),
		ask(204, "running", "Bash", command))
	calls, err := provider.(agent.CallLister).Calls(transcript, minute(199))
	require.NoError(t, err)
	var got []string
	for _, call := range calls {
		got = append(got, fmt.Sprint(call.ID, " ", call.Refused))
	}
	assert.Equal(t, []string{"waited false", "declined true", "wrote false"}, got)
}
