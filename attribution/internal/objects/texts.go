package objects

import (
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

// ExpectedAfter returns the commits that will be read after one, if commits are being read in order.
func (s *Store) ExpectedAfter(commit *Commit) []*Commit {
	at := slices.Index(s.expected, commit)
	if at < 0 {
		return nil
	}
	return s.expected[at+1:]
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

// Pairs returns the lines of both versions of some files.
func (s *Store) Pairs(ctx context.Context, changes []Change) []lines.Pair {
	pairs := make([]lines.Pair, len(changes))
	for n, c := range changes {
		pairs[n] = lines.Pair{Created: c.Old == "", Deleted: c.New == ""}
		pairs[n].Old, _ = s.Lines(ctx, c.Old)
		pairs[n].New, _ = s.LinesLike(ctx, c.New, c.Old)
	}
	return pairs
}
