package notes

import (
	"context"
	"strings"

	"github.com/trace/trace/attribution/record"
)

// link notes a commit's first parent in its entry, and the changed paths that its record does not list.
// It goes by the trees, so a record that is wrong cannot lead past a change, or to a commit that made none.
func (s *Store) link(ctx context.Context, entry *catalogEntry, r *record.Record) {
	commit, changes, ok := s.objects.StoredChanges(ctx, entry.Commit)
	if !ok {
		return
	}
	var unlisted strings.Builder
	listed := 0
	for _, change := range changes {
		if _, found := r.File(change.Path); found && len(commit.Parents) == 1 {
			listed++
		} else {
			unlisted.WriteString(tag(change.Path))
		}
	}
	if listed == len(r.Files) {
		entry.Parent = commit.Parents[0]
		entry.Unlisted = unlisted.String()
	}
}

// SkipUnchanged follows first parents for as long as the catalog knows that they leave a path alone. It is an [objects.Skip].
func (s *Store) SkipUnchanged(commit, path string) (reached string, arrived bool) {
	saved := s.savedCatalog()
	wanted := tag(path)
	// A damaged file could lead in a circle.
	for range saved.entries {
		entry := saved.entry(commit)
		if entry == nil || entry.Parent == "" || strings.Contains(entry.Unlisted, wanted) {
			break
		}
		if strings.Contains(entry.Names, wanted) {
			return commit, true
		}
		commit = entry.Parent
	}
	return commit, false
}
