package assign

import (
	"context"
	"iter"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// mayDerive reports whether a commit may be recorded commits squashed or rebased, given
// how it differs from its first parent. It goes by paths and reads no file.
// If it gives false, all lines that the commit adds are unknown.
func mayDerive(ctx context.Context, history blame.History, commit *objects.Commit, changes []objects.Change) bool {
	if len(commit.Parents) == 0 || history.Notes.Predates(ctx, commit) {
		return false
	}
	return coversRecord(ctx, history, commit, changes) || mayFollowRename(ctx, history, commit)
}

// coversRecord reports whether a commit changes the paths at which an earlier record did its work.
func coversRecord(ctx context.Context, history blame.History, commit *objects.Commit, changes []objects.Change) bool {
	changed := make(map[string]bool, len(changes))
	for _, c := range changes {
		changed[c.Path] = true
	}
	for _, c := range changes {
		if slices.ContainsFunc(recordsOf(ctx, history, commit, c.Path, DeepSearch), func(r *record.Record) bool { return liesIn(r, changed) }) {
			return true
		}
	}
	return false
}

// mayFollowRename reports whether a commit lacks a file of the latest records. It may have been renamed on the branch that they were put on.
func mayFollowRename(ctx context.Context, history blame.History, commit *objects.Commit) bool {
	for range lackedBy(ctx, history, commit, recordsOf(ctx, history, commit, "", mostCandidates)) {
		return true
	}
	return false
}

// lackedBy yields the files that some records changed and a commit lacks.
func lackedBy(ctx context.Context, history blame.History, commit *objects.Commit, records []*record.Record) iter.Seq[recordedFile] {
	return func(yield func(recordedFile) bool) {
		for _, r := range records {
			for n := range r.Files {
				entry := &r.Files[n]
				isEdit := entry.Old != "" && entry.Blob != ""
				if isEdit && !history.Objects.Holds(ctx, commit, entry.Path) && !yield(recordedFile{r, entry}) {
					return
				}
			}
		}
	}
}

// liesIn reports whether a good part of a record's work is at some paths. Later commits
// may have undone the rest, and a file that it created elsewhere may have been a draft.
func liesIn(r *record.Record, paths map[string]bool) bool {
	inside := 0
	outside := 0
	for _, entry := range r.Files {
		size := countLines(entry.Added) + countLines(entry.Removed)
		if paths[entry.Path] {
			inside += size
		} else if entry.Old != "" && entry.Blob != "" {
			outside += size
		}
	}
	return 3*inside >= outside
}

// recordsOf returns the latest records that hold a path, or any path for "", and are not newer than a commit.
func recordsOf(ctx context.Context, history blame.History, commit *objects.Commit, path string, most int) []*record.Record {
	ids := history.Notes.OfPath(ctx, path, commit.Committer.Time+notes.ClockSlack, most)
	history.Notes.Prefetch(ctx, ids)
	var records []*record.Record
	for _, id := range ids {
		if note := history.Notes.Of(ctx, id); note.Whole() && id != commit.ID {
			records = append(records, note.Record)
		}
	}
	return records
}

// recordsOf leaves out the commits that were built on this one.
func (d *Draft) recordsOf(ctx context.Context, path string, most int) []*record.Record {
	isLater := func(r *record.Record) bool { return r.Time >= d.commit.Committer.Time && d.isAncestorOf(ctx, r.Commit) }
	return slices.DeleteFunc(recordsOf(ctx, d.history, d.commit, path, most), isLater)
}

// isAncestorOf reports whether another commit was built on the draft's. Times cannot tell, since clocks differ.
func (d *Draft) isAncestorOf(ctx context.Context, id string) bool {
	if id == d.commit.ID {
		return true
	}
	if known, ok := d.descendants[id]; ok {
		return known
	}
	commit, err := d.history.Objects.Commit(ctx, id)
	descends := err == nil && commit.Committer.Time >= d.commit.Committer.Time &&
		slices.ContainsFunc(commit.Parents, func(parent string) bool { return d.isAncestorOf(ctx, parent) })
	d.descendants[id] = descends
	return descends
}
