package report

import (
	"github.com/trace/trace/attribution"
)

// addOlderOwners gives owners to the shown lines that are older than the range.
func (b *builder) addOlderOwners(blame func(paths []string) ([]attribution.Blame, error)) error {
	var paths []string
	byPath := map[string]*file{}
	for i, f := range b.Files {
		if f.hasOlderLines() {
			paths = append(paths, f.gitPath)
			byPath[f.gitPath] = &b.Files[i]
		}
	}
	if paths == nil {
		return nil
	}
	blames, err := blame(paths)
	for _, whole := range blames {
		f := byPath[whole.Path]
		inRange := map[string]bool{}
		for _, s := range f.Spans {
			inRange[s.Commit] = true
		}
		for _, r := range whole.Ranges {
			if inRange[r.Commit] || r.Start > len(f.Lines) {
				continue
			}
			s := span{Start: r.Start, End: r.End, Owner: r.Kind, Session: none, Agent: b.clean.name(r.Agent), Model: b.clean.name(r.Model)}
			// Without their commits, most neighbours are alike, which keeps the page small.
			if last := len(f.Older) - 1; last >= 0 && f.Older[last].continuedBy(s) {
				f.Older[last].End = s.End
			} else {
				f.Older = append(f.Older, s)
			}
		}
	}
	return err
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
