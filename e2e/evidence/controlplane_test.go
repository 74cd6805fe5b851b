package evidence

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const link = "https://chainloop.example/u/acme/"

func TestControlPlane(t *testing.T) {
	t.Parallel()
	root, err := tools.Checkout()
	require.NoError(t, err)
	standIn := t.TempDir()
	build := exec.Command("go", "build", "-o", filepath.Join(standIn, "chainloop"), "./controlplane/internal/standin")
	build.Dir = filepath.Join(root, "evidence")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	for name, test := range map[string]func(*testing.T, tools.World){
		"upload": upload, "retry": retry, "required": required, "dry run": dryRun, "modes": modes,
		"run": wrappedRun, "logged out": loggedOut, "small and old backend": smallAndOld,
		"the attested commit": attestedCommit, "typo": typo, "down": down, "sha256": sha256Repository,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := tools.NewWorldIn(t, t.TempDir(), tools.Bin(t), standIn)
			test(t, w.With("STANDIN_DIR="+w.Base))
		})
	}
}

func withProject(w tools.World, flags ...string) (tools.World, *fakeclaude.Session) {
	w = recording(w, append(flags, "--project", "shop", "--org", "acme")...)
	s := fakeclaude.Start(w, "Work.")
	turn(w, s, "first.py")
	return w, s
}

func attestations(w tools.World) int {
	entries, _ := os.ReadDir(filepath.Join(w.Base, "pushed"))
	return len(entries)
}

func uploaded(w tools.World, number string) (all string) {
	for _, content := range stored(w.T, filepath.Join(w.Base, "pushed", number)) {
		all += content
	}
	return all
}

func upload(t *testing.T, w tools.World) {
	w, s := withProject(w)
	p := planter{map[string]string{}}
	s.Prompt(p.everyKind("prompt"))
	plantSpecs(w, s, p)
	plantSkill(w, s, p)
	other := fakeclaude.Start(w, "Work too.")
	turn(w, other, "second.py")
	pushed := w.With("CHAINLOOP_TRACE_NO_REDACT=1").Must("git", "push")
	assert.Contains(t, pushed.Stderr, "Trace: stored the evidence of 2 sessions, uploaded 2 sessions to Chainloop: "+link+"workflow-runs/")
	require.Equal(t, 1, attestations(w))
	assert.Contains(t, uploaded(w, "1"), document(t, stored(t, setDir(w, s))))
	assert.Contains(t, uploaded(w, "1"), other.ID)
	p.assertNoneIn(t, stored(t, w.Path("../pushed")))
	p.assertNoneIn(t, map[string]string{"the CLI's arguments": w.Read("../calls.log")})
	w.Must("trace", "sync")
	assert.Equal(t, 1, attestations(w), "nothing is sent twice")
}

func retry(t *testing.T, w tools.World) {
	w, s := withProject(w)
	assert.Contains(t, w.With("STANDIN_FAIL=push").Must("git", "push", "-q").Stderr, "tried again")
	assert.DirExists(t, setDir(w, s))
	require.Zero(t, attestations(w))
	w.Commit("A commit with no session")
	assert.Contains(t, w.Must("git", "push").Stderr, link)
	assert.Contains(t, uploaded(w, "1"), s.ID)

	turn(w, s, "second.py")
	w.With("STANDIN_FAIL=init").Git("push", "-q")
	assert.Equal(t, 1, w.With("STANDIN_FAIL=add").Run("trace", "sync").Code)
	assert.Contains(t, w.Must("trace", "sync").Stderr, link)
	assert.Contains(t, uploaded(w, "2"), "second.py")
}

func required(t *testing.T, w tools.World) {
	w, _ = withProject(w, "--require-trace")
	before := w.Git("ls-remote", "origin")
	assert.NotZero(t, w.With("STANDIN_FAIL=push").Run("git", "push", "-q").Code)
	assert.Equal(t, before, w.Git("ls-remote", "origin"))
	w.Git("push", "-q")
	assert.Equal(t, 1, attestations(w))
}

func dryRun(t *testing.T, w tools.World) {
	w, _ = withProject(w)
	w.Git("config", "alias.try", "push --dry-run")
	for _, command := range []string{"git push --dry-run", "git push -n", "git push -qn origin main", "git -C . push origin --dry", "git try"} {
		w.Sh(command)
		require.Zero(t, attestations(w), command)
	}
	w.Git("push", "-q")
	assert.Equal(t, 1, attestations(w))
}

func modes(t *testing.T, w tools.World) {
	w, s := withProject(w)
	w.With("STANDIN_FAIL=push").Git("push", "-q")
	w.Must("trace", "init", "--local")
	w.Commit("Keep the evidence here")
	private := fakeclaude.Start(w, "Work in private.")
	turn(w, private, "second.py")
	w.Git("push", "-q")
	w.Must("trace", "sync")
	assert.DirExists(t, setDir(w, private))
	require.Zero(t, attestations(w))

	w.Must("trace", "init", "--project", "shop", "--org", "acme")
	w.Git("commit", "-qam", "Switch back")
	turn(w, s, "third.py")
	w.Git("push", "-q")
	assert.Contains(t, uploaded(w, "1"), "third.py")
	assert.NotContains(t, uploaded(w, "1"), "in private")
}

func wrappedRun(t *testing.T, w tools.World) {
	// A claude that only fires the start hook of the settings that it is given.
	w.Write("../agent/claude", `#!/bin/sh
while [ "$1" != --settings ]; do shift; done
if [ -f "$2" ]; then cat "$2"; else echo "$2"; fi | tr -d '\n' | sed 's/.*"command": *"\([^"]*\)".*/\1/' > ../hook
echo '{"type":"user","message":{"role":"user","content":"Wrapped work."}}' > ../run.jsonl
printf '{"session_id":"wrapped","hook_event_name":"SessionStart","cwd":"%s","transcript_path":"%s/run.jsonl"}' "$PWD" "$STANDIN_DIR" | sh ../hook
`)
	require.NoError(t, os.Chmod(w.Path("../agent/claude"), 0o755))
	ran := w.Must("trace", "run", "--project", "shop", "--org", "acme", "--", w.Path("../agent/claude"))
	require.Contains(t, ran.Stderr, link)
	assert.Contains(t, uploaded(w, "1"), "Wrapped work.")
	assert.Empty(t, w.Git("status", "--porcelain"))
}

func loggedOut(t *testing.T, w tools.World) {
	w, _ = withProject(w)
	start := func(w tools.World) string { return fakeclaude.In(w).Fire("SessionStart", fields{"source": "startup"}) }
	assert.NotContains(t, start(w), "auth login")
	assert.Contains(t, start(w.With("STANDIN_MODE=expired")), "auth login")
	assert.NotContains(t, start(w.With("STANDIN_HANG=describe")), "auth login")
}

func smallAndOld(t *testing.T, w tools.World) {
	w, s := withProject(w)
	for range 30 {
		s.Result(s.Ask("Read", fields{}), strings.Repeat("ordinary words ", 2000), false)
	}
	assert.Contains(t, w.With("STANDIN_MODE=inline august").Must("git", "push").Stderr, link)
	assert.Less(t, len(uploaded(w, "1")), 500<<10)
	assert.Greater(t, len(document(t, stored(t, setDir(w, s)))), 500<<10)
}

func attestedCommit(t *testing.T, w tools.World) {
	w, s := withProject(w)
	p := planter{map[string]string{}}
	pushed := w.Git("rev-parse", "HEAD")
	w.Git("remote", "add", "mirror", "deploy@git.example:team/shop.git")
	w.Git("remote", "add", "hub", "https://dev:password-of-the-remote@git.example/team/shop.git")
	w.Git("switch", "-qc", "private")
	w.Commit("Not for this push")
	w.Git("push", "-q", "origin", "main")
	head := w.Read("../pushed/1/git.head")
	assert.True(t, strings.HasPrefix(head, pushed), head)
	assert.Contains(t, head, "ssh://git.example/team/shop.git")
	assert.NotContains(t, uploaded(w, "1"), "Not for this push")
	assert.NotContains(t, uploaded(w, "1"), "password-of-the-remote")

	s.Write("second.py", "second = 2\n")
	w.Commit("Work\n\n" + strings.ReplaceAll(p.everyKind("message"), "\x00", ""))
	w.Git("push", "-q")
	assert.Empty(t, w.Read("../pushed/2/git.head"))
	p.assertNoneIn(t, stored(t, w.Path("../pushed")))
}

func typo(t *testing.T, w tools.World) {
	refused := w.Run("trace", "init", "--claude", "--project", "My_Shop")
	assert.Equal(t, 2, refused.Code)
	assert.Contains(t, refused.Stderr, "lower-case")
	w, _ = withProject(w)
	w.Write(".chainloop.yml", strings.Replace(w.Read(".chainloop.yml"), "shop", "My_Shop", 1))
	assert.Contains(t, w.Must("git", "push", "-q").Stderr, "lower-case")
	assert.Contains(t, w.Run("trace", "doctor").Stdout, "lower-case")
	w.Must("trace", "init", "--project", "my-shop")
	w.Must("trace", "sync")
	assert.Equal(t, 1, attestations(w))
	assert.Contains(t, w.Read("../calls.log"), "--project my-shop")
}

func down(t *testing.T, w tools.World) {
	w, _ = withProject(w, "--require-trace")
	for _, fault := range []string{"STANDIN_MODE=down", "STANDIN_HANG=describe"} {
		assert.Contains(t, w.With(fault).Run("git", "push", "-q").Stderr, "the push is blocked")
	}
	assert.NotContains(t, w.Read("../calls.log"), "attestation", "no command that retries was started")
	w.Must("trace", "sync")
	assert.Equal(t, 1, attestations(w))
}

func sha256Repository(t *testing.T, w tools.World) {
	w.Sh("git init -q --object-format=sha256 ../new && git init -q --bare --object-format=sha256 ../new.git && git -C ../new remote add origin ../new.git")
	w, _ = withProject(w.At("../new"))
	w.Git("push", "-q")
	assert.Equal(t, 1, attestations(w))
}
