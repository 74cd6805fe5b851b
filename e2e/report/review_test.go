package report_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const (
	routePath     = "app/[id]/@me+100%.ts"
	privatePrompt = "Draft my letter of resignation"
	markdownReply = "## Done\n- **bold** and `code`\n\n[docs](javascript:alert(1)) ![x](https://example.com/x.png) <b>raw</b>\n\n```go\nfunc main() {}\n```"
)

func numbered(tag string, lines int) string {
	var text strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&text, "%s_%d = compute(%d, \"a text that makes the line long\")\n", tag, n, n)
	}
	return text.String()
}

// newBranch records one session, whose first turn is from before the tag "base".
// That turn's prompt is captured as a spec, so the evidence has only a pointer in its place.
func newBranch(t *testing.T) history {
	h := history{World: tools.NewWorld(t)}
	h.Must("trace", "init", "--claude", "--share", "evidence")
	h.Commit("Record sessions")
	s := fakeclaude.Start(h.World, privatePrompt)
	s.Write("letter.txt", "Dear all\n")
	s.Write(".chainloop/specs/"+s.ID+"/letter.md", "---\nkind: ticket\ntitle: My letter\n---\n"+privatePrompt+"\n")
	s.Say("Drafted.")
	h.Commit("Add a letter")
	h.Git("tag", "base")
	remark := func(text string) { s.Log("assistant", fakeclaude.Fields{"role": "assistant", "content": text}) }

	s.Prompt("Write the long module")
	s.Say("I would write 200 lines.")
	s.Prompt("yes")
	remark("An opening remark")
	s.Result(s.Ask("Read", fakeclaude.Fields{"file_path": s.Dir + "/README.md"}), numbered("read", 300), false)
	s.Write("long.py", numbered("long", 200))
	s.Say(markdownReply)

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 900, 500))))
	s.Log("user", fakeclaude.Fields{"role": "user", "content": []fakeclaude.Fields{
		{"type": "text", "text": "Add the route"},
		{"type": "image", "source": fakeclaude.Fields{"type": "base64", "media_type": "image/png", "data": base64.StdEncoding.EncodeToString(picture.Bytes())}},
	}})
	remark("Another opening remark")
	s.Write(routePath, "export const route = 1;\nexport const other = 2;\n")
	s.Log("user", fakeclaude.Fields{"role": "user", "content": "[Request interrupted by user]"})

	s.Prompt("Have a helper look")
	call := s.Ask("Agent", fakeclaude.Fields{"prompt": "Look at the route"})
	h.Write(strings.TrimSuffix(s.Transcript, ".jsonl")+"/subagents/agent-a1.jsonl",
		`{"type":"user","message":{"role":"user","content":"Look at the route"}}`+"\n"+
			`{"type":"assistant","message":{"role":"assistant","content":"The helper's finding"}}`+"\n")
	s.Result(call, "Looked.", false)
	s.Write("notes.md", "The route is fine.\n")
	s.Write(".chainloop/specs/"+s.ID+"/ticket.md", "---\nkind: ticket\ntitle: The ticket\n---\n"+numbered("ticket", 20))
	s.Say("The last reply")
	h.Commit("Add the module")
	h.Git("push", "-q", "origin", "main", "base")
	return h
}

func TestAReviewerFindsTheWay(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	h := newBranch(t)
	page := h.report("report.html")
	part := b.parts(t)
	hash := func() any { return b.eval("decodeURIComponent(location.hash)") }
	focus := func() any { return b.eval("document.activeElement.id") }

	part("a line shows its request, plan, part of the call and closing reply", page, "#long.py:150", wide, func(t *testing.T) {
		assert.Regexp(t, `(?s)Write the long module.*yes.*I would write 200 lines.*long_150 .*Done`, b.text("#why"))
		assert.NotContains(t, b.text("#why"), "opening remark")
		assert.Contains(t, b.text("#why mark"), "long_150 ")
		assert.True(t, b.inView("#source-150"))
		assert.NotContains(t, h.Read(page), "characters cut")
	})
	part("an interrupted turn has no answer", page, "#"+routePath+":2", wide, func(t *testing.T) {
		assert.Equal(t, routePath, b.text("#file-name"))
		assert.Contains(t, b.text(`#file-list [aria-selected]`), "@me")
		assert.Contains(t, b.text("#why"), "interrupted, so it has no closing reply")
		assert.NotContains(t, b.text("#why"), "opening remark")
	})
	part("Back, Forward and reload restore the view", page, "", wide, func(t *testing.T) {
		b.click("#filter")
		b.call("Input.insertText", object{"text": "route"})
		assert.Contains(t, b.text("#no-match"), "route")
		b.eval(find("#filter") + ".select()")
		b.call("Input.insertText", object{"text": ".ts"})
		b.press("Enter")
		assert.Equal(t, "#"+routePath+":1", hash())
		b.click("#source-2")
		b.click("#whole")
		assert.True(t, b.inView(".marked summary"))
		conversation := hash()

		b.reload()
		assert.True(t, b.inView(".marked summary"))
		b.travel("history.back()")
		assert.Equal(t, []any{"#" + routePath + ":2", "whole", ".ts"}, []any{hash(), focus(), b.eval(find("#filter") + ".value")})
		assert.True(t, b.inView("#source-2[aria-selected]"))
		b.travel("history.back()")
		assert.Contains(t, b.text("#why"), "Line 1")
		b.travel("history.go(2)")
		assert.Equal(t, conversation, hash())
		b.press("Escape")
		assert.Equal(t, "#"+routePath+":2", hash())

		b.reload()
		assert.True(t, b.inView("#source-2[aria-selected]"))
		assert.Equal(t, "source", focus())
		b.travel(`location.hash = "long.py:3"`)
		assert.Contains(t, b.text(`#file-list [aria-selected]`), "long.py", "the list follows a link past the filter")
	})
	part("a wrong address says so", page, "#gone.py:3", wide, func(t *testing.T) {
		assert.Contains(t, b.text("#notice"), "no file “gone.py”")
		assert.Empty(t, b.text("#source"))
		b.travel(`location.hash = "long.py:999"`)
		assert.Contains(t, b.text("#notice"), "no line 999")
		assert.Empty(t, b.text("#why"))
		b.travel(`location.hash = "long.py:10-12"`)
		assert.Empty(t, b.text("#notice"))
		assert.Equal(t, "source-10 source-11 source-12", b.eval(`[...document.querySelectorAll("#source [aria-selected], .picked")].map((e) => e.id).join(" ")`))
	})
	part("the conversation is the range's, in the order of reading", page, "#session-0", wide, func(t *testing.T) {
		assert.Regexp(t, `(?s)1 turn left out.*interrupted the agent.*Have a helper look.*helper's finding.*Looked\..*The last reply`, b.text("#session-0"))
		assert.Contains(t, b.text("#session-0-title"), "Write the long module")
		assert.Contains(t, b.text("#session-0"), "[ticket: The ticket]")
		assert.NotContains(t, h.Read(page), "chainloop.replaced")
		for _, name := range []string{"range.html", "range.md"} {
			assert.NotContains(t, h.Read(h.report(name)), privatePrompt)
		}
		assert.Contains(t, h.Read(h.report("all.html", "--all-turns")), `"kind":"prompt","text":"`+privatePrompt)
	})
	part("code has colour, and Markdown is rendered but stays text", page, "#long.py:1", wide, func(t *testing.T) {
		colour := func(selector string) any { return b.eval("getComputedStyle(" + find(selector) + ").color") }
		assert.NotEqual(t, colour("#source-1 .code"), colour("#source-1 .syntax-string"))
		assert.Equal(t, []string{"Done", "bold", "func"}, []string{b.text("#why h5"), b.text("#why li strong"), b.text("#why .syntax-keyword")})
		assert.Contains(t, b.text("#why"), "<b>raw</b>")
		assert.EqualValues(t, 0, b.eval(`document.querySelectorAll(".markdown :is(a, img, b)").length`))
	})
	part("an image can be read", page, "#"+routePath+":1", wide, func(t *testing.T) {
		assert.Greater(t, b.eval(find("#why img")+".width"), 300.0)
		b.click("#why .zoom")
		assert.EqualValues(t, 900, b.eval(find("#picture[open] img")+".width"))
	})
	part("on a phone the sheet leaves with the source", page, "#long.py:5", narrow, func(t *testing.T) {
		assert.Contains(t, b.text("#why"), "Line 5")
		b.travel(`location.hash = "commits"`)
		assert.Empty(t, b.text("#why"))
		b.travel("history.back()")
		assert.Contains(t, b.text("#why"), "Line 5")
		b.eval(`scrollTo(0, 0); new Promise((resolve) => new IntersectionObserver(() => setTimeout(resolve)).observe(` + find("#source") + `))`)
		assert.Empty(t, b.text("#why"))
	})

	mate := history{World: h.Clone("mate")}
	part("before trace sync the advice comes first", mate.report("unsynced.html"), "", narrow, func(t *testing.T) {
		assert.Contains(t, b.text("main > :first-child"), "trace sync")
		assert.True(t, b.inView("#advice"))
	})
	mate.Must("trace", "sync")
	synced := mate.Read(mate.report("synced.html"))
	assert.Contains(t, synced, "file_path: long.py")
	assert.NotContains(t, synced, h.Dir)
	assert.NotContains(t, synced, `id="advice"`)
}

func TestFailuresComeFirstAndWhole(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	h := history{World: tools.NewWorld(t)}
	h.Must("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "../key")
	h.Write(".chainloop/allowed_signers", "dev@example.com "+h.Read("../key.pub"))
	h.Write(".chainloop/policy.yml", "noAI: [crypto/]\n")
	h.Must("trace", "init", "--claude", "--share", "attribution", "--sign-key", "../key")
	h.Commit("Set up trace")
	h.Git("tag", "base")
	s := fakeclaude.Start(h.World, "Write the ciphers")
	for n := range 8 {
		s.Write(fmt.Sprintf("crypto/cipher%d.py", n), numbered(fmt.Sprint("cipher", n), 2))
	}
	h.Commit("Add ciphers")
	h.Git("push", "-q")
	const empty = "commit refs/heads/main\ncommitter Dev <dev@example.com> 2000000000 +0000\ndata 5\nEmpty\n"
	h.Input(empty+"from refs/heads/main^0\n"+strings.Repeat(empty, 1100)).Git("fast-import", "--quiet")

	b.parts(t)("on a phone", h.report("report.html"), "", narrow, func(t *testing.T) {
		b.click("#verification b")
		assert.True(t, b.inView(".failure p"))
		assert.Contains(t, b.text(".failure"), "Add ciphers")
		for n := range 8 {
			assert.Contains(t, b.text(".failure"), fmt.Sprintf("cipher%d.py", n))
		}
		assert.LessOrEqual(t, b.eval("document.documentElement.scrollWidth"), float64(narrow))
	})
	assert.Contains(t, h.Read(h.report("report.md")), "cipher0.py")
}
