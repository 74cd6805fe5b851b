package lessons

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

const (
	lessonCount = 150
	targetRatio = 4
)

// BenchmarkHook reports the median CPU of a hook with 150 lessons, as a multiple of an empty Go program's.
func BenchmarkHook(b *testing.B) {
	empty := emptyProgram(b)
	for _, program := range [][]string{{"trace-lessons", "hook"}, {"trace-hook", "claude-code"}} {
		for _, owner := range []string{"personal", "team"} {
			for _, outcome := range []string{"miss", "hint"} {
				b.Run(program[0]+"/"+owner+"/"+outcome, func(b *testing.B) {
					ratio := measure(stocked(b, owner, program[0] == "trace-hook"), empty, program, outcome == "hint")
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(ratio, "x-empty")
					if ratio > targetRatio {
						b.Errorf("%.2f times an empty program, and the target is %d", ratio, targetRatio)
					}
				})
			}
		}
	}
}

func emptyProgram(b *testing.B) string {
	w := tools.NewWorld(b)
	w.Write("empty.go", "package main\n\nfunc main() {}\n")
	out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", w.Path("empty"), w.Path("empty.go")).CombinedOutput()
	require.NoError(b, err, "%s", out)
	return w.Path("empty")
}

func stocked(b *testing.B, owner string, record bool) tools.World {
	w := tools.NewWorld(b)
	if record {
		w.Must("trace", "init", "--claude", "--lessons")
	}
	lessons := fields{}
	for i := range lessonCount {
		lessons[fmt.Sprint("lesson-", i)] = fields{
			"toolNames": []string{"Bash"}, "summary": fmt.Sprint("Lesson ", i), "problem": strings.Repeat("what went wrong ", 20), "solution": strings.Repeat("what to do ", 30),
			"commandRegexSources": []fields{{"source": fmt.Sprintf(`\bcat\s+file%03d\b(?!.*--safe)`, i)}, {"source": fmt.Sprintf(`(run|exec)\s+job%03d`, i)}},
		}
	}
	w.Input(encode(fields{"lessons": lessons})).Must("trace-lessons", "import", fmt.Sprint("--team=", owner == "team"))
	w.Commit("Add lessons")
	return w
}

// measure takes turns with the empty program, so that a change of load affects both.
func measure(w tools.World, empty string, program []string, hint bool) float64 {
	cpu := func(w tools.World, args ...string) (time.Duration, string) {
		command := w.Command(w.T.Context(), args[0], args[1:]...)
		out, err := command.Output()
		require.NoError(w.T, err)
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), string(out)
	}
	var base, spent []time.Duration
	for i := range lessonCount {
		file := "README.md"
		if hint {
			file = fmt.Sprintf("file%03d", i)
		}
		fed := w.Input(encode(fields{
			"hook_event_name": "PreToolUse", "session_id": "s", "cwd": w.Dir, "transcript_path": w.Path("../s.jsonl"),
			"tool_name": "Bash", "tool_use_id": fmt.Sprint("call-", i), "tool_input": fields{"command": "cat " + file},
		}))
		idle, _ := cpu(fed, empty)
		took, reply := cpu(fed, program...)
		require.Equal(w.T, hint, strings.Contains(reply, "## Lesson"), reply)
		base, spent = append(base, idle), append(spent, took)
	}
	slices.Sort(base)
	slices.Sort(spent)
	return float64(spent[lessonCount/2]) / float64(base[lessonCount/2])
}
