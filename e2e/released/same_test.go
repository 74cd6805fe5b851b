package released

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const sessionID = "11111111-1111-4111-8111-111111111111"

func code(name string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%s_%d = compute(%d)\n", name, i, i)
	}
	return text.String()
}

// work has edits by both sides, a move, an amend, a rebase, a squash and a push.
func work(w tools.World) {
	s := fakeclaude.New(sessionID, w.Dir, w.Env, w.T.Fatalf)
	s.Fire("SessionStart", fakeclaude.Fields{"source": "startup"})
	s.Prompt("Write the module")
	w.Git("checkout", "-qb", "feature")
	s.Write("a.py", code("first", 6))
	w.Write("a.py", w.Read("a.py")+code("mine", 4))
	w.Commit("Mixed")
	s.Edit("a.py", "first_2 = compute(2)\n", "second = 2\n")
	s.Sh("cat > b.py <<'END'\n" + code("third", 5) + "END")
	w.Commit("More")
	w.Write("b.py", w.Read("b.py")+code("amended", 2))
	w.Git("commit", "-qa", "--amend", "--no-edit")
	w.Git("mv", "b.py", "c.py")
	w.Commit("Rename")
	w.Git("checkout", "-q", "main")
	w.Write("d.py", code("other", 3))
	w.Commit("Elsewhere")
	w.Git("rebase", "-q", "main", "feature")
	w.Git("checkout", "-q", "main")
	w.Git("merge", "-q", "--squash", "feature")
	w.Commit("Squash")
	s.Say("Done")
	w.Git("push", "-q", "origin", "main")
}

// varying finds what differs from run to run: times, and the random ids of calls and messages.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|[A-Z2-7]{26}|"duration_seconds": ?\d+`)

// outcome does the work in a folder, and returns all that it stored.
func outcome(t *testing.T, base, bin, date string) map[string]string {
	require.NoError(t, os.RemoveAll(base))
	w := tools.NewWorldIn(t, base, bin).With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	w.Git("commit", "-q", "--amend", "--reset-author", "--no-edit")
	w.Git("push", "-qf")
	w.Must("trace", "init", "--claude")
	w.Sh("printf '.claude\\n.chainloop*\\n' >> .git/info/exclude")
	work(w)
	stored := map[string]string{}
	for commit := range strings.FieldsSeq(w.Git("rev-list", "main", "feature", "--min-parents=1")) {
		stored["record of "+commit] = w.Git("notes", "--ref=trace", "show", commit)
	}
	materials, _ := filepath.Glob(w.Path(".git/chainloop-trace/local-sessions/*/materials/*"))
	require.Len(t, materials, 1)
	stored["evidence"] = w.Read(materials[0])
	for name, text := range stored {
		stored[name] = varying.ReplaceAllString(text, "*")
	}
	return stored
}

func TestPlainWorkIsStoredAsTheReleaseStoresIt(t *testing.T) {
	t.Parallel()
	base := filepath.Join(t.TempDir(), "world")
	// One date for all commits gives both runs the same ids.
	date := time.Now().Add(time.Hour).Format(time.RFC3339)
	old := outcome(t, base, tools.Released(t), date)
	require.Len(t, old, 6)
	assert.Equal(t, old, outcome(t, base, tools.Bin(t), date))
}
