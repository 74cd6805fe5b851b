package checkup

import (
	"os"
	"path/filepath"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

func checkJujutsu(w workspace.Workspace) []agent.Problem {
	if _, err := os.Stat(filepath.Join(w.Root, ".jj")); err != nil {
		return nil
	}
	return note("jj runs no git hooks. Blame is right all the same, but jj git push stores no evidence and shares no records.",
		"Push with git push, as in: git push origin BOOKMARK.")
}
