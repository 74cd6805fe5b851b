package assign

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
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
// matter only for lines that may have moved: it gives false if there are any.
func (r *Resolver) deriveFile(ctx context.Context, commit *objects.Commit, path string) (*blame.Resolved, bool) {
	d, ok := narrowDraft(ctx, r.history, commit, func(c objects.Change) bool { return c.Path == path })
	if !ok || len(d.changes) == 1 || len(d.files) == 0 {
		return nil, false
	}
	d.only = path
	d.versions = &r.versions
	if !d.addRelated(ctx, d.files[0]) || d.Assign(ctx, derivation()) != nil {
		return nil, false
	}
	moved := func(kept record.Kept) bool { return kept.Source.Path != path }
	resolved := d.resolved()
	resolved.Partial = true
	return resolved, !slices.ContainsFunc(resolved.Record.Files[0].Kept, moved)
}

// addRelated reads the changed files that may lose a line which one file gains, or gain one that it loses.
// It gives false if so many may have come from one that the rest of the commit decides.
func (d *Draft) addRelated(ctx context.Context, own *file) bool {
	alone := d.carrier()()
	fresh := alone[0].Fresh()
	gained := keysAt(own.new, fresh)
	lost := keysAt(own.old, alone[0].Removed())
	others := slices.DeleteFunc(slices.Clone(d.changes), func(c objects.Change) bool {
		return c.Old == "" || c.Path == own.Path || d.excludedByName(ctx, c) != ""
	})
	d.differences = d.history.Objects.Differences(ctx, others)
	for _, change := range others {
		other := d.differences[change]
		given := keysIn(other.Old, gained)
		if len(given) > 0 && lines.MayHaveMoved(own.new, fresh, given) {
			return false
		}
		if other.Missing || len(given) > 0 || len(keysIn(other.New, lost)) > 0 {
			d.addFile(ctx, change)
		}
	}
	if len(d.files) == 1 {
		d.carried = func() []lines.Carried { return alone }
	}
	slices.SortFunc(d.files, func(a, b *file) int { return strings.Compare(a.Path, b.Path) })
	return true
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

// keysIn returns those of some keys that a text has, in any style.
func keysIn(text lines.Text, keys map[string]bool) map[string]bool {
	found := map[string]bool{}
	for _, key := range text {
		if key = lines.Unstyled(key); keys[key] {
			found[key] = true
		}
	}
	return found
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
	return d.Assign(ctx, derivation()) != nil || d.derived
}
