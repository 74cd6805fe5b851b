package report_test

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

const (
	hostileName   = `<img src=x onerror=alert(1)>.txt`
	hostilePrompt = "Escape </script><script>alert(2)</script><!-- <img src=x> `[a](b)` please"
	firstPrompt   = "Write the parser"
	secondPrompt  = "Now handle empty input"
)

// history is a pushed branch after the tag "base". Its two sessions wrote 4 and 2
// lines, and a person 4, one of which is a secret. In parser.txt, line 1 comes from
// the first prompt, 4 from the second, and 5 from the person.
type history struct {
	tools.World
	secret   string
	sessions [2]string
}

func newHistory(t *testing.T) history {
	t.Helper()
	w := tools.NewWorld(t)
	h := history{World: w, secret: "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[:36]}
	w.Must("trace", "init", "--claude")
	w.Commit("Record sessions")
	w.Git("tag", "base")

	first := fakeclaude.Start(w, firstPrompt+" with the token "+h.secret)
	first.Write("parser.txt", "read the input\nsplit it into words\nbuild the tree\n")
	first.Say("The parser is written.")
	first.Prompt(secondPrompt)
	first.Edit("parser.txt", "build the tree\n", "build the tree\naccept an empty input\n")
	first.Say("Empty input is fine now.")
	w.Write("parser.txt", w.Read("parser.txt")+"report the position\ntoken = "+h.secret+"\n")
	w.Commit("Parse <b>input</b> with " + h.secret)

	second := fakeclaude.Start(w, hostilePrompt)
	second.Write(hostileName, "<script>alert(3)</script>\n\x1b[31mred\n")
	second.Say("Done: <img src=y>")
	w.Write("notes.txt", "ask about limits\nmeasure it\n")
	w.Write("logo.bin", "\x00\x01\x02")
	w.Commit("Add notes")
	w.Git("push", "-q")
	h.sessions = [2]string{first.ID, second.ID}
	return h
}

// report writes the page of the branch, and returns its path.
func (h history) report(name string, flags ...string) string {
	h.T.Helper()
	path := h.Path("../" + name)
	h.Must("trace", append([]string{"report", "--out", path, "base..HEAD"}, flags...)...)
	return path
}
