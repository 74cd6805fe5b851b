//go:build linux

// Package faults tests that nothing acknowledged is lost, and that git and the agent go on, whatever breaks.
package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const traceDir = ".git/chainloop-trace"

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

// recording returns a set-up repository, with a session that has written first.py.
func recording(t *testing.T) (tools.World, *fakeclaude.Session) {
	w := tools.NewWorld(t)
	w.Must("trace", "init", "--claude")
	w.Commit("Set up trace")
	w.Git("push", "-q")
	s := fakeclaude.Start(w, "Work.")
	s.Write("first.py", code("first"))
	return w, s
}

func code(tag string) string {
	return fmt.Sprintf("%[1]s_a = load(1)\n%[1]s_b = load(2)\n%[1]s_c = load(3)\n", tag)
}

// owners returns the owner of each run of lines.
func owners(w tools.World, name string) string {
	var blame struct{ Ranges []struct{ Owner string } }
	require.NoError(w.T, json.Unmarshal([]byte(w.Must("trace", "blame", "--json", name).Stdout), &blame))
	var kinds []string
	for _, r := range blame.Ranges {
		kinds = append(kinds, r.Owner)
	}
	return strings.Join(kinds, " ")
}

// goesOn checks that recording works again, and that what came before the fault is still known.
func goesOn(w tools.World, s *fakeclaude.Session) {
	w.T.Helper()
	s.Write("last.py", code("last"))
	w.Write("mine.py", code("mine"))
	head := w.Commit("Go on")
	w.Git("push", "-q")
	assert.Equal(w.T, "ai", owners(w, "first.py"))
	assert.Equal(w.T, "ai", owners(w, "last.py"))
	assert.Equal(w.T, "human", owners(w, "mine.py"))
	assert.Contains(w.T, wholeStatement(w, s), head)
	w.Git("fsck", "--no-dangling")
}

// wholeStatement returns a session's statement, or "", after checking that its materials are all there.
func wholeStatement(w tools.World, s *fakeclaude.Session) string {
	dir := w.Path(filepath.Join(traceDir, "local-sessions", s.ID))
	data, err := os.ReadFile(filepath.Join(dir, "statement.json"))
	if os.IsNotExist(err) {
		return ""
	}
	var statement struct {
		Predicate struct {
			Materials []struct{ Digest struct{ SHA256 string } }
		}
	}
	require.NoError(w.T, json.Unmarshal(data, &statement))
	require.NotEmpty(w.T, statement.Predicate.Materials)
	for _, material := range statement.Predicate.Materials {
		digest := material.Digest.SHA256
		require.Contains(w.T, w.Must("sha256sum", filepath.Join(dir, "materials", "sha256-"+digest)).Stdout, digest+" ")
	}
	return string(data)
}

func TestFiftyHooksAtOnce(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	var all sync.WaitGroup
	for i := range 50 {
		// Half are calls of the one session, and half are new sessions.
		twin := fakeclaude.New([]string{s.ID, fmt.Sprint("other-", i)}[i%2], w.Dir, w.Env, t.Errorf)
		all.Go(func() { twin.Write(fmt.Sprint("at_once_", i, ".py"), code(fmt.Sprint("n", i))) })
	}
	all.Wait()
	goesOn(w, s)
	for i := range 50 {
		assert.Equal(t, "ai", owners(w, fmt.Sprint("at_once_", i, ".py")))
	}
	assert.Regexp(t, "Hook failures +none", w.Must("trace", "status").Stdout)
}

func TestATornOrCorruptJournal(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	s.Write("damaged.py", code("damaged"))
	w.Sh(`for f in ` + traceDir + `/private/journal/facts/*; do sed -i s/damaged.py/dameged.py/ "$f"; printf '\0\377junk\n1 0000 {"time":' >> "$f"; done`)
	w.Sh(`for f in ` + traceDir + `/private/sessions/*/session.json; do printf '{"vers' > "$f"; done`)
	s.Write("after.py", code("after"))
	w.Commit("After the damage")
	assert.Equal(t, "ai", owners(w, "after.py"))
	assert.Equal(t, "unknown", owners(w, "damaged.py"))
	assert.Contains(t, w.Run("trace", "doctor").Stdout, "journal cannot be read")
	goesOn(w, s)
}

func TestADamagedIndexOfTheJournalIsBuiltAgain(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Git("commit", "-q", "--allow-empty", "-m", "Index the journal")
	w.Sh(`for f in ` + traceDir + `/private/attribution/claims/paths/*; do printf '{"vers' > "$f"; done`)
	s.Write("second.py", code("second"))
	goesOn(w, s)
}

func TestAHeldIndexLock(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Write("../generate.sh", "echo 'made = 1' > made.py\n")
	w.Write(".git/index.lock", "")
	s.Sh("sh ../generate.sh")
	require.NoError(t, os.Remove(w.Path(".git/index.lock")), "the lock is still its owner's")
	goesOn(w, s)
	assert.Equal(t, "ai", owners(w, "made.py"))
}

// Go's clock cannot be faked from outside, so the stored times jump in its place.
func TestAClockThatJumps(t *testing.T) {
	t.Parallel()
	for _, day := range []string{"2001-01-01", "2099-01-01"} {
		w, s := recording(t)
		w.Sh(fmt.Sprintf(`cd %s/private && mv journal/facts/* journal/facts/%[2]s && find . -exec touch -d %[2]s {} +`, traceDir, day))
		then := w.With("GIT_AUTHOR_DATE="+day+"T12:00:00Z", "GIT_COMMITTER_DATE="+day+"T12:00:00Z")
		then.Git("commit", "-q", "--allow-empty", "-m", "Before the jump")
		then.Git("push", "-q")
		goesOn(w, s)
	}
}

func TestAHungGit(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Write("../hung/git", "#!/bin/sh\nexec sleep 600\n")
	require.NoError(t, os.Chmod(w.Path("../hung/git"), 0o755))
	hung := w.With("PATH="+w.Path("../hung")+":"+w.Getenv("PATH"), "TRACE_COMMIT_WAIT=2s")
	w.Write("../message", "A message\n")

	var both sync.WaitGroup
	both.Go(func() {
		fakeclaude.New(s.ID, w.Dir, hung.Env, t.Errorf).Begin("Bash", fakeclaude.Fields{"command": "./unknown"})
	})
	both.Go(func() { assert.Zero(t, hung.Run(".git/hooks/commit-msg", "../message").Code) })
	both.Wait()

	assert.Contains(t, w.Run("trace", "doctor").Stdout, "hook failures: 2")
	logged := w.Read(traceDir + "/private/clone/faults.log")
	assert.Contains(t, logged, "deadline exceeded")
	assert.Contains(t, logged, "were not found within 2s")
	s.Prompt("Go on.")
	goesOn(w, s)
}

// withOwnMounts runs the test again in a mount namespace, and reports whether this is that run.
func withOwnMounts(t *testing.T) bool {
	const marker = "TRACE_TEST_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	if exec.Command("unshare", "--map-root-user", "--mount", "true").Run() != nil {
		t.Skip("this machine gives no mount namespace")
	}
	cmd := exec.Command("unshare", "--map-root-user", "--mount", os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1", tools.BinVariable+"="+tools.Bin(t))
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
	return false
}

// workWhileBroken does all that a user does, while the trace directory takes no write.
func workWhileBroken(w tools.World, s *fakeclaude.Session) {
	s.Write("unrecorded.py", code("unrecorded"))
	s.Sh("echo 'more = 1' >> unrecorded.py")
	s.Say("Done.")
	w.Commit("While broken")
	assert.Contains(w.T, w.Must("git", "push", "-q").Stderr, "was not stored")
	assert.Contains(w.T, w.Run("trace", "doctor").Stdout, "Cannot write there")
	wholeStatement(w, s)
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	if !withOwnMounts(t) {
		return
	}
	w, s := recording(t)
	w.Sh(`cp -a ` + traceDir + ` ../saved && mount -t tmpfs -o size=2m none ` + traceDir + ` && cp -a ../saved/. ` + traceDir)
	defer w.Sh("umount " + traceDir)
	w.Sh(`cat /dev/zero > ` + traceDir + `/filler || true`)
	workWhileBroken(w, s)
	require.NoError(t, os.Remove(w.Path(traceDir+"/filler")))
	goesOn(w, s)
}

func TestAReadOnlyTraceDirectory(t *testing.T) {
	t.Parallel()
	if !withOwnMounts(t) {
		return
	}
	w, s := recording(t)
	w.Sh(`mount --bind ` + traceDir + ` ` + traceDir + ` && mount -o remount,bind,ro ` + traceDir)
	workWhileBroken(w, s)
	w.Sh("umount " + traceDir)
	goesOn(w, s)
}
