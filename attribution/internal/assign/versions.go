package assign

import (
	"cmp"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// mostKeptLines bounds the lines that [versions] holds.
const mostKeptLines = 4 << 20

// content has a digest for each line of a version, and owners where a record gives one.
// A zero digest is a gap. It is never changed, so many searches can share it.
type content struct {
	sums   []lines.Digest
	owners []*record.Owner
}

// filledFrom returns a content, which may be nil, with what it lacks from another of the same blob.
func (c *content) filledFrom(other *content) *content {
	if c == nil || other == nil {
		return cmp.Or(c, other)
	}
	filled := &content{slices.Clone(c.sums), slices.Clone(c.owners)}
	for i := range min(len(c.sums), len(other.sums)) {
		filled.sums[i] = cmp.Or(c.sums[i], other.sums[i])
		filled.owners[i] = cmp.Or(c.owners[i], other.owners[i])
	}
	return filled
}

// versions keeps contents from one commit's search to the next. Each squash of a file leads back through the records of all earlier ones.
type versions struct {
	ofEntry map[*record.File]applied
	ofBlob  map[string]*content
	// latest has, for each path, the text that was digested last.
	latest map[string]lines.Digested
	size   int
}

// applied is what an entry made of the sources of its kept ranges.
type applied struct {
	sources []*content
	result  *content
}

// makeRoom starts afresh at the first use, and when too much is held.
func (v *versions) makeRoom(length int) {
	if v.ofEntry == nil || v.size+length > mostKeptLines {
		*v = versions{ofEntry: map[*record.File]applied{}, ofBlob: map[string]*content{}, latest: map[string]lines.Digested{}}
	}
	v.size += length
}

// digest returns the digests of a version of a file.
func (v *versions) digest(path string, text lines.Text) []lines.Digest {
	digested := v.latest[path].Next(text)
	v.makeRoom(len(text))
	v.latest[path] = digested
	return digested.Sums
}

// ofText returns the content of a blob whose lines no record gives owners.
func (v *versions) ofText(at record.Source, text lines.Text) *content {
	known := v.ofBlob[at.Blob]
	if known == nil || len(known.sums) != len(text) { // It may have been missing before.
		known = &content{v.digest(at.Path, text), make([]*record.Owner, len(text))}
		v.ofBlob[at.Blob] = known
	}
	return known
}

// apply returns the content that an entry makes, given the source of each of its kept ranges.
func (v *versions) apply(entry *record.File, sources []*content) *content {
	if known, ok := v.ofEntry[entry]; ok && slices.Equal(known.sources, sources) {
		return known.result
	}
	result := &content{make([]lines.Digest, entry.Lines), make([]*record.Owner, entry.Lines)}
	for n, kept := range entry.Kept {
		if source := sources[n]; source != nil && kept.From <= len(source.sums) {
			copy(result.sums[kept.Start-1:kept.End], source.sums[kept.From-1:])
			copy(result.owners[kept.Start-1:kept.End], source.owners[kept.From-1:])
		}
	}
	for _, span := range entry.Added {
		for i := span.Start; i <= span.End; i++ {
			result.owners[i-1] = &span.Owner
		}
	}
	for _, run := range entry.Sums {
		for n := range len(run.Data) / lines.SumSize {
			result.sums[run.Start-1+n] = lines.Digest(run.Data[n*lines.SumSize:])
		}
	}
	v.makeRoom(entry.Lines)
	v.ofEntry[entry] = applied{sources, result}
	return result
}
