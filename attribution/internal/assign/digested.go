package assign

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// digested is a version of a file as records tell it: digests for text, and owners where a record gives one.
type digested struct {
	sums   lines.Text
	owners []*record.Owner
	// later marks a version that grew out of the one being explained.
	later bool
	// loop is the lowest place in the search's chain, from 1, that its sources lead back to, or 0.
	// A change that was undone makes such a loop, and the version then has gaps.
	loop int
}

// fill takes what the version lacks from another of the same blob.
func (k *digested) fill(other *digested) {
	if k.sums == nil {
		k.sums = make(lines.Text, len(other.sums))
		k.owners = make([]*record.Owner, len(other.sums))
	}
	for i := range min(len(k.sums), len(other.sums)) {
		k.sums[i] = cmp.Or(k.sums[i], other.sums[i])
		k.owners[i] = cmp.Or(k.owners[i], other.owners[i])
	}
}

func (k *digested) leadsBackTo(place int) {
	if k.loop == 0 || (0 < place && place < k.loop) {
		k.loop = place
	}
}

// rebuild applies a record's entry to the rebuilt versions of its sources.
func (s *search) rebuild(ctx context.Context, entry record.File) *digested {
	s.budget -= entry.Lines + 1000
	if s.budget < 0 {
		return &digested{}
	}
	s.chain = append(s.chain, record.Source{Path: entry.Path, Blob: entry.Blob})
	defer func() { s.chain = s.chain[:len(s.chain)-1] }()
	sources := map[record.Source]*digested{}
	built := &digested{sums: make(lines.Text, entry.Lines), owners: make([]*record.Owner, entry.Lines)}
	for _, kept := range entry.Kept {
		if sources[kept.Source] == nil {
			sources[kept.Source] = s.source(ctx, kept.Source)
		}
		source := sources[kept.Source]
		built.leadsBackTo(source.loop)
		built.later = built.later || source.later || (kept.Source.Blob == s.file.New && entry.Blob != s.file.New)
		if kept.From <= len(source.sums) {
			copy(built.sums[kept.Start-1:kept.End], source.sums[kept.From-1:])
			copy(built.owners[kept.Start-1:kept.End], source.owners[kept.From-1:])
		}
	}
	for _, span := range entry.Added {
		for i := span.Start; i <= span.End; i++ {
			built.owners[i-1] = &span.Owner
		}
	}
	for _, run := range entry.Sums {
		for n := range len(run.Data) / lines.SumSize {
			built.sums[run.Start-1+n] = string(run.Data[n*lines.SumSize:][:lines.SumSize])
		}
	}
	return built
}

// source rebuilds a blob from the records that made it, or else from its text.
func (s *search) source(ctx context.Context, at record.Source) *digested {
	at.Parent = 0
	if known, ok := s.versions[at]; ok {
		return known
	}
	known := &digested{loop: slices.Index(s.chain, at) + 1}
	if known.loop > 0 || !s.fillFromRecords(ctx, known, at) {
		text, _ := s.draft.history.Objects.LinesAt(ctx, at.Path, at.Blob)
		known.fill(&digested{sums: text.Sums(), owners: make([]*record.Owner, len(text))})
	}
	if known.loop == 0 || known.loop > len(s.chain) {
		known.loop, s.versions[at] = 0, known
	}
	return known
}

// fillFromRecords goes through the records that made a blob, until one leaves no gap. It reports whether one did.
func (s *search) fillFromRecords(ctx context.Context, known *digested, at record.Source) bool {
	var whole, partial []record.File
	for _, r := range s.draft.recordsOf(ctx, at.Path, s.depth) {
		entry, _ := r.File(at.Path)
		if entry.Blob == at.Blob && addsUnknown(entry) {
			partial = append(partial, entry)
		} else if entry.Blob == at.Blob {
			whole = append(whole, entry)
		}
	}
	for _, entry := range append(whole, partial...) {
		built := s.rebuild(ctx, entry)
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

// spellOut turns digests back into text, as far as the file has those lines. Any other line equals none of the file's.
func (s *search) spellOut(sums lines.Text) lines.Text {
	if s.keys == nil {
		s.keys = map[string]string{}
		for _, key := range slices.Concat(fillers(), s.file.old, s.file.new) {
			s.keys[lines.Sum(key)] = key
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
		if sum == "" {
			text[i] = ""
		}
	}
	return text
}
