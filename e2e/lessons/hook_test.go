package lessons

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

const manifest = `{"type":"lessons-learned-manifest","version":1,"lessons":{
"stash":{"toolNames":["Bash"],"commandRegexSources":[{"source":"git stash"}],"message":"HINT"},
"quiet":{"type":"guard","toolNames":["Bash"],"commandRegexSources":[{"source":"pytest(?!.*-q)"}],"message":"Run {command} -q"},
"env":{"toolNames":["Read","Edit","Write"],"pathRegexSources":[{"source":"\\.env$","flags":"i"}],"message":"HINT"},
"m1":{"toolNames":["Glob"],"priority":1},"m2":{"toolNames":["Glob"],"priority":2},"m3":{"toolNames":["Glob"],"priority":3},"m4":{"toolNames":["Glob"],"priority":4}}}`

func served(t *testing.T) tools.World {
	w := newWorld(t)
	w.Write(manifestPath, manifest)
	return w
}

func hook(w tools.World, payload string) string {
	return w.Input(payload).Must("trace-lessons", "hook").Stdout
}

func call(session, event, tool string, input fields) string {
	return encode(fields{"session_id": session, "hook_event_name": event, "tool_name": tool, "tool_input": input})
}

func TestEachAgentGetsItsOwnReply(t *testing.T) {
	w := served(t)
	stash, pytest, file := fields{"command": "git stash"}, fields{"command": "pytest"}, fields{"file_path": "/p/.env"}
	hint := func(event, subject, slug string, env bool) string {
		reply := fields{"hookSpecificOutput": fields{"hookEventName": event, "additionalContext": fmt.Sprintf(
			"[1 lesson for `%s`]\n\nHINT\n\n"+`<!-- lessonInjection: {"version":1,"injected":[%q],"dropped":[]} -->`, subject, slug)}}
		if env {
			reply["env"] = fields{"LESSONS_SEEN": slug}
		}
		return encode(reply)
	}
	const (
		pre, after = "PreToolUse", "AfterTool"
		deny       = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Run pytest -q"}}`
	)
	for i, c := range []struct {
		platform, event, tool string
		input                 fields
		want                  string
	}{
		{"", pre, "Bash", stash, hint(pre, "git stash", "stash", true)},
		{"cc", "", "Read", file, hint(pre, "Read /p/.env", "env", true)},
		{"cc", pre, "Bash", pytest, deny},
		{"cc", pre, "Bash", fields{"command": "ls"}, "{}"},
		{"cc", pre, "Task", stash, "{}"},
		{"codex", pre, "shell", stash, hint(pre, "git stash", "stash", false)},
		{"codex", pre, "read_file", file, hint(pre, "Read /p/.env", "env", false)},
		{"codex", pre, "apply_patch", file, hint(pre, "Edit /p/.env", "env", false)},
		{"codex", pre, "apply_patch", fields{"command": "*** Update File: /p/.env\n+A=1"}, hint(pre, "Edit /p/.env", "env", false)},
		{"codex", pre, "shell", fields{"command": []string{"bash", "-lc", "pytest"}}, deny},
		{"codex", pre, "unknown", stash, "{}"},
		{"gemini", "BeforeTool", "run_shell_command", stash, "{}"},
		{"gemini", after, "run_shell_command", stash, hint(after, "git stash", "stash", false)},
		{"gemini", "", "read_file", file, hint(after, "Read /p/.env", "env", false)},
		{"gemini", after, "write_file", file, hint(after, "Write /p/.env", "env", false)},
		{"gemini", after, "replace_in_file", file, hint(after, "Edit /p/.env", "env", false)},
		{"gemini", after, "replace", file, hint(after, "Edit /p/.env", "env", false)},
		{"gemini", "BeforeTool", "run_shell_command", pytest, `{"decision":"deny","reason":"Run pytest -q"}`},
		{"gemini", after, "unknown", stash, "{}"},
	} {
		got := hook(w.With("LESSONS_AGENT_PLATFORM="+c.platform), call(fmt.Sprint(i), c.event, c.tool, c.input))
		assert.JSONEq(t, c.want, got, "%+v", c)
		assert.Equal(t, c.want == "{}", got == "{}", "an empty reply is exactly {}")
	}
}

func TestSeenAndLimits(t *testing.T) {
	w := served(t)
	assert.Equal(t, "{}", hook(w.With("LESSONS_SEEN=stash"), call("s", "", "Bash", fields{"command": "git stash"})))
	assert.Contains(t, hook(w, call("s", "", "Glob", nil)), `[\"m4\",\"m3\",\"m2\"]`)
	assert.Contains(t, hook(w, call("s", "", "Glob", nil)), `[\"m1\"]`)
	assert.Contains(t, hook(w.With("LESSONS_MAX_LESSONS_PER_INJECTION=1"), call("t", "", "Glob", nil)), `[\"m4\"]`)
}

func TestParallelCallsShowAHintOnce(t *testing.T) {
	w := served(t)
	replies := make([]string, 16)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() { replies[i] = hook(w, call("s", "", "Bash", fields{"command": "git stash"})) })
	}
	group.Wait()
	assert.Equal(t, 1, strings.Count(strings.Join(replies, ""), "HINT"))
}

func TestBadInputIsAnsweredWithNothing(t *testing.T) {
	w := served(t)
	for _, payload := range []string{"", "{", "null", "[1]", `{"tool_name":"Bash","tool_input":7}`, `{"tool_name":"Bash","tool_input":{"command":[1]}}`} {
		assert.Equal(t, "{}", hook(w, payload), payload)
	}
	guarded := call("s", "", "Bash", fields{"command": "pytest"})
	assert.Equal(t, "{}", hook(w.With("LESSONS_MANIFEST_PATH="+w.Path("missing.json")), guarded))
	for _, broken := range []string{"", manifest[:200], `{"lessons":[]}`, `{"lessons":{"a":null}}`} {
		w.Write(manifestPath, broken)
		assert.Equal(t, "{}", hook(w, guarded), broken)
	}
}

func TestBeforeCompaction(t *testing.T) {
	w := newWorld(t)
	w.Write("t.jsonl", encode(fields{"type": "user", "message": fields{"content": "Please make the parser accept trailing commas"}}))
	assert.Contains(t, w.Input("{").Must("trace-lessons", "hook", "pre-compact").Stdout, "80% full")
	stopped := w.With("LESSONS_PRECOMPACT_HANDOFF=1").Input(encode(fields{"transcript_path": w.Path("t.jsonl")})).Run("trace-lessons", "hook", "pre-compact")
	assert.Equal(t, 2, stopped.Code)
	assert.Regexp(t, `(?s)Start the project.*User: Please make`, stopped.Stdout)
}

func TestTheDocumentedHookCommandsRun(t *testing.T) {
	w := served(t)
	root, err := tools.Checkout()
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(root, "docs", "lessons.md"))
	require.NoError(t, err)
	commands := regexp.MustCompile(`"command": "(.*?)"`).FindAllSubmatch(page, -1)
	require.NotEmpty(t, commands)
	for _, command := range commands {
		assert.NotContains(t, string(command[1]), " /")
		assert.Contains(t, w.Input(call("s", "", "Bash", fields{"command": "pytest"})).Sh(string(command[1])), "deny")
	}
}
