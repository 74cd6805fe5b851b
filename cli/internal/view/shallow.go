package view

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/tracecore/workspace"
)

// Shallow says what is wrong with an answer that reaches the end of a shallow clone.
const Shallow = "This clone is shallow, so older commits are missing: run git fetch --unshallow."

// shallowEnds returns the commits whose parents the clone lacks.
func shallowEnds(w workspace.Workspace) []string {
	list, _ := os.ReadFile(filepath.Join(w.CommonDir, "shallow")) // A whole clone has no such file.
	return strings.Fields(string(list))
}

// CutShort reports whether a history ends only because the clone does.
func CutShort(w workspace.Workspace, history *stats.History) bool {
	ends := shallowEnds(w)
	return slices.ContainsFunc(history.Commits, func(commit stats.Commit) bool { return slices.Contains(ends, commit.ID) })
}

// olderThanClone reports whether lines were followed to the end of a shallow clone, where git puts all older ones.
func (o owned) olderThanClone(r attribution.Range) bool {
	return r.Kind == attribution.Unknown && slices.Contains(o.shallowEnds, r.Commit)
}
