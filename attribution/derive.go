package attribution

import (
	"cmp"
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

const (
	// clockSlack is how much newer than a commit, in seconds, a record of its lines may be.
	clockSlack = 300
	// deriveReach and hookReach are how many of a path's latest records are searched.
	deriveReach = 256
	hookReach   = 16
	// maxRebuilt bounds the lines that untrusted records can make us hold for one file.
	maxRebuilt = 8 << 20
)

// sketch is a version of a file as records tell it: digests for text, and owners where a record gives one.
type sketch struct {
	sums   lines.Text
	owners []*Owner
	// later marks a version that grew out of the one being explained.
	later bool
	// loop is the lowest place in the search's chain, from 1, that its sources lead back to, or 0.
	// A change that was undone makes such a loop, and the sketch then has gaps.
	loop int
}

// fill takes what the sketch lacks from another of the same blob.
func (k *sketch) fill(other *sketch) {
	if k.sums == nil {
		k.sums = make(lines.Text, len(other.sums))
		k.owners = make([]*Owner, len(other.sums))
	}
	for i := range min(len(k.sums), len(other.sums)) {
		k.sums[i] = cmp.Or(k.sums[i], other.sums[i])
		k.owners[i] = cmp.Or(k.owners[i], other.owners[i])
	}
}

func (k *sketch) leadsBackTo(place int) {
	if k.loop == 0 || (0 < place && place < k.loop) {
		k.loop = place
	}
}

// search looks for one file's open lines in the records of other commits.
type search struct {
	repo     *Repository
	draft    *draft
	file     *draftFile
	reach    int
	budget   int
	sketches map[record.Source]*sketch
	chain    []record.Source // the versions being rebuilt
	old, new lines.Text
	// sought are the lines that were open at the start. Those that one record explains still count towards a match with the next.
	sought []int
}

// recallFromRecords gives open lines the owners that they have in other records, whose commits may be gone.
func (r *Repository) recallFromRecords(ctx context.Context, d *draft, reach int, rewrite bool) {
	for _, f := range d.files {
		if (len(f.open) == 0 && (!rewrite || len(f.removed) == 0)) || r.notes.index(ctx).predates(d.commit.Committer.Time) {
			continue
		}
		s := search{repo: r, draft: d, file: f, reach: reach, budget: maxRebuilt, sketches: map[record.Source]*sketch{}, sought: slices.Clone(f.open)}
		candidates := s.entries(ctx, f.Path, reach)
		if rewrite {
			s.recallRemovers(candidates)
		}
		s.try(ctx, candidates)
		if rewrite && f.new.CountReal(f.open) > 0 {
			// The file may have been renamed on the branch that the lines were put on.
			s.try(ctx, slices.DeleteFunc(s.entries(ctx, "", 2*hookReach), func(file record.File) bool {
				blob, _ := r.store.Blob(ctx, d.commit.Tree, file.Path)
				return blob != ""
			}))
		}
	}
}

// entries returns a path's entries in the latest records, or those of all paths for "".
func (s *search) entries(ctx context.Context, path string, most int) []record.File {
	commits := s.repo.notes.index(ctx).naming(path, s.draft.commit.Committer.Time+clockSlack, most)
	s.repo.notes.prefetch(ctx, commits)
	var found, partial []record.File
	for _, commit := range commits {
		n := s.repo.notes.of(ctx, commit)
		if n == nil || n.record == nil || commit == s.draft.commit.ID {
			continue
		}
		if path == "" {
			found = append(found, n.record.Files...)
		} else if file, ok := n.record.File(path); ok && addsUnknown(file) {
			partial = append(partial, file)
		} else if ok {
			found = append(found, file)
		}
	}
	return append(found, partial...)
}

func (s *search) try(ctx context.Context, candidates []record.File) {
	f := s.file
	if len(candidates) == 0 || len(f.open) == 0 {
		return
	}
	wanted := map[string]bool{}
	for _, j := range f.open {
		wanted[lines.Sum(f.new[j])] = lines.Real(f.new[j]) || f.new.CountReal(f.open[:min(len(f.open), 64)]) == 0
	}
	// Worth rebuilding are the versions that wrote an open line, and those that grew out of them.
	holds := map[string]bool{}
	for grew := true; grew; {
		grew = false
		for _, file := range slices.Backward(candidates) {
			if !holds[file.Blob] && (file.Blob == f.New || holds[file.Old] || mentions(file, wanted)) {
				holds[file.Blob] = true
				grew = true
			}
		}
	}
	continued := map[string]bool{}
	for _, file := range candidates {
		continued[file.Old] = true
	}
	rank := func(file record.File) int {
		return slices.Index([]bool{file.Blob == f.New, !continued[file.Blob], true}, true)
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(file record.File) bool {
		return file.Blob == "" || file.Blob == f.Old || !holds[file.Blob]
	})
	slices.SortStableFunc(candidates, func(a, b record.File) int { return cmp.Compare(rank(a), rank(b)) })
	for _, file := range candidates[:min(len(candidates), 2*hookReach)] {
		if len(f.open) > 0 {
			s.match(file, s.rebuild(ctx, file))
		}
	}
}

// mentions reports whether a record's entry has the digest of a wanted line.
func mentions(file record.File, wanted map[string]bool) bool {
	for _, run := range file.Sums {
		for sum := range slices.Chunk(run.Data, lines.SumSize) {
			if wanted[string(sum)] {
				return true
			}
		}
	}
	return false
}

func (s *search) match(file record.File, known *sketch) {
	f := s.file
	if known.later || len(known.sums) != file.Lines {
		return
	}
	if s.new == nil {
		s.old = f.old.Sums()
		s.new = f.new.Sums()
	}
	mapping := lines.Diff(known.sums, s.new)
	if file.Blob != f.New {
		f.dropCopies(mapping, lines.Diff(known.sums, s.old))
	}
	found := lines.Recognise(f.new, s.sought, mapping, len(known.sums), file.Blob == f.New)
	// One or two equal lines are chance, unless they are all that the other commit wrote.
	written, matched := 0, 0
	for _, span := range file.Added {
		written += span.Len()
	}
	for _, j := range found {
		if _, added := file.OwnerAt(mapping[j] + 1); added {
			matched++
		}
	}
	if f.new.CountReal(found) < lines.MinMove && matched < written && file.Blob != f.New {
		return
	}
	for _, j := range found {
		if owner := known.owners[mapping[j]]; owner != nil && f.owners[j].Kind == "" && (owner.Kind != Unknown || !s.draft.deriving) {
			f.owners[j] = *owner
			s.draft.recalled = true
		}
	}
	f.settle()
}

// dropCopies unmatches the open lines whose counterpart lives on elsewhere in the file: they are copies of it.
func (f *draftFile) dropCopies(toNew, toOld lines.Mapping) {
	alive := map[int]bool{}
	for j, from := range f.from {
		if f.kept(j) && from.source.Blob == f.Old && from.line < len(toOld) && lines.Real(f.new[j]) {
			alive[toOld[from.line]] = true
		}
	}
	for _, j := range f.open {
		if alive[toNew[j]] {
			toNew[j] = lines.None
		}
	}
}

// rebuild applies a record's entry to the sketches of its sources.
func (s *search) rebuild(ctx context.Context, file record.File) *sketch {
	s.budget -= file.Lines + 1000
	if s.budget < 0 {
		return &sketch{}
	}
	s.chain = append(s.chain, record.Source{Path: file.Path, Blob: file.Blob})
	defer func() { s.chain = s.chain[:len(s.chain)-1] }()
	sources := map[record.Source]*sketch{}
	built := &sketch{sums: make(lines.Text, file.Lines), owners: make([]*Owner, file.Lines)}
	for _, kept := range file.Kept {
		if sources[kept.Source] == nil {
			sources[kept.Source] = s.source(ctx, kept.Source)
		}
		source := sources[kept.Source]
		built.leadsBackTo(source.loop)
		built.later = built.later || source.later || (kept.Source.Blob == s.file.New && file.Blob != s.file.New)
		if kept.From <= len(source.sums) {
			copy(built.sums[kept.Start-1:kept.End], source.sums[kept.From-1:])
			copy(built.owners[kept.Start-1:kept.End], source.owners[kept.From-1:])
		}
	}
	for _, span := range file.Added {
		for i := span.Start; i <= span.End; i++ {
			built.owners[i-1] = &span.Owner
		}
	}
	for _, run := range file.Sums {
		for n := range len(run.Data) / lines.SumSize {
			built.sums[run.Start-1+n] = string(run.Data[n*lines.SumSize:][:lines.SumSize])
		}
	}
	return built
}

// source sketches a blob from the records that made it, or else from its text.
func (s *search) source(ctx context.Context, at record.Source) *sketch {
	at.Parent = 0
	if known, ok := s.sketches[at]; ok {
		return known
	}
	known := &sketch{loop: slices.Index(s.chain, at) + 1}
	if known.loop > 0 || !s.fillFromRecords(ctx, known, at) {
		text, _ := s.repo.text(ctx, at.Blob)
		known.fill(&sketch{sums: text.Sums(), owners: make([]*Owner, len(text))})
	}
	if known.loop == 0 || known.loop > len(s.chain) {
		known.loop, s.sketches[at] = 0, known
	}
	return known
}

// fillFromRecords goes through the records that made a blob, until one leaves no gap. It reports whether one did.
func (s *search) fillFromRecords(ctx context.Context, known *sketch, at record.Source) bool {
	for _, file := range s.entries(ctx, at.Path, s.reach) {
		if file.Blob != at.Blob {
			continue
		}
		built := s.rebuild(ctx, file)
		known.fill(built)
		if built.loop == 0 {
			known.later = built.later
			known.loop = 0
			return true
		}
		known.leadsBackTo(built.loop)
	}
	return false
}

// recallRemovers finds the removed lines that another record saw an agent remove at the same place.
func (s *search) recallRemovers(candidates []record.File) {
	f := s.file
	by := map[string]Owner{}
	for _, file := range candidates {
		sums := file.RemovedSums
		for _, span := range file.Removed {
			for n := 0; span.Kind == AI && n < 2*span.Len(); n++ {
				by[string(sums[:lines.SumSize])] = span.Owner
				sums = sums[lines.SumSize:]
			}
		}
	}
	for n := 0; n < len(f.removed) && len(by) > 0; n++ {
		i := f.removed[n]
		above, below := f.old.Places(i)
		if a, b := by[above], by[below]; !claims.Claimed(f.removers[i]) && (lines.Real(f.old[i]) || a == b) {
			f.removers[i] = cmp.Or(a, b)
			s.draft.recalled = s.draft.recalled || f.removers[i].Kind == AI
		}
	}
}
