package assign

import (
	"cmp"
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/record"
)

const (
	// mostCandidates bounds the versions that one file is compared with.
	mostCandidates = 32
	// maxRebuilt bounds the lines that untrusted records can make us hold for one file.
	maxRebuilt = 8 << 20
)

// search looks for one file's unassigned lines in the records of other commits.
type search struct {
	notes    *notes.Store
	deriving bool
	draft    *Draft
	file     *file
	depth    int
	budget   int
	versions map[record.Source]*digested
	chain    []record.Source // the versions being rebuilt
	old, new lines.Text
	// sought are the lines that were unassigned at the start. Those that one record explains still count towards a match with the next.
	sought []int
}

// fromOtherRecords gives unassigned lines the owners that they have in other records, whose commits may be gone.
func fromOtherRecords(ctx context.Context, d *Draft, e Evidence) error {
	if e.SearchDepth == 0 {
		return nil
	}
	for _, f := range d.files {
		seeksRemovals := e.Rewritten && len(f.removed) > 0
		if len(f.unassigned) == 0 && !seeksRemovals {
			continue
		}
		if d.history.Notes.Predates(ctx, d.commit) {
			return nil
		}
		s := search{
			notes: d.history.Notes, deriving: e.Deriving, draft: d, file: f, depth: e.SearchDepth,
			budget: maxRebuilt, versions: map[record.Source]*digested{}, sought: slices.Clone(f.unassigned),
		}
		candidates := s.entries(ctx, f.Path, s.depth)
		if e.Rewritten {
			s.matchRemovals(candidates)
		}
		s.try(ctx, candidates)
		if e.Rewritten && f.new.CountSignificant(f.unassigned) > 0 {
			// The file may have been renamed on the branch that the lines were put on.
			s.try(ctx, s.entriesOfAbsentPaths(ctx))
		}
	}
	return nil
}

func (s *search) entriesOfAbsentPaths(ctx context.Context) []record.File {
	return slices.DeleteFunc(s.entries(ctx, "", mostCandidates), func(entry record.File) bool {
		blob, _ := s.draft.history.Objects.Blob(ctx, s.draft.commit.Tree, entry.Path)
		return blob != ""
	})
}

// entries returns a path's entries in the latest records, or those of all paths for "".
func (s *search) entries(ctx context.Context, path string, most int) []record.File {
	commits := s.notes.OfPath(ctx, path, s.draft.commit.Committer.Time+notes.ClockSlack, most)
	s.notes.Prefetch(ctx, commits)
	var found, partial []record.File
	for _, commit := range commits {
		n := s.notes.Of(ctx, commit)
		if !n.Whole() || commit == s.draft.commit.ID {
			continue
		}
		if path == "" {
			found = append(found, n.Record.Files...)
		} else if entry, ok := n.Record.File(path); ok && addsUnknown(entry) {
			partial = append(partial, entry)
		} else if ok {
			found = append(found, entry)
		}
	}
	return append(found, partial...)
}

func (s *search) try(ctx context.Context, candidates []record.File) {
	f := s.file
	if len(candidates) == 0 || len(f.unassigned) == 0 {
		return
	}
	wanted := map[string]bool{}
	for _, j := range f.unassigned {
		wanted[lines.Sum(f.new[j])] = lines.Significant(f.new[j]) || f.new.CountSignificant(f.unassigned[:min(len(f.unassigned), 64)]) == 0
	}
	// Worth rebuilding are the versions that wrote an unassigned line, and those that grew out of them.
	holds := map[string]bool{}
	for grew := true; grew; {
		grew = false
		for _, entry := range slices.Backward(candidates) {
			if !holds[entry.Blob] && (entry.Blob == f.New || holds[entry.Old] || mentions(entry, wanted)) {
				holds[entry.Blob] = true
				grew = true
			}
		}
	}
	continued := map[string]bool{}
	for _, entry := range candidates {
		continued[entry.Old] = true
	}
	rank := func(entry record.File) int {
		switch {
		case entry.Blob == f.New:
			return 0
		case !continued[entry.Blob]:
			return 1 // It is the last version of its line of work.
		}
		return 2
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(entry record.File) bool {
		return entry.Blob == "" || entry.Blob == f.Old || !holds[entry.Blob]
	})
	slices.SortStableFunc(candidates, func(a, b record.File) int { return cmp.Compare(rank(a), rank(b)) })
	for _, entry := range candidates[:min(len(candidates), mostCandidates)] {
		if len(f.unassigned) > 0 {
			s.match(entry, s.rebuild(ctx, entry))
		}
	}
}

// mentions reports whether a record's entry has the digest of a wanted line.
func mentions(entry record.File, wanted map[string]bool) bool {
	for _, run := range entry.Sums {
		for sum := range slices.Chunk(run.Data, lines.SumSize) {
			if wanted[string(sum)] {
				return true
			}
		}
	}
	return false
}

func (s *search) match(entry record.File, known *digested) {
	f := s.file
	if known.later || len(known.sums) != entry.Lines {
		return
	}
	if s.new == nil {
		s.old = f.old.Sums()
		s.new = f.new.Sums()
	}
	mapping := lines.Diff(known.sums, s.new)
	if entry.Blob != f.New {
		f.dropCopies(mapping, lines.Diff(known.sums, s.old))
	}
	found := lines.Recognise(f.new, s.sought, mapping, len(known.sums), entry.Blob == f.New)
	// One or two equal lines are chance, unless they are all that the other commit wrote.
	written, matched := 0, 0
	for _, span := range entry.Added {
		written += span.Len()
	}
	for _, j := range found {
		if _, added := entry.OwnerAt(mapping[j] + 1); added {
			matched++
		}
	}
	if f.new.CountSignificant(found) < lines.MinMove && matched < written && entry.Blob != f.New {
		return
	}
	for _, j := range found {
		if owner := known.owners[mapping[j]]; owner != nil && f.owners[j].Kind == "" && (owner.Kind != record.Unknown || !s.deriving) {
			f.owners[j] = *owner
			s.draft.derived = true
		}
	}
	f.dropAssigned()
}

// dropCopies unmatches the unassigned lines whose counterpart lives on elsewhere in the file: they are copies of it.
func (f *file) dropCopies(toNew, toOld lines.Mapping) {
	alive := map[int]bool{}
	for j, from := range f.from {
		if f.kept(j) && from.source.Blob == f.Old && from.line < len(toOld) && lines.Significant(f.new[j]) {
			alive[toOld[from.line]] = true
		}
	}
	for _, j := range f.unassigned {
		if alive[toNew[j]] {
			toNew[j] = lines.None
		}
	}
}

// matchRemovals finds the removed lines that another record saw an agent remove at the same place.
func (s *search) matchRemovals(candidates []record.File) {
	f := s.file
	by := map[string]record.Owner{}
	for _, entry := range candidates {
		sums := entry.RemovedSums
		for _, span := range entry.Removed {
			for n := 0; span.Kind == record.AI && n < 2*span.Len(); n++ {
				by[string(sums[:lines.SumSize])] = span.Owner
				sums = sums[lines.SumSize:]
			}
		}
	}
	for n := 0; n < len(f.removed) && len(by) > 0; n++ {
		i := f.removed[n]
		above, below := f.old.Places(i)
		if a, b := by[above], by[below]; !claims.Claimed(f.removers[i]) && (lines.Significant(f.old[i]) || a == b) {
			f.removers[i] = cmp.Or(a, b)
			s.draft.derived = s.draft.derived || f.removers[i].Kind == record.AI
		}
	}
}
