package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const wide, narrow = 1400, 360

// TestPage shares one browser among its parts, since starting one is the slow step.
func TestPage(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	h := newHistory(t)
	page := h.report("report.html")
	part := b.parts(t)

	part("a click on a line shows its prompt", page, "", wide, func(t *testing.T) {
		assert.NotContains(t, b.text("#why"), secondPrompt)
		b.click("#source-4")
		for _, text := range []string{secondPrompt, "claude-sonnet-4-5", "new_string", "Empty input is fine now."} {
			assert.Contains(t, b.text("#why"), text)
		}
		assert.NotContains(t, b.text("#why"), firstPrompt)

		b.click("#whole")
		assert.Contains(t, b.text("#session-0"), "The parser is written.")
		assert.Contains(t, b.text("#session-0 .marked"), "accept an empty input")

		b.click("#source-5")
		assert.Contains(t, b.text("#why"), "No agent wrote this line")
	})
	part("the keyboard does the same", page, "", wide, func(t *testing.T) {
		for tabs := 0; b.eval("document.activeElement.id") != "source"; tabs++ {
			require.Less(t, tabs, 10, "Tab does not reach the source")
			b.press("Tab")
		}
		b.press("ArrowDown", "ArrowDown", "ArrowDown")
		assert.Contains(t, b.text("#why"), secondPrompt)
		b.press("p")
		assert.Contains(t, b.text("#why"), firstPrompt)
		b.press("n", "Enter")
		assert.Contains(t, b.text(":focus"), secondPrompt)
		b.press("Escape", "End")
		assert.Contains(t, b.text("#why"), "Line 6")
		assert.Equal(t, "#parser.txt:6", b.eval("location.hash"))
	})
	part("HTML stays text", page, "", wide, func(t *testing.T) {
		b.click("#file-list-2")
		b.click("#whole")
		assert.Equal(t, hostileName, b.text("#file-name"))
		assert.Contains(t, b.text("#why"), hostilePrompt)
		assert.Contains(t, b.text("#session-1 > summary"), hostilePrompt)
		assert.Contains(t, b.text("#source"), "<script>alert(3)</script>")
		assert.Contains(t, b.text("#source"), `\x1b[31mred`)
		assert.Contains(t, b.text("#commits"), "Parse <b>input</b>")
		assert.EqualValues(t, 0, b.eval("document.images.length"))
		assert.EqualValues(t, 3, b.eval("document.scripts.length"))
	})
	part("the filter finds a file", page, "", wide, func(t *testing.T) {
		b.click("#filter")
		b.call("Input.insertText", object{"text": "NOTES"})
		assert.NotContains(t, b.text("#file-list"), "parser.txt")
		b.press("Enter")
		assert.Contains(t, b.text("#source"), "ask about limits")
	})
	part("an address names a line", page, "#parser.txt:4", wide, func(t *testing.T) {
		assert.Contains(t, b.text("#why"), secondPrompt)
	})
	part("a narrow screen gets a sheet", page, "", narrow, func(t *testing.T) {
		assert.Empty(t, b.text("#why"))
		b.click("#source-4")
		assert.Contains(t, b.text("#why"), secondPrompt)
		assert.Less(t, b.eval(find("#source-4")+".getBoundingClientRect().bottom"), b.eval(find("#why")+".getBoundingClientRect().top"))
		b.click("#close")
		assert.Empty(t, b.text("#why"))
		assert.LessOrEqual(t, b.eval("document.documentElement.scrollWidth"), float64(narrow))
	})
	part("colours follow the system and the button", page, "", wide, func(t *testing.T) {
		const background = "getComputedStyle(document.body).backgroundColor"
		light := b.eval(background)
		b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}})
		assert.NotEqual(t, light, b.eval(background))
		b.click("#theme")
		assert.Equal(t, light, b.eval(background))
	})
	part("without conversations a line says so", h.report("bare.html", "--no-conversations"), "", wide, func(t *testing.T) {
		b.click("#source-4")
		assert.Contains(t, b.text("#why"), "made without conversations")
	})
	h.Write("parser.txt", h.Read("parser.txt")+"close the input\n")
	h.Commit("Close the input")
	h.Must("trace", "report", "--out", "../last.html", "HEAD~1..")
	part("lines older than the range have owners too", h.Path("../last.html"), "", wide, func(t *testing.T) {
		assert.Equal(t, []string{"AI", "", "Human", "Human"},
			[]string{b.text("#source-1 .gutter"), b.text("#source-4 .gutter"), b.text("#source-5 .gutter"), b.text("#source-7 .gutter")})
		assert.EqualValues(t, 6, b.eval("document.querySelectorAll('.older').length"))
		b.click("#source-4")
		assert.Contains(t, b.text("#why"), "claude-sonnet-4-5")
		assert.Contains(t, b.text("#why"), "older than the range")
	})
	h.Must("trace", "report", "--out", "../empty.html", "HEAD..HEAD")
	part("an empty range is a page too", h.Path("../empty.html"), "", wide, func(t *testing.T) {
		assert.Contains(t, b.text("#commits"), "no commits")
	})

	t.Run("the policy refuses what the page does not bring", func(t *testing.T) {
		b.t = t
		b.open(page, "", wide)
		assert.Equal(t, "img-src", b.eval(`new Promise((resolve) => {
			addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
			new Image().src = "bare.html";
		})`))
		b.eval("new Promise(requestAnimationFrame)")
		assert.NotEmpty(t, b.complaints, "the other parts would not have noticed a complaint")
	})
}
