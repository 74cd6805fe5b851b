// Package drafts is the stored list of what a session lately wrote outside every recorded checkout.
// A later command may bring that text in, and so may a person.
package drafts

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// List is one session's drafts, oldest first.
type List struct {
	Version int     `json:"version"`
	Drafts  []Draft `json:"drafts"`
}

// Draft is the model's text for one file.
type Draft struct {
	Path    string          `json:"path"`
	Content journal.Content `json:"content"`
}

// Dir is the folder of a clone's lists.
func Dir(w workspace.Workspace) string { return w.Private("drafts") }

// Latest returns some drafts of the sessions that wrote last. It leaves out what it cannot read.
func Latest(w workspace.Workspace, most int) []Draft {
	entries, _ := os.ReadDir(Dir(w)) // Most clones have none.
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return written[b.Name()].Compare(written[a.Name()]) })
	var found []Draft
	for _, entry := range entries {
		var list List
		if workspace.ReadJSON(filepath.Join(Dir(w), entry.Name()), opencall.Version, &list) != nil {
			continue
		}
		slices.Reverse(list.Drafts)
		found = append(found, list.Drafts...)
		if len(found) >= most {
			return found[:most]
		}
	}
	return found
}
