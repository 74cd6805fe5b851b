//go:build linux

package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// hookManager sets up a real one so that it logs its commit-msg and pre-push hooks to ../ran.
type hookManager struct {
	program, install string
	files            map[string]string
}

var hookManagers = []hookManager{
	{"husky", "husky", map[string]string{
		".husky/commit-msg": "echo commit-msg >> ../ran\n",
		".husky/pre-push":   "echo pre-push >> ../ran\n",
	}},
	{"lefthook", "lefthook install", map[string]string{
		"lefthook.yml": "commit-msg:\n  jobs:\n    - run: echo commit-msg >> ../ran\npre-push:\n  jobs:\n    - run: echo pre-push >> ../ran\n",
	}},
	{"pre-commit", "pre-commit install -t commit-msg -t pre-push", map[string]string{
		".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n" +
			"  - {id: a, name: a, language: system, always_run: true, pass_filenames: false, stages: [commit-msg], entry: sh -c 'echo commit-msg >> ../ran'}\n" +
			"  - {id: b, name: b, language: system, always_run: true, pass_filenames: false, stages: [push], entry: sh -c 'echo pre-push >> ../ran'}\n",
	}},
}

var husky = hookManagers[0]

func (m hookManager) world(t *testing.T) tools.World {
	program, err := exec.LookPath(filepath.Join(os.Getenv("TRACE_TEST_HOOK_MANAGERS"), m.program))
	if err != nil {
		program, err = exec.LookPath(m.program)
	}
	node, nodeErr := exec.LookPath("node")
	if err != nil || nodeErr != nil {
		t.Skipf("%s is not installed: see .ci/tools.sh", m.program)
	}
	w := tools.NewWorldIn(t, t.TempDir(), tools.Bin(t), filepath.Dir(program), filepath.Dir(node))
	for name, content := range m.files {
		w.Write(name, content)
	}
	return w
}

func TestRealHookManagers(t *testing.T) {
	for _, manager := range hookManagers {
		for order, steps := range map[string]string{
			"installed first": manager.install + " && trace init --claude",
			"installed last":  "trace init --claude && " + manager.install,
			"installed again": manager.install + " && trace init --claude && " + manager.install,
		} {
			t.Run(manager.program+" "+order, func(t *testing.T) {
				t.Parallel()
				w := manager.world(t)
				w.Sh(steps)
				s := fakeclaude.Start(w, "Work.")
				s.Write("first.py", code("first"))
				goesOn(w, s)
				assert.Contains(t, w.Git("log", "-1", "--format=%B"), s.ID)
				assert.Equal(t, "commit-msg\npre-push\n", w.Read("../ran"))

				w.Must("trace", "uninstall")
				w.Commit("Without Trace")
				assert.Equal(t, "commit-msg\npre-push\ncommit-msg\n", w.Read("../ran"))
				assert.Empty(t, w.Run("grep", "-rl", "trace-hook", ".git/hooks", ".husky").Stdout)
			})
		}
	}
}

// setUp returns a world in which the manager and Trace are installed, committed and pushed.
func (m hookManager) setUp(t *testing.T, flags string) tools.World {
	w := m.world(t)
	w.Sh(m.install + " && trace init --claude " + flags)
	w.Commit("chore: set up")
	w.Sh("git push -q && : > ../ran")
	return w
}

func TestASessionInAWorktreeLeavesHuskysHooksRunning(t *testing.T) {
	t.Parallel()
	w := husky.setUp(t, "")
	w.Git("worktree", "add", "-q", "../second", "-b", "second")
	second := w.At("../second")
	s := fakeclaude.Start(second, "Work.")
	s.Write("first.py", code("first"))
	second.Commit("Work")
	assert.Equal(t, "first.py", second.Git("diff", "--name-only", "main"))
	assert.Contains(t, second.Git("log", "-1", "--format=%B"), s.ID)
	w.Sh("git merge -q second && git push -q")
	assert.Equal(t, "pre-push\n", w.Read("../ran"))

	w.Must("trace", "uninstall")
	assert.NoDirExists(t, second.Path(".husky/_"))
}

func TestAManagerThatInstallsAgainCostsNoEvidence(t *testing.T) {
	for _, manager := range hookManagers {
		t.Run(manager.program+" in a call of its own", func(t *testing.T) {
			t.Parallel()
			w := manager.setUp(t, "")
			s := fakeclaude.Start(w, "Work.")
			s.Write("first.py", code("first"))
			s.Sh(manager.install)
			goesOn(w, s)
			assert.Contains(t, w.Git("log", "-1", "--format=%B"), s.ID)
			assert.Equal(t, "commit-msg\npre-push\n", w.Read("../ran"))
		})
		t.Run(manager.program+" just before a push", func(t *testing.T) {
			t.Parallel()
			w := manager.setUp(t, "--share attribution")
			s := fakeclaude.Start(w, "Work.")
			s.Write("first.py", code("first"))
			w.Sh(manager.install + " && git switch -qc topic && git add -A && git commit -qm Work && git push -q origin topic && git switch -q main")
			fakeclaude.Start(w, "Other work.")
			w.Commit("Later")
			w.Git("push", "-q")
			assert.Contains(t, wholeStatement(w, s), w.Git("rev-parse", "topic"))
			assert.NotContains(t, w.Must("git", "push").Stderr, "Trace", "a push is served once")
			mate := w.Clone("mate")
			mate.Sh("git switch -q topic && trace sync")
			assert.Equal(t, "ai", owners(mate, "first.py"))
		})
	}
}

func TestAPushSaysOneLineOrNone(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	fakeclaude.Start(w, "Work too.").Write("second.py", code("second"))
	w.Commit("Work")
	said := w.Must("git", "push").Stderr
	assert.Contains(t, said, "Trace: stored the evidence of 2 sessions\n")
	assert.Equal(t, 1, strings.Count(said, "Trace"))
	s.Write("third.py", code("third"))
	head := w.Commit("More")
	assert.Empty(t, w.Must("git", "push", "-q").Stderr)
	assert.Contains(t, wholeStatement(w, s), head)
}

func TestCommitlintAcceptsTheTrailerOfManySessions(t *testing.T) {
	t.Parallel()
	modules := os.Getenv("TRACE_TEST_COMMITLINT")
	if modules == "" {
		t.Skip("commitlint is not installed: see .ci/tools.sh")
	}
	w := husky.world(t)
	w.Write(".commitlintrc.json", `{"extends": ["`+modules+`/@commitlint/config-conventional/lib/index.js"]}`)
	w.Write(".husky/commit-msg", modules+"/.bin/commitlint --edit \"$1\"\n")
	w.Sh("husky && trace init --claude")
	for _, name := range []string{"first", "second", "third"} {
		fakeclaude.Start(w, "Work.").Write(name+".py", code(name))
	}
	w.Commit("feat: work")
	w.Git("commit", "-q", "--amend", "--no-edit")
	assert.Equal(t, 3, strings.Count(w.Git("log", "-1", "--format=%(trailers)"), "Chainloop-Trace-Sessions: "))
	assert.NotZero(t, w.Run("git", "commit", "-q", "--allow-empty", "-m", "No type").Code, "commitlint runs")
}
