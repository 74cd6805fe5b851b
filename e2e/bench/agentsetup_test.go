package bench

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func BenchmarkHookPersonal(b *testing.B) {
	for _, setUp := range []string{"private", "global"} {
		b.Run(setUp, func(b *testing.B) {
			w := repository(b, smallRepository)
			w.Must("trace", "uninstall", "--yes")
			w.Commit("Remove trace")
			w.Must("trace", "init", "--claude", "--"+setUp)
			cheapHooks(b, w, fakeclaude.Start(w, "Work."))
		})
	}
}

// The hook and the empty program start from the same shell command, with the same payload.
func BenchmarkHookLeftOut(b *testing.B) {
	w := tools.NewWorld(b)
	w.Must("trace", "init", "--claude", "--global", "--leave-out", w.Dir)
	w.Write("../empty/main.go", "package main\n\nfunc main() {}\n")
	empty := w.Path("../empty/trace-hook")
	cost.CPU(b, exec.Command("cp", cost.Install(b, w.Path("../empty/main.go")), empty))

	s := fakeclaude.In(w)
	payload := s.Payload("PreToolUse", fakeclaude.Fields{"tool_name": "Bash", "tool_use_id": "1", "tool_input": fakeclaude.Fields{"command": "make"}})
	command := s.Commands("PreToolUse", "Bash")[0]
	measure := func(bin string) func() time.Duration {
		return func() time.Duration {
			hook := s.Hook(command, payload)
			hook.Env = append(hook.Env, "PATH="+bin)
			return cost.CPU(b, hook)
		}
	}
	cost.Report(b, cost.Ratio(b, 301, measure(tools.Bin(b)), measure(filepath.Dir(empty))), 1.5, "x-empty-program")
}
