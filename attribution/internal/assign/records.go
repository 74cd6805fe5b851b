package assign

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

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
	*likeness
	evidence Evidence
	file     *file
	budget   int
	rebuilt  map[record.Source]*digested
	chain    []record.Source // the versions being rebuilt
	// keys has the text of each digest that the file or a common filler has. It is made at its first use.
	keys map[lines.Digest]string
	// sought are the lines that were unassigned at the start. Those that one record explains still count towards a match with the next.
	sought []int
}

// candidate is a recorded version of the file.
type candidate struct {
	*record.File
	// proven is false if the draft holds all that the commit wrote, but that is only stock lines.
	proven bool
}

// fromOtherRecords gives unassigned lines the owners that they have in the records of
// the commits that the draft is made of. Those commits may be gone.
func fromOtherRecords(ctx context.Context, d *Draft, e Evidence) error {
	if e.SearchDepth == 0 || (!d.hasUnassigned() && !e.Rewritten) || d.history.Notes.Predates(ctx, d.commit) {
		return nil
	}
	if e.Deriving && !mayDerive(ctx, d.history, d.commit, d.changes) {
		return nil
	}
	d.descendants = map[string]bool{}
	d.versions = cmp.Or(d.versions, &versions{})
	l := &likeness{draft: d, depth: e.SearchDepth, changes: map[string]*change{}, tallies: map[string]*tally{}, recorded: map[string][]recordedFile{}}
	for _, f := range d.files {
		s := search{
			likeness: l, evidence: e, file: f,
			budget: maxRebuilt, rebuilt: map[record.Source]*digested{}, sought: slices.Clone(f.unassigned),
		}
		if e.Rewritten {
			s.matchRemovals(ctx)
		}
		if len(f.unassigned) > 0 {
			s.try(ctx, s.candidates(ctx, s.atPath(ctx)))
		}
		if e.Rewritten && f.new.CountSignificant(f.unassigned) > 0 {
			s.try(ctx, s.candidates(ctx, s.underFormerNames(ctx)))
		}
	}
	return nil
}

// recordedFile is one file of a record.
type recordedFile struct {
	record *record.Record
	entry  *record.File
}

// versionsOf returns a path's entry in each of its latest records.
func (l *likeness) versionsOf(ctx context.Context, path string) []recordedFile {
	versions, known := l.recorded[path]
	if known {
		return versions
	}
	for _, r := range l.draft.recordsOf(ctx, path, l.depth) {
		// Record.File gives a copy, and an entry is known again by its address.
		if n, listed := sort.Find(len(r.Files), func(n int) int { return strings.Compare(path, r.Files[n].Path) }); listed {
			versions = append(versions, recordedFile{r, &r.Files[n]})
		}
	}
	l.recorded[path] = versions
	return versions
}

// atPath returns the latest versions at the file's path that share a line with it.
func (s *search) atPath(ctx context.Context) []recordedFile {
	f := s.file
	var found []recordedFile
	for _, version := range s.versionsOf(ctx, f.Path) {
		entry := *version.entry
		if entry.Blob == "" || entry.Blob == f.Old {
			continue
		}
		if entry.Blob == f.New || s.touches(ctx, entry, f) || s.addsOnlyFiller(entry) {
			found = append(found, version)
		}
	}
	return found
}

// underFormerNames is atPath for the names that the file has had.
func (s *search) underFormerNames(ctx context.Context) []recordedFile {
	f := s.file
	var found []recordedFile
	for _, lacked := range s.lackedFiles(ctx) {
		entry := *lacked.entry
		if entry.Blob != f.Old && entry.Path != f.Path && s.touches(ctx, entry, f) && s.heir(ctx, entry) == f.Path {
			found = append(found, lacked)
		}
	}
	return found
}

// lackedFiles returns the files that the latest records changed and the draft lacks.
func (l *likeness) lackedFiles(ctx context.Context) []recordedFile {
	if !l.knowsLacked {
		l.knowsLacked = true
		d := l.draft
		l.lacked = slices.Collect(lackedBy(ctx, d.history, d.commit, d.recordsOf(ctx, "", mostCandidates)))
	}
	return l.lacked
}

// candidates returns those of some versions that the draft is made of, the likeliest first.
func (s *search) candidates(ctx context.Context, versions []recordedFile) []candidate {
	f := s.file
	var found []candidate
	continued := map[string]bool{}
	for _, version := range versions {
		entry := *version.entry
		verdict := s.judge(ctx, version.record)
		if verdict.fits() || s.isTakenAlone(ctx, entry) {
			found = append(found, candidate{version.entry, verdict.held() || !verdict.fits()})
			continued[entry.Old] = true
		}
	}
	rank := func(c candidate) int {
		rank := 0
		if notes.HasOpenLines(*c.File) {
			rank = 1
		}
		switch {
		case !c.proven:
			return rank + 6
		case c.Blob == f.New:
			return rank
		case !continued[c.Blob]:
			return rank + 2 // It is the last version of its line of work.
		}
		return rank + 4
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(rank(a), rank(b)) })
	return found[:min(len(found), mostCandidates)]
}

// addsOnlyFiller reports whether an entry adds blanks or brackets and nothing else.
func (s *search) addsOnlyFiller(entry record.File) bool {
	for range written(entry) {
		return false
	}
	return len(entry.Added) > 0
}

// isTakenAlone reports whether someone in this clone has taken one file of another commit, as a checkout of a path does.
func (s *search) isTakenAlone(ctx context.Context, entry record.File) bool {
	if s.evidence.Deriving {
		return false
	}
	t := s.count(ctx, entry)
	return t.held() && (t.own >= lines.MinMove || entry.Blob == s.file.New)
}

func (s *search) try(ctx context.Context, candidates []candidate) {
	for _, c := range candidates {
		if len(s.file.unassigned) > 0 {
			s.match(c, s.rebuild(ctx, c.File))
		}
	}
}

func (s *search) match(c candidate, known *digested) {
	f := s.file
	if known.later || known.content == nil || len(known.sums) != c.Lines {
		return
	}
	text := s.spellOut(known.sums)
	identical := c.Blob == f.New
	mapping := lines.Align(text, f.new).Mapping
	if !identical {
		toOld := lines.Align(text, f.old).Mapping
		for n, i := range toOld {
			// What the commit itself wrote can only equal an older line by chance.
			if _, wrote := c.OwnerAt(i + 1); wrote && c.proven {
				toOld[n] = lines.None
			}
		}
		f.dropCopies(mapping, toOld)
	}
	found := lines.Recognise(f.new, s.sought, mapping, len(text), identical)
	if !identical {
		found = lines.WithoutIdioms(known.withBlankGaps(text), f.new, mapping, found)
	}
	// Stock lines count only where they are all that is left of the file's change.
	if !c.proven && f.new.CountSignificant(lines.Without(f.unassigned, found)) > 0 {
		return
	}
	var taken []int
	for _, j := range found {
		owner := known.owners[mapping[j]]
		switch {
		case owner == nil || f.assigned(j) || (s.evidence.Deriving && notes.MaybeRecordedElsewhere(*owner)):
		case c.proven || s.evidence.Rewritten:
			f.owners.set(j, *owner)
			s.draft.derived = true
			taken = append(taken, j)
		case owner.Kind != record.Human:
			f.doubtful = append(f.doubtful, j) // Two people may well add the same import.
		}
	}
	f.dropAssigned()
	// The lines of one span share their owner's address.
	inOneSpan := func(e ending) bool {
		return mapping[e.line] != lines.None && known.owners[mapping[e.line]] == known.owners[mapping[e.below]]
	}
	for _, e := range f.endings(taken, inOneSpan) {
		f.rewrite(e.line, f.owners.at(e.below))
	}
}

// dropCopies unmatches the unassigned lines whose counterpart lives on elsewhere in the file: they are copies of it.
func (f *file) dropCopies(toNew, toOld lines.Mapping) {
	alive := map[int]bool{}
	for j, key := range f.new {
		if i, kept := f.oldLine(j); kept && lines.Significant(key) {
			alive[toOld[i]] = true
		}
	}
	for _, j := range f.unassigned {
		if alive[toNew[j]] {
			toNew[j] = lines.None
		}
	}
}

// matchRemovals finds the removed lines that a commit, of which the draft is made, saw an agent remove at the same place.
func (s *search) matchRemovals(ctx context.Context) {
	f := s.file
	if len(f.removed) == 0 {
		return
	}
	var places [][2]string
	for _, version := range s.versionsOf(ctx, f.Path) {
		by := removersByPlace(*version.entry)
		if len(by) == 0 {
			continue
		}
		for _, i := range f.removed[len(places):] {
			above, below := f.old.Places(i)
			places = append(places, [2]string{above, below})
		}
		for n, i := range f.removed {
			above := by[places[n][0]]
			below := by[places[n][1]]
			remover := cmp.Or(above, below)
			matches := remover.Kind != "" && (lines.Significant(f.old[i]) || above == below)
			if matches && !f.removers.has(i) && s.judge(ctx, version.record).fits() {
				f.removers.set(i, remover)
				s.draft.derived = true
			}
		}
	}
}

// removersByPlace returns the calls that removed lines, under both digests of each line's place.
func removersByPlace(entry record.File) map[string]record.Owner {
	if len(entry.RemovedSums) == 0 {
		return nil
	}
	by := map[string]record.Owner{}
	sums := entry.RemovedSums
	for _, span := range entry.Removed {
		for n := 0; span.Kind == record.AI && n < 2*span.Len(); n++ {
			by[string(sums[:lines.SumSize])] = span.Owner
			sums = sums[lines.SumSize:]
		}
	}
	return by
}
