// Package lessons tests the built tools' lessons from outside.
package lessons

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

type fields = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// newWorld keeps the personal lessons in the project's sibling folder, data.
func newWorld(t *testing.T) tools.World {
	t.Parallel()
	w := tools.NewWorld(t)
	return w.With("LESSONS_DATA_DIR=" + w.Path("../data"))
}

const manifestPath = "../data/lesson-manifest.json"

const tag = "#lesson\ntool: Bash\ntrigger: make check\nproblem: the check target needs generated files\n" +
	"solution: run make generate first, because a fresh clone does not hold its output\n#/lesson"

func draft(problem string, more ...any) string {
	all := fields{
		"summary": "A stash leaves new files behind", "problem": problem, "tool": "Bash", "trigger": "git stash",
		"solution": "Pass --include-untracked whenever the new ones must be set aside as well.",
	}
	for i := 0; i < len(more); i += 2 {
		all[more[i].(string)] = more[i+1]
	}
	return encode(all)
}
