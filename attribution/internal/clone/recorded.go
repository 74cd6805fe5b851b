package clone

import (
	"bytes"
	"os"

	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// A commit whose note is lost looks like one that the hooks missed. But its claims
// are used up, so to record it again would give an agent's lines to the person.

const (
	// recordedFile has a line for each commit that this clone has recorded. Its name holds its version.
	recordedFile = "recorded-1"
	shortID      = 16
)

func noteRecorded(ws workspace.Workspace, written []notes.Note) error {
	var list []byte
	for _, note := range written {
		list = append(list, note.Record.Commit[:shortID]+"\n"...)
	}
	return files.Append(statePath(ws, recordedFile), list)
}

// everRecorded returns a test for the commits that this clone has recorded.
func everRecorded(ws workspace.Workspace) func(commit string) bool {
	list, _ := os.ReadFile(statePath(ws, recordedFile)) // There may be none yet.
	ids := make(map[string]bool, len(list)/shortID)
	for id := range bytes.FieldsSeq(list) {
		ids[string(id)] = true
	}
	return func(commit string) bool { return ids[commit[:shortID]] }
}
