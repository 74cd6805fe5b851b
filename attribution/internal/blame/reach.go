package blame

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Reach knows, for the first commits of a history, which lines of which versions may have a known owner.
// Commits are added parents first.
type Reach struct {
	// commits has those that were added. One is true if any version had owners by then.
	commits map[string]bool
	// owned has the 1-based lines of each version that has some.
	owned map[record.Source][]int
	// inPlace has, for the commits that leave those lines in place, a record of just them.
	inPlace map[string]*Resolved
}

// NewReach returns one that knows no commit.
func NewReach() *Reach {
	return &Reach{commits: map[string]bool{}, owned: map[record.Source][]int{}, inPlace: map[string]*Resolved{}}
}

// Add takes a commit with its record. IsInferred means that any line that it adds may have an inferred owner.
func (r *Reach) Add(ctx context.Context, history History, commit *objects.Commit, resolved *Resolved, isInferred bool) {
	if !history.Notes.Has(ctx, commit.ID) {
		hasOwners := func(path, old string) bool { return len(r.ownedIn(path, old)) > 0 }
		resolved = inPlaceFirst(ctx, history.Objects, commit, resolved, hasOwners)
	}
	r.add(commit.ID, resolved.Record.Files, isInferred)
}

func (r *Reach) add(commit string, files []record.File, isInferred bool) {
	for _, file := range files {
		version := record.Source{Path: file.Path, Blob: file.Blob}
		owned := r.owned[version]
		for _, span := range file.Added {
			for line := span.Start; line <= span.End && (isInferred || span.Kind != record.Unknown); line++ {
				owned = append(owned, line)
			}
		}
		for _, kept := range file.Kept {
			source := r.ownedIn(kept.Source.Path, kept.Source.Blob)
			first, _ := slices.BinarySearch(source, kept.From)
			end, _ := slices.BinarySearch(source, kept.From+kept.End-kept.Start+1)
			for _, line := range source[first:end] {
				owned = append(owned, kept.Start+line-kept.From)
			}
		}
		if len(owned) > 0 {
			slices.Sort(owned)
			r.owned[version] = slices.Compact(owned)
		}
	}
	r.commits[commit] = len(r.owned) > 0
}

// AddInPlace takes a commit that gives no owners itself, without reading its files that have none.
// It gives false if an owned line may have moved, which only the commit's record can tell.
func (r *Reach) AddInPlace(ctx context.Context, store *objects.Store, commit *objects.Commit) bool {
	if len(r.owned) == 0 {
		r.add(commit.ID, nil, false)
		return true
	}
	changes, err := store.Changes(ctx, commit)
	if err != nil || len(commit.Parents) > 1 {
		return false
	}
	var files []record.File
	for _, change := range changes {
		owned := r.ownedIn(change.Path, change.Old)
		if len(owned) == 0 {
			continue
		}
		file, keepsAll := keptInPlace(ctx, store, change, owned)
		if !keepsAll {
			return false
		}
		files = append(files, file)
	}
	r.add(commit.ID, files, false)
	r.inPlace[commit.ID] = &Resolved{Record: &record.Record{Files: files}, Basis: Unrecorded, Partial: true}
	return true
}

// keptInPlace returns an entry with a range for each of some old lines that stays in place, and whether all do.
func keptInPlace(ctx context.Context, store *objects.Store, change objects.Change, wanted []int) (file record.File, keepsAll bool) {
	kept := map[int]bool{} // A line that is split has several ranges.
	file = record.File{Path: change.Path, Old: change.Old, Blob: change.New}
	source := record.Source{Path: change.Path, Blob: change.Old}
	for j, i := range inPlace(ctx, store, change) {
		if _, isWanted := slices.BinarySearch(wanted, i+1); isWanted {
			file.Kept = append(file.Kept, record.Kept{Start: j + 1, End: j + 1, Source: source, From: i + 1})
			kept[i] = true
		}
	}
	return file, len(kept) == len(wanted)
}

func (r *Reach) ownedIn(path, blob string) []int {
	return r.owned[record.Source{Path: path, Blob: blob}]
}

// includes reports whether any file of a commit may have owners.
func (r *Reach) includes(commit string) bool {
	hasOwners, added := r.commits[commit]
	return hasOwners || !added
}

// dropUnknown takes out those of a commit's files that are sure to have no owners.
func (r *Reach) dropUnknown(commit string, files runs) {
	if _, added := r.commits[commit]; !added {
		return
	}
	for path, v := range files {
		if len(r.ownedIn(path, v.blob)) == 0 {
			delete(files, path)
		}
	}
}

// Known is [Surviving] for all of history. It may leave out lines that are unknown.
func Known(ctx context.Context, tracer Tracer, tip *objects.Commit, paths []string, reach *Reach) ([][]Alive, error) {
	s := newSurvey(ctx, tracer, tip, paths)
	reach.dropUnknown(tip.ID, s.open[tip.ID])
	return s.run(ctx, reach.includes, func(ctx context.Context, commit *objects.Commit, files runs) error {
		if own, _ := s.Records.Own(ctx, commit.ID); own != nil || len(commit.Parents) == 0 {
			return s.visitRuns(ctx, commit, files)
		}
		return s.visitUnrecorded(ctx, commit, files, reach)
	})
}

// visitUnrecorded works out a commit's record only if an open file that may have owners needs it.
func (s *survey) visitUnrecorded(ctx context.Context, commit *objects.Commit, files runs, reach *Reach) error {
	changes, err := s.Objects.Changes(ctx, commit)
	if err != nil {
		return s.visitRuns(ctx, commit, files)
	}
	changed := s.passOnExcept(ctx, commit, files, pathsOf(changes))
	reach.dropUnknown(commit.ID, changed)
	if len(changed) == 0 {
		return nil
	}
	resolved := reach.inPlace[commit.ID]
	if resolved == nil {
		whole, err := s.Records.Best(ctx, commit, "")
		if err != nil {
			return err
		}
		isOpen := func(path, _ string) bool { return changed[path] != nil }
		resolved = inPlaceFirst(ctx, s.Objects, commit, whole, isOpen)
	}
	s.followRuns(ctx, commit, resolved, changed)
	return nil
}
