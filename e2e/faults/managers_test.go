//go:build linux

package faults

import (
	"os"
	"os/exec"
	"path/filepath"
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
