package assign

import (
	"context"
	"slices"
	"strconv"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/record"
)

// digested is a version of a file as records tell it to one search.
type digested struct {
	// content is nil if nothing is known of it.
	*content
	// later marks a version that grew out of the one being explained.
	later bool
	// loop is the lowest place in the search's chain, from 1, that its sources lead back to, or 0.
	// A change that was undone makes such a loop, and the version then has gaps.
	loop int
}

func (k *digested) leadsBackTo(place int) {
	if k.loop == 0 || (0 < place && place < k.loop) {
		k.loop = place
	}
}

// rebuild applies a record's entry to the rebuilt versions of its sources.
func (s *search) rebuild(ctx context.Context, entry *record.File) *digested {
	s.budget -= entry.Lines + 1000
	if s.budget < 0 {
		return &digested{}
	}
	s.chain = append(s.chain, record.Source{Path: entry.Path, Blob: entry.Blob})
	defer func() { s.chain = s.chain[:len(s.chain)-1] }()
	found := map[record.Source]*digested{}
	built := &digested{}
	sources := make([]*content, len(entry.Kept))
	for n, kept := range entry.Kept {
		if found[kept.Source] == nil {
			found[kept.Source] = s.source(ctx, kept.Source)
		}
		source := found[kept.Source]
		built.leadsBackTo(source.loop)
		built.later = built.later || source.later || (kept.Source.Blob == s.file.New && entry.Blob != s.file.New)
		sources[n] = source.content
	}
	built.content = s.draft.versions.apply(entry, sources)
	return built
}

// source rebuilds a blob from the records that made it, or else from its text.
func (s *search) source(ctx context.Context, at record.Source) *digested {
	at.Parent = 0
	if known, ok := s.rebuilt[at]; ok {
		return known
	}
	known := &digested{loop: slices.Index(s.chain, at) + 1}
	if known.loop > 0 || !s.fillFromRecords(ctx, known, at) {
		text, _ := s.draft.history.Objects.LinesAt(ctx, at.Path, at.Blob)
		known.content = known.filledFrom(s.draft.versions.ofText(at, text))
	}
	if known.loop == 0 || known.loop > len(s.chain) {
		known.loop = 0
		s.rebuilt[at] = known
	}
	return known
}

// fillFromRecords goes through the records that made a blob, until one leaves no gap. It reports whether one did.
func (s *search) fillFromRecords(ctx context.Context, known *digested, at record.Source) bool {
	var whole, partial []*record.File
	for _, version := range s.versionsOf(ctx, at.Path) {
		entry := version.entry
		if entry.Blob == at.Blob && notes.HasOpenLines(*entry) {
			partial = append(partial, entry)
		} else if entry.Blob == at.Blob {
			whole = append(whole, entry)
		}
	}
	for _, entry := range append(whole, partial...) {
		built := s.rebuild(ctx, entry)
		known.content = known.filledFrom(built.content)
		if built.loop == 0 {
			known.later = built.later
			known.loop = 0
			return true
		}
		known.leadsBackTo(built.loop)
	}
	return false
}

// spellOut turns digests back into text, as far as the file has those lines. Any other line equals none of the file's.
func (s *search) spellOut(sums []lines.Digest) lines.Text {
	if s.keys == nil {
		f := s.file
		s.keys = make(map[lines.Digest]string, len(f.new))
		for n, key := range fillers() {
			s.keys[fillerDigests()[n]] = key
		}
		for _, text := range []lines.Text{f.old, f.new} {
			for i, sum := range s.draft.versions.digest(f.Path, text) {
				s.keys[sum] = text[i]
			}
		}
	}
	text := make(lines.Text, len(sums))
	for i, sum := range sums {
		key, known := s.keys[sum]
		if !known {
			key = "\nline " + strconv.Itoa(i)
		}
		text[i] = key
	}
	return text
}

// withBlankGaps blanks the lines of a spelled-out text of which no record tells, so that they do not pass for different ones.
func (k *digested) withBlankGaps(text lines.Text) lines.Text {
	text = slices.Clone(text)
	for i, sum := range k.sums {
		if sum == (lines.Digest{}) {
			text[i] = ""
		}
	}
	return text
}
