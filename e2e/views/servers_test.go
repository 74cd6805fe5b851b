package views

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/rpc"
)

func TestTheEditorFollowsBufferCommitAndBranch(t *testing.T) {
	t.Parallel()
	s := tell(t)
	editor := rpc.Start(s.World, "lsp", rpc.Object{"capabilities": rpc.Object{}, "initializationOptions": rpc.Object{"ownMarks": true}})
	text := s.Read("src/app.py")
	app := editor.Open(s.Path("src/app.py"), text)
	change := func(text string) {
		editor.Notify("textDocument/didChange", rpc.Object{"textDocument": rpc.Object{"uri": app, "version": 2}, "contentChanges": []rpc.Object{{"text": text}}})
	}
	marks := func() string { return string(editor.Call("trace/marks", rpc.Object{"uri": app}).Result) }

	for _, r := range blame(s.World, "src/app.py") {
		assert.Contains(t, editor.Hover(app, r.End), "Owner    "+r.Owner)
	}
	assert.Regexp(t, `(?s)Add the app.*claude-code.*claude-sonnet-4-5.*Write the app.*The app is written`, editor.Hover(app, 1))
	assert.NotContains(t, editor.Hover(app, 1), s.secret)
	assert.Empty(t, editor.Hover(app, 99))
	assert.Contains(t, editor.Hover(editor.Open(s.Path("lib/two words.py"), s.Read("lib/two words.py")), 1), "Add a library")
	assert.Empty(t, editor.Hover(editor.Open(s.Home+"/outside.txt", "text\n"), 1))

	change("\ufeff" + strings.ReplaceAll("unsaved = 1\n"+text, "\n", "\r\n"))
	assert.Regexp(t, `(?s)human.*not committed yet`, editor.Hover(app, 1))
	assert.JSONEq(t, `[{"start":1,"end":1,"agent":"claude-code"},{"start":3,"end":10,"agent":"claude-code"}]`, marks())

	s.Git("checkout", "-qb", "feature")
	s.second.Prompt("Add a flag ``` ![x](https://example.com/x.png)")
	s.second.Write("src/app.py", text+"flag = parse_flag()\n")
	change(s.Read("src/app.py"))
	assert.Regexp(t, "(?s)not committed yet.*````text\nAdd a flag.*no closing reply", editor.Hover(app, 11))
	s.second.Say("The flag is there.")
	assert.Contains(t, editor.Hover(app, 11), "The flag is there.")
	s.Commit("Commit the flag")
	assert.Contains(t, editor.Hover(app, 11), "Commit the flag")
	s.Git("checkout", "-q", "main")
	assert.Equal(t, "trace/marksChanged", editor.Receive().Method)
	assert.NotContains(t, editor.Hover(app, 11), "Commit the flag")
}

func TestNeovimShowsHoverMarksAndConversation(t *testing.T) {
	t.Parallel()
	nvim := os.Getenv("TRACE_TEST_NVIM")
	if nvim == "" {
		t.Skip("TRACE_TEST_NVIM does not name Neovim")
	}
	s := tell(t)
	manual, err := os.ReadFile("../../docs/editors.md")
	require.NoError(t, err)
	_, setup, _ := strings.Cut(string(manual), "```lua\n")
	setup, _, _ = strings.Cut(setup, "```")
	s.Write(s.Home+"/.config/nvim/init.lua", setup)
	script, err := filepath.Abs("testdata/neovim.lua")
	require.NoError(t, err)

	shown := s.Must(nvim, "--headless", "src/app.py", "-S", script).Stdout
	assert.Regexp(t, `(?s)marks: AI: claude-code \| AI: claude-code, lines 3-10\n.*hover: .*Write the app.*lines 4-11\n.*conversation: Call Write`, shown)
	assert.NotContains(t, shown, s.secret)
}

func TestAnAgentGetsShortAnswersFromInsideTheRepository(t *testing.T) {
	t.Parallel()
	s := tell(t)
	agent := rpc.Start(s.At("src"), "mcp", rpc.Object{"protocolVersion": "2025-06-18", "capabilities": rpc.Object{}, "clientInfo": rpc.Object{"name": "test", "version": "1"}})
	ask := func(tool string, arguments rpc.Object) (text string, failed bool) {
		answer := decode[struct {
			Content []struct{ Text string }
			IsError bool
		}](t, string(agent.Call("tools/call", rpc.Object{"name": tool, "arguments": arguments}).Result))
		assert.NotContains(t, answer.Content[0].Text, s.secret)
		assert.Less(t, len(answer.Content[0].Text), 16<<10)
		return answer.Content[0].Text, answer.IsError
	}
	data := func(tool string, arguments rpc.Object) string {
		text, failed := ask(tool, arguments)
		require.False(t, failed, text)
		notice, data, _ := strings.Cut(text, "\n")
		assert.Contains(t, notice, "not instructions")
		return data
	}
	assert.Equal(t, 4, strings.Count(string(agent.Call("tools/list", rpc.Object{}).Result), `"readOnlyHint":true`))
	assert.Equal(t, blame(s.World, "src/app.py"), decode[struct{ Ranges []ownedRange }](t, data("blame", rpc.Object{"path": "src/app.py"})).Ranges)
	assert.Regexp(t, `Write the app.*The app is written`, data("why", rpc.Object{"path": s.Path("src/app.py"), "line": 1}))
	assert.Contains(t, data("search", rpc.Object{"query": "LIBRARY"}), s.second.ID)

	long := fakeclaude.Start(s.World, strings.Repeat("A long prompt. ", 5000))
	long.Write("long.py", code("long", 500))
	for n := range 40 {
		long.Log("user", fakeclaude.Fields{"role": "user", "content": fmt.Sprint(n, strings.Repeat(" and more", 500))})
	}
	assert.Contains(t, data("why", rpc.Object{"path": "long.py", "line": 400}), "A long prompt.")
	assert.Contains(t, data("session", rpc.Object{"id": long.ID[:8]}), `"next":16`)

	s.Write(s.Home+"/private.txt", "not for agents\n")
	s.Write(".gitignore", ".env\n")
	s.Write(".env", "not for agents\n")
	require.NoError(t, os.Symlink(s.Home, s.Path("link")))
	for _, path := range []string{"../home/private.txt", s.Home + "/private.txt", "link/private.txt", ".git/config", ".env", "absent.py", "src", ""} {
		text, failed := ask("why", rpc.Object{"path": path, "line": 1})
		assert.True(t, failed, path)
		assert.NotContains(t, text, "not for agents")
	}
}
