package views

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// added spells out the owners of a diff's added lines, by file.
func added(w tools.World, args ...string) map[string]string {
	type file struct {
		Path   string
		Ranges []ownedRange
	}
	owners := map[string]string{}
	for _, f := range decode[struct{ Files []file }](w.T, w.Must("trace", append([]string{"diff", "--json"}, args...)...).Stdout).Files {
		owners[f.Path] = ""
		for _, r := range f.Ranges {
			owners[f.Path] += fmt.Sprintf("%s:%d-%d ", r.Owner, r.Start, r.End)
		}
	}
	return owners
}

func TestDiffGivesEachAddedLineItsOwner(t *testing.T) {
	t.Parallel()
	s := tell(t)
	assert.Equal(t, map[string]string{
		"src/app.py": "ai:1-1 human:2-2 ai:3-10 ", "old.py": "ai:4-5 ", "notes.txt": "human:1-3 ", "lib/two words.py": "ai:1-5 ", "yarn.lock": "unknown:1-50 ",
	}, added(s.World, "start..HEAD"))
	assert.Equal(t, map[string]string{"src/app.py": "human:2-2 "}, added(s.At("src"), "HEAD^!", "--", "."))
	assert.Contains(t, added(s.World, s.Git("rev-list", "--max-parents=0", "HEAD")+"^!"), "README.md")
	assert.Empty(t, added(s.World))

	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	block := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	s.Write("key.pem", block)
	s.Commit("Add a key")
	s.Sh("git config diff.noprefix true && git config color.ui always && git config diff.context 0 && sed -i.x 2d key.pem && rm key.pem.x && git mv notes.txt 'nötes.txt' && git rm -q README.md")
	s.second.Write("new.py", code("new", 2))
	s.Write("old.py", s.Read("old.py")+"token = '"+s.secret+"'\r\n\x1b[2J")
	s.Write("logo.bin", "\x00\x01")
	assert.Equal(t, map[string]string{"new.py": "ai:1-2 ", "old.py": "human:6-7 ", "nötes.txt": "", "README.md": "", "logo.bin": "", "key.pem": ""}, added(s.World))
	shown := s.Must("trace", "diff").Stdout
	assert.Contains(t, shown, "ai claude-code +new_1 = compute(3)\n")
	for _, hidden := range []string{s.secret, "\x1b", strings.Split(block, "\n")[1]} {
		assert.NotContains(t, shown, hidden)
	}
	assert.Contains(t, s.Run("trace", "diff", "nowhere").Stderr, "is not a range of commits")
}

type hit struct {
	Session, Kind, Passage string
	Commits                []struct{ ID string }
}

func TestSearchFindsSessionsWithTheirCommits(t *testing.T) {
	t.Parallel()
	s := tell(t)
	find := func(words ...string) []hit {
		return decode[[]hit](t, s.Must("trace", append([]string{"search", "--json"}, words...)...).Stdout)
	}
	s.Git("commit", "-q", "--amend", "-m", "Add the library")
	library := find("LIBRARY")
	require.Len(t, library, 1)
	assert.Equal(t, hit{s.second.ID, "prompt", "Add a library", []struct{ ID string }{{s.Git("rev-parse", "HEAD")}}}, library[0])
	assert.Equal(t, "lib/two words.py", find("words.py")[0].Passage)
	assert.Len(t, find("extend", "written")[0].Commits, 2)
	assert.Empty(t, find("library", "extend"))
	assert.Empty(t, find(s.secret))

	s.first.Sh("echo Übersicht of the library")
	both := find("library")
	require.Len(t, both, 2)
	assert.Equal(t, []string{"prompt", "command"}, []string{both[0].Kind, both[1].Kind})
	assert.Contains(t, s.Must("trace", "search", "u\u0308bersicht").Stdout, "command: echo Übersicht")

	kept, err := filepath.Glob(s.Path(".git/chainloop-trace/private/cache/search/*"))
	require.NoError(t, err)
	require.Len(t, kept, 2)
	for _, file := range kept {
		assert.NotContains(t, strings.ToLower(s.Read(file)), strings.ToLower(s.secret))
		require.NoError(t, os.Truncate(file, int64(len(s.Read(file))-20)))
	}
	assert.Equal(t, both, find("library"))
	assert.Equal(t, 2, s.Run("trace", "search", " ").Code)
}

func TestShowHasAnOutlineAndTakesACommit(t *testing.T) {
	t.Parallel()
	s := tell(t)
	show := func(args ...string) string { return s.Must("trace", append([]string{"show"}, args...)...).Stdout }
	outline := show("--outline", "HEAD~1")
	assert.Regexp(t, `(?s)1 Write the app.*2 calls, wrote src/app.py, scratch.py.*The app is written.*2 Now extend`, outline)
	assert.NotContains(t, outline, "app_1")
	assert.Contains(t, show("last"), s.second.ID)
	turn := show("--turn", "2", s.first.ID)
	assert.Contains(t, turn, "more_1")
	assert.NotContains(t, turn, "app_1")
	assert.Contains(t, s.Run("trace", "show", "start").Stderr, "no recorded session changed a line")
	assert.Contains(t, s.Run("trace", "show", "--turn", "3", s.first.ID).Stderr, "the session has 2 turns")
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	fish, zsh := os.Getenv("TRACE_TEST_FISH"), os.Getenv("TRACE_TEST_ZSH")
	if fish == "" || zsh == "" {
		t.Skip("TRACE_TEST_FISH and TRACE_TEST_ZSH do not name the shells")
	}
	w := recording(t)
	session := fakeclaude.Start(w, "Hello")
	completed := map[string]string{
		"trace sear": "trace search", "trace show " + session.ID[:6]: "trace show " + session.ID, "trace diff main..sta": "trace diff main..start",
		"trace why --js": "trace why --json", "trace report --format mark": "trace report --format markdown", "trace blame old": "trace blame old.py",
	}
	// The shell runs on a terminal of zsh's, and Enter only prints the line.
	w.Write("../type.zsh", `zmodload zsh/zpty
zpty shell "$1"
zpty -w shell "$2"
for typed in "${@:3}"; do
	zpty -w shell "$typed"$'\t\C-a'"echo got\\: "
	zpty -r shell line $'*got: *\n'
	print -r -- "$line"
done`)
	var typed []string
	for line := range completed {
		typed = append(typed, line)
		assert.Contains(t, w.Must(fish, "-c", "trace completion fish | source; complete -C '"+line+"'").Stdout, completed[line][strings.LastIndex(line, " ")+1:])
	}
	for shell, load := range map[string]string{
		"bash --norc": `eval "$(trace completion bash)"`,
		zsh + " -f":   `bindkey -e; autoload -U compinit; compinit -u; eval "$(trace completion zsh)"`,
	} {
		shown := w.With("TERM=xterm").Must(zsh, append([]string{"../type.zsh", shell, load}, typed...)...).Stdout
		for _, want := range completed {
			assert.Contains(t, shown, "got: "+want, shell)
		}
	}
}

func TestACommitOnATerminalSaysItsSplit(t *testing.T) {
	t.Parallel()
	w := recording(t)
	session := fakeclaude.Start(w, "Write")
	commits := 0
	commit := func(command string) string {
		commits++
		session.Write(fmt.Sprint("ai", commits), code(fmt.Sprint("ai", commits), 3))
		w.Write(fmt.Sprint("mine", commits), code(fmt.Sprint("mine", commits), 1))
		return w.Must("script", "-qec", "git add -A && "+command, "/dev/null").Stdout
	}
	assert.Contains(t, commit("git commit -m -q"), "trace: 3 AI and 1 human lines added")
	for _, silent := range []string{"git commit -qm Quiet", "git commit -m Piped 2>&1 | cat", "CLAUDECODE=1 git commit -m Agent", "git -c trace.summary=false commit -m Off"} {
		assert.NotContains(t, commit(silent), "trace:", silent)
	}
	w.Write("mine", "only mine\n")
	assert.NotContains(t, w.Must("script", "-qec", "git add -A && git commit -m Mine", "/dev/null").Stdout, "trace:")
}
