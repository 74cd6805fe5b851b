package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
)

// Matching all files of a commit is dear, and most questions concern few of them.

// narrowDraft reads only some of the changes of a commit with one parent.
func narrowDraft(ctx context.Context, history blame.History, commit *objects.Commit, wanted func(objects.Change) bool) (*Draft, bool) {
	if len(commit.Parents) != 1 {
		return nil, false
	}
	parent, err := history.Objects.Commit(ctx, commit.Parents[0])
	if err != nil {
		return nil, false
	}
	changes, err := history.Objects.Diff(ctx, parent.Tree, commit.Tree)
	if err != nil {
		return nil, false
	}
	some := slices.DeleteFunc(slices.Clone(changes), func(c objects.Change) bool { return !wanted(c) })
	d := draftOf(ctx, history, commit, parent.Tree, some)
	d.changes = changes
	return d, true
}

// deriveFile leaves out the files that share no changed line with one. They, and other new files,
// matter only as rivals for lines that moved: it gives false if any did.
func (r *Resolver) deriveFile(ctx context.Context, commit *objects.Commit, path string) (*blame.Resolved, bool) {
	d, ok := narrowDraft(ctx, r.history, commit, func(c objects.Change) bool { return c.Old != "" || c.Path == path })
	if !ok || len(d.changes) == 1 {
		return nil, false
	}
	defer d.Release()
	d.narrowTo(path)
	if d.Assign(ctx, derivation()) != nil || len(d.files) == 0 {
		return nil, false
	}
	moved := func(from position) bool { return from.source.Blob != "" && from.source.Path != path }
	resolved := d.resolved()
	resolved.Partial = true
	return resolved, !slices.ContainsFunc(d.files[0].from, moved)
}

func (d *Draft) narrowTo(path string) {
	d.only = path
	at := slices.IndexFunc(d.files, func(f *file) bool { return f.Path == path })
	if at < 0 {
		d.files = nil
		return
	}
	own := d.files[at]
	carried := lines.Carry([]lines.Pair{{Old: own.old, New: own.new}})[0]
	gained := keysAt(own.new, carried.Fresh())
	lost := keysAt(own.old, carried.Removed())
	d.files = slices.DeleteFunc(d.files, func(f *file) bool {
		return f != own && !lines.HasMore(f.old, f.new, gained) && !lines.HasMore(f.new, f.old, lost)
	})
}

// keysAt returns the significant lines at some indexes, in any style.
func keysAt(text lines.Text, indexes []int) map[string]bool {
	keys := map[string]bool{}
	for _, i := range indexes {
		if lines.Significant(text[i]) {
			keys[lines.Unstyled(text[i])] = true
		}
	}
	return keys
}

// MayHaveOwners reports whether a commit has a record, or may derive one. It reads only files that records name.
func MayHaveOwners(ctx context.Context, history blame.History, commit *objects.Commit) bool {
	if own, _ := history.Records.Own(ctx, commit.ID); own != nil {
		return true
	}
	if history.Notes.Predates(ctx, commit) {
		return false
	}
	changes, err := history.Objects.Changes(ctx, commit)
	if err != nil || mayFollowRename(ctx, history, commit) {
		return true
	}
	if !coversRecord(ctx, history, commit, changes) {
		return false
	}
	isRecorded := func(c objects.Change) bool { return len(recordsOf(ctx, history, commit, c.Path, 1)) > 0 }
	d, ok := narrowDraft(ctx, history, commit, isRecorded)
	if !ok {
		return true
	}
	defer d.Release()
	return d.Assign(ctx, derivation()) != nil || d.derived
}
