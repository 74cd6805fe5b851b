package objects

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// maxTextBytes bounds the blobs whose lines are kept for reuse.
const maxTextBytes = 32 << 20

type blobLines struct {
	data     []byte
	text     lines.Text
	excluded string
}

// Lines is [Store.Text] as the keys of its lines. After a failed read, see [Store.Err].
func (s *Store) Lines(ctx context.Context, blob string) (text lines.Text, excluded string) {
	return s.LinesLike(ctx, blob, "")
}

// LinesLike is [Store.Lines]. It is quicker if a similar blob has been read lately.
func (s *Store) LinesLike(ctx context.Context, blob, similar string) (text lines.Text, excluded string) {
	if known, ok := s.texts[blob]; ok || blob == "" {
		return known.text, known.excluded
	}
	data, excluded, err := s.Text(ctx, blob)
	if err != nil || excluded == record.Missing {
		return nil, record.Missing // It may be fetched later, so this is not kept.
	}
	text = splitLike(data, s.texts[similar])
	if s.textBytes+len(data) > maxTextBytes {
		clear(s.texts)
		s.textBytes = 0
	}
	s.texts[blob] = blobLines{data, text, excluded}
	s.textBytes += len(data)
	return text, excluded
}

// Passed frees the old versions of a commit's files, if commits are being read in order.
func (s *Store) Passed(commit *Commit, changes []Change) {
	if !slices.Contains(s.expected, commit) {
		return
	}
	for _, change := range changes {
		s.textBytes -= len(s.texts[change.Old].data)
		delete(s.texts, change.Old)
	}
}

// PrefetchBlobs asks for both versions of changed files, which git then sends while we work.
func (s *Store) PrefetchBlobs(ctx context.Context, changes []Change) {
	if s.git == nil || s.git.readsFiles() {
		return
	}
	var blobs []string
	for _, change := range changes {
		for _, blob := range []string{change.Old, change.New} {
			if _, known := s.texts[blob]; !known && blob != "" && !isLockfile(path.Base(change.Path)) {
				blobs = append(blobs, blob)
			}
		}
	}
	s.Prefetch(ctx, blobs)
}

// splitLike is lines.Split. It takes over the keys of the stretches that another version has too.
func splitLike(data []byte, other blobLines) lines.Text {
	const (
		anchorSize   = 80
		mostSearches = 48 // Each costs about a fiftieth of a whole split.
	)
	mark := []byte("\uFEFF") // Its key depends on its place.
	if len(other.data) == 0 || len(data) == 0 || bytes.Contains(data, mark) || bytes.Contains(other.data, mark) {
		return lines.Split(data)
	}
	text := make(lines.Text, 0, countLines(data)+1)
	done := 0
	skipped := 1
	for at, searches := 0, 0; at+anchorSize < len(data) && searches < mostSearches; searches++ {
		from := 0
		if at > 0 {
			// With the line end before it, the anchor is found only at the start of a line.
			from = bytes.Index(other.data, data[at-1:at+anchorSize]) + 1
		}
		shared := sharedLines(other.data[from:], data[at:])
		if len(shared) == 0 {
			at += lengthOfLines(data[at:], skipped)
			skipped *= 2
			continue
		}
		first := countLines(other.data[:from])
		text = append(text, lines.Split(data[done:at])...)
		text = append(text, other.text[first:first+countLines(shared)]...)
		done = at + len(shared)
		at = done + lengthOfLines(data[done:], 1)
		skipped = 1
	}
	return append(text, lines.Split(data[done:])...)
}

func countLines(data []byte) int { return bytes.Count(data, []byte("\n")) }

// sharedLines returns the whole lines that both start with.
func sharedLines(a, b []byte) []byte {
	return a[:bytes.LastIndexByte(a[:sharedLength(a, b)], '\n')+1]
}

// sharedLength returns how many bytes both start with.
func sharedLength(a, b []byte) int {
	size := min(len(a), len(b))
	same := 0
	for step := 512; step > 0; step /= 8 {
		for same+step <= size && bytes.Equal(a[same:same+step], b[same:same+step]) {
			same += step
		}
	}
	return same
}

// lengthOfLines returns the length of the first so many lines.
func lengthOfLines(data []byte, count int) (length int) {
	for line := range bytes.Lines(data) {
		if count == 0 {
			break
		}
		length += len(line)
		count--
	}
	return length
}
