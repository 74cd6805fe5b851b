package lessons

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/tools"
)

const (
	lessonCount = 150
	targetRatio = 4
)

// BenchmarkHook reports the median CPU of a hook with 150 lessons, as a multiple of an empty Go program's.
func BenchmarkHook(b *testing.B) {
	empty := cost.EmptyProgram(b)
	for _, hook := range []struct {
		name    string
		command []string
	}{
		{"trace-lessons", []string{"trace-lessons", "hook"}},
		{"trace-hook", []string{"sh", "-c", "trace-hook claude-code 2>/dev/null || true"}},
	} {
		for _, owner := range []string{"personal", "team"} {
			for _, outcome := range []string{"miss", "hint"} {
				b.Run(hook.name+"/"+owner+"/"+outcome, func(b *testing.B) {
					next := calls(stocked(b, owner, hook.name == "trace-hook"), hook.command, outcome == "hint")
					cost.Report(b, cost.Ratio(b, lessonCount-1, next, empty), targetRatio, "x-empty-program")
				})
			}
		}
	}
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

// calls returns a measure of one more hook. With hint, each delivers another lesson.
func calls(w tools.World, command []string, hint bool) func() time.Duration {
	round := 0
	return func() time.Duration {
		file := "README.md"
		if hint {
			file = fmt.Sprintf("file%03d", round)
		}
		round++
		cmd := w.Input(encode(fields{
			"hook_event_name": "PreToolUse", "session_id": "s", "cwd": w.Dir, "transcript_path": w.Path("../s.jsonl"),
			"tool_name": "Bash", "tool_use_id": fmt.Sprint("call-", round), "tool_input": fields{"command": "cat " + file},
		})).Command(w.T.Context(), command[0], command[1:]...)
		var reply strings.Builder
		cmd.Stdout = &reply
		cpu := cost.CPU(w.T, cmd)
		require.Equal(w.T, hint, strings.Contains(reply.String(), "## Lesson"), reply.String())
		return cpu
	}
}
