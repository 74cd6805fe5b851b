// Package drafts is the stored list of what a session lately wrote outside every recorded checkout.
// A later command may bring that text in, and so may a person.
package drafts

import (
	"slices"

	"github.com/trace/trace/attribution/internal/folder"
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
	var found []Draft
	for _, path := range folder.LatestFirst(Dir(w)) {
		var list List
		if workspace.ReadJSON(path, opencall.Version, &list) != nil {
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
