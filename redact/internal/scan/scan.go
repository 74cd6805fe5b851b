// Package scan finds the secrets in a text: as it stands, and under escapes, colour codes and base64.
package scan

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/redact/internal/credential"
	"github.com/trace/trace/redact/internal/keyword"
	"github.com/trace/trace/redact/internal/rules"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	// maxLayers is how many layers of encoding are taken off.
	maxLayers = 6
	// maxRounds bounds the search for secrets that only show once their neighbours are replaced.
	maxRounds = 4
	// faultRule names the placeholder of a text that could not be scanned.
	faultRule = "scanner-fault"
)

// Scanner is safe for concurrent use.
type Scanner struct {
	set     *rules.Set
	finders []credential.Finder
	index   *keyword.Index
	// byWord lists the finders of each word of the index; always, those with no keyword.
	byWord [][]int
	always []int
	// resumes holds, for each finder, the offset before which it needs no call.
	resumes sync.Pool
}

// New returns a scanner for the built-in rules and the custom ones.
func New(custom rules.Custom) *Scanner {
	s := &Scanner{set: rules.NewSet(custom), finders: credential.Finders()}
	for _, rule := range s.set.Rules {
		s.finders = append(s.finders, credential.Finder{Keywords: rule.Keywords, Find: rule.Find})
	}
	byWord := map[string][]int{}
	for i, finder := range s.finders {
		if len(finder.Keywords) == 0 {
			s.always = append(s.always, i)
		}
		for _, word := range finder.Keywords {
			byWord[word] = append(byWord[word], i)
		}
	}
	words := slices.Sorted(maps.Keys(byWord))
	for _, word := range words {
		s.byWord = append(s.byWord, byWord[word])
	}
	s.index = keyword.NewIndex(words)
	s.resumes.New = func() any { return new(make([]int, len(s.finders))) }
	return s
}

// Text returns the secrets of a text, which may overlap. Once they are replaced, it finds no more.
func (s *Scanner) Text(text string) []span.Span { return s.Value("", text) }

// Value is Text for a value with a name, such as its JSON key, which can give it away.
func (s *Scanner) Value(name, text string) (found []span.Span) {
	defer failClosed(text, &found)
	found = Exempt(text, append(s.layers(text, 0), s.named(name, text)...))
	for fresh, round := found, 1; len(fresh) > 0 && round < maxRounds; round++ {
		merged := span.Merge(found)
		replaced := span.Replace(text, merged)
		fresh = s.named(name, replaced)
		for _, near := range surroundings(replaced) {
			fresh = append(fresh, span.Shift(s.layers(replaced[near.Start:near.End], 0), near.Start)...)
		}
		fresh = restore(Exempt(replaced, fresh), merged)
		found = append(found, fresh...)
	}
	return found
}

// failClosed turns a fault of ours on one text into the removal of that text: it must neither leak nor cost the session.
func failClosed(text string, found *[]span.Span) {
	if recover() != nil && text != "" {
		*found = []span.Span{{End: len(text), Rule: faultRule}}
	}
}

// surroundings returns the words around each placeholder, where a replacement can have changed what matches.
func surroundings(text string) []span.Span {
	const reach = 512
	near := span.Placeholders(text)
	for i, p := range near {
		start := max(0, p.Start-reach)
		end := min(len(text), p.End+reach)
		if start > 0 {
			start += edge(text[start:p.Start], strings.IndexAny) + 1
		}
		if end < len(text) {
			end = p.End + max(0, edge(text[p.End:end], strings.LastIndexAny))
		}
		near[i].Start = start
		near[i].End = end
	}
	return span.Merge(near)
}

// edge finds a line end in text, or else a space, to cut it at.
func edge(text string, index func(text, bytes string) int) int {
	if i := index(text, "\n"); i >= 0 {
		return i
	}
	if i := index(text, " "); i >= 0 {
		return i
	}
	return index(text, `",;`)
}

// restore maps spans between the placeholders of a replaced text to the original.
func restore(spans, replaced []span.Span) []span.Span {
	slices.SortStableFunc(spans, func(a, b span.Span) int { return a.Start - b.Start })
	shift := 0
	for i := range spans {
		for len(replaced) > 0 && replaced[0].Start < spans[i].Start+shift+1 {
			shift += replaced[0].End - replaced[0].Start - len(replaced[0].Placeholder())
			replaced = replaced[1:]
		}
		span.Shift(spans[i:i+1], shift)
	}
	return spans
}

func (s *Scanner) round(text string) []span.Span {
	return Exempt(text, s.layers(text, 0))
}

// layers scans a text and what it encodes.
func (s *Scanner) layers(text string, depth int) []span.Span {
	var found []span.Span
	at := 0
	for _, run := range base64Runs(text) {
		if isOpaque(text, run) {
			found = append(found, span.Shift(s.unopaque(text[at:run.Start], depth), at)...)
			at = run.End
		} else if depth < maxLayers {
			found = s.wrapped(found, text, run, depth)
		}
	}
	found = append(found, span.Shift(s.unopaque(text[at:], depth), at)...)
	for i, f := range found {
		// The n of an escaped line end looks like the start of what follows it.
		if f.End-f.Start > minRun && shape.OneOf(text, f.Start-1, `\`) && shape.OneOf(text, f.Start, "nrt") {
			found[i].Start++
		}
	}
	return found
}

func (s *Scanner) unopaque(text string, depth int) []span.Span {
	found := s.plain(text)
	if depth < maxLayers {
		found = s.escaped(found, text, depth)
	}
	return found
}

// plain runs each finder where its keywords are.
func (s *Scanner) plain(text string) []span.Span {
	var found []span.Span
	var pooled *[]int
	for at, word := range s.index.Hits(text) {
		if pooled == nil {
			pooled = s.resumes.Get().(*[]int)
			clear(*pooled)
		}
		for _, i := range s.byWord[word] {
			if resume := *pooled; at >= resume[i] {
				found, resume[i] = s.finders[i].Find(found, text, at)
			}
		}
	}
	if pooled != nil {
		s.resumes.Put(pooled)
	}
	for _, i := range s.always {
		found, _ = s.finders[i].Find(found, text, 0)
	}
	return slices.DeleteFunc(found, func(f span.Span) bool { return f.Start >= f.End || s.set.Allows(text, f) })
}

// named returns the secrets that only the name of a value gives away.
func (s *Scanner) named(name, value string) []span.Span {
	const maxName, maxToken = 128, 512
	if len(name) > maxName || !s.hasKeyword(name) {
		return nil
	}
	lead := name + `: "`
	pair := lead + value + `"`
	found := credential.Named(nil, shape.KindOf(name), pair, len(lead), len(pair)-1)
	found = slices.DeleteFunc(found, func(f span.Span) bool { return s.set.Allows(pair, f) })
	if len(value) <= maxToken && !strings.ContainsAny(value, " \n\"") {
		for _, f := range s.plain(pair) {
			if f.Start >= len(lead) && f.End < len(pair) && f.Rank != span.Context {
				found = append(found, f)
			}
		}
	}
	return span.Shift(found, -len(lead))
}

func (s *Scanner) hasKeyword(text string) bool {
	for range s.index.Hits(text) {
		return true
	}
	return false
}
