// Package views tests the commands that show what was recorded, through the installed tools.
package views

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

func code(tag string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "%s_%d = compute(%d)\n", tag, i+1, i*7+3)
	}
	return text.String()
}

func recording(t *testing.T, flags ...string) tools.World {
	w := tools.NewWorld(t)
	w.Write("old.py", code("old", 3))
	w.Commit("Add old code")
	w.Must("trace", append([]string{"init", "--claude"}, flags...)...)
	w.Commit("Set up trace")
	w.Git("push", "-q")
	w.Git("tag", "start")
	return w
}

// story is a history with known counts. After the tag "start":
//
//   - first writes 10 lines of src/app.py and 4 that are never committed;
//   - first adds 2 lines to old.py, while a person writes 3 of notes.txt and a lockfile;
//   - Ann replaces line 2 of src/app.py, and second writes 5 lines of "lib/two words.py".
type story struct {
	tools.World
	first, second *fakeclaude.Session
	write, edit   *fakeclaude.Call
	secret        string
}

func tell(t *testing.T, flags ...string) story {
	s := story{World: recording(t, flags...), secret: "ghp_" + strings.Repeat("x7Kq", 3) + "R2mZ9pLw4VtB8nYc3HdF6sJa"}
	s.first = fakeclaude.Start(s.World, "Write the app. My token is "+s.secret)
	s.write = s.first.Write("src/app.py", code("app", 10))
	s.first.Write("scratch.py", code("scratch", 4))
	s.first.Say("The app is written.")
	s.Sh("rm scratch.py")
	s.Commit("Add the app")

	s.first.Prompt("Now extend the old code \x1b[2J\u202e")
	s.edit = s.first.Edit("old.py", "old_3 = compute(17)\n", "old_3 = compute(17)\n"+code("more", 2))
	s.first.Say("Extended.")
	s.Write("notes.txt", code("note", 3))
	s.Write("yarn.lock", code("lock", 50))
	s.Commit("Extend the old code")

	s.Write("src/app.py", strings.Replace(s.Read("src/app.py"), "app_2 = compute(10)", "by_hand = True", 1))
	s.second = fakeclaude.Start(s.World, "Add a library")
	s.second.Write("lib/two words.py", code("lib", 5))
	s.second.Say("Added.")
	s.Git("add", "-A")
	s.Git("commit", "-qm", "Add a library", "--author", "=Ann <ann@example.com>", "--date", "2026-01-07T12:00:00Z")
	return s
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

type ownedRange struct {
	Start, End     int
	Owner, Session string
}

func blame(w tools.World, args ...string) []ownedRange {
	return decode[struct{ Ranges []ownedRange }](w.T, w.Must("trace", append([]string{"blame", "--json"}, args...)...).Stdout).Ranges
}

func stats(w tools.World, args ...string) map[string]any {
	return decode[map[string]any](w.T, w.Must("trace", append([]string{"stats", "--json"}, args...)...).Stdout)
}
