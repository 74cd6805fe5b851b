package mine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/internal/briefing"
)

const block = "#lesson\nTool: bash\ntrigger: go test\nmistake: p\nfix: s\ntags: lang:go, b\n#/lesson\n"

func found(turns ...Turn) []Candidate {
	var miner Miner
	for _, turn := range turns {
		miner.Add(turn)
	}
	return miner.Flush()
}

func says(text string) Turn { return Turn{Kind: AssistantText, Text: text} }

func failure(tool, trigger, output string) []Turn {
	return []Turn{{Kind: ToolCall, Call: "1", Tool: tool, Trigger: trigger}, {Kind: ToolResult, Call: "1", Text: output}}
}

func retried(turns []Turn, correction string) []Turn {
	return append(turns, says(correction), Turn{Kind: ToolCall, Call: "2", Tool: "Bash", Trigger: "other"})
}

func TestParseTags(t *testing.T) {
	t.Parallel()
	full := tag{tool: "bash", trigger: "go test", problem: "p", solution: "s", tags: []string{"lang:go", "b"}}
	for name, c := range map[string]struct {
		text string
		want []tag
	}{
		"one block":         {block, []tag{full}},
		"two blocks":        {block + "prose\n" + block, []tag{full, full}},
		"fenced, with CRLF": {strings.ReplaceAll("```\n"+block+"```", "\n", "\r\n"), []tag{full}},
		"no problem":        {"#lesson\nfix: s\n#/lesson", nil},
		"no solution":       {"#lesson\nproblem: p\n#/lesson", nil},
		"no tags, a repeat": {"#lesson\nproblem: x\nproblem: p\nremediation: s\n#/lesson", []tag{{problem: "p", solution: "s", tags: []string{}}}},
		"never closed":      {"#lesson\nproblem: p\nfix: s", nil},
		"empty":             {"", nil},
	} {
		got, _ := parseTags(c.text)
		assert.Equal(t, c.want, got, name)
	}
	assert.Empty(t, found(says(block), says("#lesson:cancel\nproblem: P\n#/lesson:cancel")), "cancelled")
	assert.Empty(t, found(says(briefing.Instructions)), "an echo of the instructions")
}

func TestTagsInTranscriptLines(t *testing.T) {
	t.Parallel()
	line := func(kind, text string) string {
		return fmt.Sprintf(`{"type":%q,"sessionId":"s","uuid":"u","timestamp":"2026-01-02T03:04:05Z","message":{"id":"m","content":[{"type":"text","text":%s}]}}`, kind, text)
	}
	quoted := fmt.Sprintf("%q", block)
	for name, input := range map[string]string{
		"user": line("user", quoted), "no marker": line("assistant", `"hello"`), "malformed": "{#lesson",
		"null text": line("assistant", "null"), "number for text": line("assistant", "7"),
	} {
		assert.Empty(t, found(Turns([]byte(input))...), name)
	}
	got := found(Turns([]byte(line("assistant", quoted)))...)
	require.Len(t, got, 1)
	assert.Equal(t, []any{"s", "m", 2026}, []any{got[0].Session, got[0].Message, got[0].Time.Year()})
}

func TestTurnsOfOtherAgents(t *testing.T) {
	t.Parallel()
	for call, want := range map[string]string{
		`"exec_command","input":{"cmd":"ls"}`: "Bash ls", `"read","input":{"filePath":"a"}`: "Read a", `"write_file","input":{}`: "Write ",
		`"apply_patch","input":{"command":"***"}`: "Edit ", `"glob"`: "Glob ", `"list_directory"`: "LS ", `"mcp__a__shell"`: "mcp__a__shell ",
	} {
		turn := Turns([]byte(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":` + call + `}]}}`))[0]
		assert.Equal(t, want, turn.Tool+" "+turn.Trigger)
	}
	assert.Equal(t, []Turn{{Kind: UserText, Text: "hi"}}, Turns([]byte(`{"type":"user","message":{"content":"hi"}}`)))
	assert.Equal(t, []Turn{{Kind: ToolResult, Text: "x"}}, Turns([]byte(`{"type":"progress","data":{"content":"x"}}`)))
}

func TestTaggedCandidate(t *testing.T) {
	t.Parallel()
	c := found(says(block))[0]
	assert.Equal(t, Candidate{Source: Tagged, Tool: "Bash", Trigger: "go test", Problem: "p", Solution: "s", Tags: []string{"lang:go", "b"}, Confidence: 0.8, Priority: 3}, c)
	assert.Regexp(t, `^sha256:[0-9a-f]{64}$`, c.Hash())
	assert.Equal(t, c.Hash(), found(says(block))[0].Hash())

	bare := fromTag(tag{problem: "q", solution: "s", trigger: "go test"}, Origin{})
	assert.Equal(t, []any{0.6, true}, []any{bare.Confidence, bare.NeedsReview})
	assert.NotEqual(t, c.Hash(), bare.Hash())
	assert.Equal(t, 5, priority(Candidate{Tags: []string{"severity:hang", "severity:data-loss"}}))
}

func TestHeuristicCandidate(t *testing.T) {
	t.Parallel()
	got := found(retried(failure("Bash", "cd a && pytest -x", "hangs"), "Let me try again.")...)
	require.Len(t, got, 1)
	assert.Equal(t, Candidate{
		Source: Heuristic, Tool: "Bash", Trigger: "cd a && pytest -x", Problem: "hangs", Solution: "Let me try again.",
		Tags: []string{"tool:pytest", "lang:python", "severity:hang"}, Confidence: 0.4, Priority: 4, NeedsReview: true,
		Signals: Signals{Errors: []string{"hangs"}, Corrections: []string{"Let me try"}},
	}, got[0])

	assert.Equal(t, 0.5, found(retried(failure("Bash", "x", "error: ENOENT"), "Actually")...)[0].Confidence, "two errors")
	assert.Equal(t, 0.45, found(retried(failure("Bash", "x", "error"), "Actually, my mistake")...)[0].Confidence, "two corrections")
	byUser := found(append(failure("Bash", "x", "error"), Turn{Kind: UserText, Text: "Don’t use that"}, says("Using y."))...)[0]
	assert.Equal(t, []any{0.55, 4, "Using y."}, []any{byUser.Confidence, byUser.Priority, byUser.Solution})
}

func TestOneCandidateForEachError(t *testing.T) {
	t.Parallel()
	assert.Len(t, found(retried(retried(retried(failure("Bash", "x", "error"), "Actually"), "Actually"), "Actually")...), 1)
	distant := failure("Bash", "x", "error")
	for range windowSize {
		distant = append(distant, says("working"))
	}
	for name, turns := range map[string][]Turn{
		"a read":        retried(failure("Read", "x", "error"), "Actually"),
		"no error":      retried(failure("Bash", "x", "errors: 0. Process exited with code 0"), "Actually"),
		"no correction": retried(failure("Bash", "x", "error"), "Next."),
		"no new call":   append(failure("Bash", "x", "error"), says("Actually")),
		"out of reach":  retried(distant, "Actually"),
		"our own guard": retried([]Turn{{Kind: ToolResult, Text: "hook error: ## Lesson: no", Failed: true}}, "Actually"),
	} {
		assert.Empty(t, found(turns...), name)
	}
}

func TestRedactComesBeforeTheCut(t *testing.T) {
	t.Parallel()
	raw := []Candidate{Rewrite{Path: "a.go", Before: strings.Repeat("x", maxStored-60) + "BEGIN" + strings.Repeat("s", 99) + "END"}.Candidate()}
	clean, err := Redact(raw, func(texts []string) ([]string, error) {
		for i := range texts {
			texts[i] = strings.ReplaceAll(texts[i], "BEGIN"+strings.Repeat("s", 99)+"END", "[gone]")
		}
		return texts, nil
	})
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(clean[0].Problem, "[gone]"))

	for _, broken := range []Redactor{nil, func([]string) ([]string, error) { return nil, nil }, func(s []string) ([]string, error) { return s, errors.New("no") }} {
		clean, err = Redact(raw, broken)
		assert.Error(t, err)
		assert.Empty(t, clean)
	}
}

func FuzzMiner(f *testing.F) {
	f.Add(block)
	f.Add(`{"type":"user","message":{"content":[{"type":"tool_result","content":"error"}]}}`)
	f.Fuzz(func(t *testing.T, input string) {
		for _, c := range found(retried(append(Turns([]byte(input)), says(input)), "Actually")...) {
			assert.NotEmpty(t, c.Problem)
			assert.NotEmpty(t, c.Solution)
		}
	})
}

func ExampleMiner() {
	var miner Miner
	miner.Add(Turn{Kind: ToolCall, Call: "1", Tool: "Bash", Trigger: "npm test"})
	miner.Add(Turn{Kind: ToolResult, Call: "1", Text: "jest: command not found"})
	miner.Add(Turn{Kind: AssistantText, Text: "Let me fix that with npm ci."})
	miner.Add(Turn{Kind: ToolCall, Call: "2", Tool: "Bash", Trigger: "npm ci"})
	for _, c := range miner.Flush() {
		fmt.Println(c.Trigger, "->", c.Solution)
	}
	// Output: npm test -> Let me fix that with npm ci.
}

func TestColouredOutputOfAScript(t *testing.T) {
	t.Parallel()
	var miner Miner
	for _, turn := range []Turn{
		{Kind: ToolCall, Call: "script", Tool: "exec"},
		{Kind: ToolCall, Call: "inner", Tool: "Bash", Trigger: "make"},
		{Kind: ToolResult, Call: "inner", Text: "\x1b[1;31mError\x1b[0m: no rule"},
		{Kind: ToolResult, Call: "script", Text: "Script completed: error: no rule"},
		{Kind: AssistantText, Text: "My mistake."},
		{Kind: ToolCall},
	} {
		miner.Add(turn)
	}
	found := miner.Flush()
	require.Len(t, found, 1)
	assert.Equal(t, []string{"Error: no rule", "make"}, []string{found[0].Problem, found[0].Trigger})
}
