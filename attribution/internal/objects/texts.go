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

// blobLines is what is kept of a blob.
type blobLines struct {
	size     int
	text     lines.Text
	excluded string
}

// version is a blob with its lines.
type version struct {
	data []byte
	text lines.Text
}

// Lines is [Store.Text] as the keys of its lines. After a failed read, see [Store.Err].
func (s *Store) Lines(ctx context.Context, blob string) (text lines.Text, excluded string) {
	return s.LinesAt(ctx, "", blob)
}

// LinesAt is [Store.Lines] for a version of a file. It is quicker if another version has been read.
func (s *Store) LinesAt(ctx context.Context, path, blob string) (text lines.Text, excluded string) {
	if known, ok := s.texts[blob]; ok || blob == "" {
		return known.text, known.excluded
	}
	data, excluded, err := s.textIn(ctx, &s.rooms[0], blob)
	if err != nil || excluded == record.Missing {
		return nil, record.Missing // It may be fetched later, so this is not kept.
	}
	text = s.splitAt(path, data)
	if s.textBytes+len(data) > maxTextBytes {
		clear(s.texts)
		s.textBytes = 0
	}
	s.texts[blob] = blobLines{len(data), text, excluded}
	s.textBytes += len(data)
	return text, excluded
}

// splitAt keeps a copy of each path's latest version, for the next one.
func (s *Store) splitAt(path string, data []byte) lines.Text {
	if path == "" {
		return lines.Split(data)
	}
	last := s.latest[path]
	text := splitLike(data, last)
	s.latestBytes += len(data) - len(last.data)
	if s.latestBytes > maxTextBytes {
		clear(s.latest)
		s.latestBytes = len(data)
	}
	s.latest[path] = version{append(last.data[:0], data...), text}
	return text
}

// textIn is [Store.Text] for data that is needed only until some room is used again.
func (s *Store) textIn(ctx context.Context, room *[]byte, blob string) (data []byte, excluded string, err error) {
	if s.git != nil && s.git.packs.listed && s.git.readsFiles() && ctx.Err() == nil {
		if data, ok := s.git.packs.textIn(room, blob); ok {
			return data, "", nil
		}
	}
	return s.Text(ctx, blob)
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
		s.textBytes -= s.texts[change.Old].size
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
		pairs[n].Old, _ = s.LinesAt(ctx, c.Path, c.Old)
		pairs[n].New, _ = s.LinesAt(ctx, c.Path, c.New)
	}
	return pairs
}
