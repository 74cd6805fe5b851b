package report

import (
	"sort"

	"github.com/trace/trace/attribution"
)

// addOlderOwners gives owners to the shown lines that are older than the range.
func (b *builder) addOlderOwners(knownLines func(paths []string) ([]attribution.Blame, error)) error {
	var paths []string
	for _, f := range b.Files {
		if f.hasOlderLines() {
			paths = append(paths, f.gitPath)
		}
	}
	if paths == nil {
		return nil
	}
	blames, err := knownLines(paths)
	known := map[string][]attribution.Range{}
	for _, blame := range blames {
		known[blame.Path] = blame.Ranges
	}
	for i := range b.Files {
		f := &b.Files[i]
		next := 1
		for _, s := range f.Spans {
			b.addOlder(f, next, s.Start-1, known[f.gitPath])
			next = s.End + 1
		}
		b.addOlder(f, next, len(f.Lines), known[f.gitPath])
	}
	return err
}

// addOlder adds the lines from start to end. Those in none of the known ranges are unknown.
func (b *builder) addOlder(f *file, start, end int, known []attribution.Range) {
	known = known[sort.Search(len(known), func(n int) bool { return known[n].End >= start }):]
	for start <= end {
		s := span{Start: start, End: end, Owner: attribution.Unknown, Session: none}
		if len(known) > 0 && known[0].Start > start {
			s.End = min(end, known[0].Start-1)
		} else if len(known) > 0 {
			s.End = min(end, known[0].End)
			s.Owner = known[0].Kind
			s.Agent = b.clean.name(known[0].Agent)
			s.Model = b.clean.name(known[0].Model)
			known = known[1:]
		}
		// Without their commits, most neighbours are alike, which keeps the page small.
		if last := len(f.Older) - 1; last >= 0 && f.Older[last].continuedBy(s) {
			f.Older[last].End = s.End
		} else {
			f.Older = append(f.Older, s)
		}
		start = s.End + 1
	}
}

func (f file) hasOlderLines() bool {
	older := len(f.Lines)
	for _, s := range f.Spans {
		older -= min(s.End, len(f.Lines)) - s.Start + 1
	}
	return older > 0
}

func (s span) continuedBy(next span) bool {
	return s.End+1 == next.Start && s.Owner == next.Owner && s.Agent == next.Agent && s.Model == next.Model
}
