// Package notes is the store of commit records.
package notes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/attribution/record"
)

// Store reads the records under the notes ref as it was at the first read, or a fixed list of them.
type Store struct {
	objects  *objects.Store
	warnings *warning.List
	// tree holds the notes. It is "" if there are none but those in read.
	tree    string
	read    map[string]*Note
	catalog *catalog
	// cacheFile keeps the catalog between runs, unless it is "".
	cacheFile string
	// saved is nil until that file has been read.
	saved *savedCatalog
}

// Note is what is stored for a commit. One without a record is damaged.
type Note struct {
	Data   []byte
	Record *record.Record
}

// Whole reports whether a note, which may be nil, holds a record.
func (n *Note) Whole() bool { return n != nil && n.Record != nil }

// Describes reports whether a note, which may be nil, holds a record of a commit's tree.
func (n *Note) Describes(commit *objects.Commit) bool {
	return n.Whole() && n.Record.Tree == commit.Tree
}

// Settles reports whether a note, which may be nil, describes a commit so that no other record can add to it.
func (n *Note) Settles(commit *objects.Commit) bool {
	return n.Describes(commit) && !slices.ContainsFunc(n.Record.Files, HasOpenLines)
}

// HasOpenLines reports whether a file adds a line that is [MaybeRecordedElsewhere].
func HasOpenLines(file record.File) bool {
	return slices.ContainsFunc(file.Added, func(span record.Span) bool { return MaybeRecordedElsewhere(span.Owner) })
}

// MaybeRecordedElsewhere reports whether a line is unknown only for want of another commit's record.
func MaybeRecordedElsewhere(owner record.Owner) bool {
	wanting := []record.Reason{"", record.ReasonNoRecord, record.ReasonFromGit}
	return owner.Kind == record.Unknown && slices.Contains(wanting, owner.Reason)
}

// Tree returns the tree of the notes ref, or "".
func Tree(ctx context.Context, store *objects.Store) string {
	commit, err := store.CommitAt(ctx, record.NotesRef)
	if err != nil {
		return ""
	}
	return commit.Tree
}

// Open returns the store of the notes in a [Tree].
func Open(store *objects.Store, tree, cacheFile string, warnings *warning.List) *Store {
	return &Store{objects: store, warnings: warnings, tree: tree, read: map[string]*Note{}, cacheFile: cacheFile}
}

// Fixed returns a store of just these notes, which must be whole.
func Fixed(store *objects.Store, list []Note, warnings *warning.List) *Store {
	s := Open(store, "", "", warnings)
	for _, note := range list {
		s.Add(note)
	}
	return s
}

// Add puts a whole note into this value. It writes nothing.
func (s *Store) Add(note Note) {
	s.read[note.Record.Commit] = &note
	if s.catalog != nil {
		s.catalog.add(&note)
	}
}

// Has reports whether a commit has a note, without reading it.
func (s *Store) Has(ctx context.Context, commit string) bool {
	if note, known := s.read[commit]; known {
		return note != nil
	}
	return s.blob(ctx, commit) != ""
}

// Version changes whenever a commit's note does. It does not read a stored one.
func (s *Store) Version(ctx context.Context, commit string) string {
	blob := s.blob(ctx, commit)
	if added := s.read[commit]; blob == "" && added != nil {
		return fmt.Sprint(checksum(added.Data))
	}
	return blob
}

// Of returns a commit's note, or nil.
func (s *Store) Of(ctx context.Context, commit string) *Note {
	note, known := s.read[commit]
	if known {
		return note
	}
	if blob := s.blob(ctx, commit); blob != "" {
		note = s.load(ctx, commit, blob)
	}
	s.read[commit] = note
	return note
}

// blob returns the id of a commit's note, or "".
func (s *Store) blob(ctx context.Context, commit string) string {
	blob, err := s.objects.Note(ctx, s.tree, commit)
	if err != nil {
		s.warnings.Add(fmt.Errorf("a part of %s is missing, so some lines are unknown", record.NotesRef))
	}
	return blob
}

func (s *Store) load(ctx context.Context, commit, blob string) *Note {
	data, err := s.objects.Object(ctx, blob, record.MaxSize)
	var parsed record.Record
	if err == nil {
		parsed, err = record.Parse(data)
	}
	if err == nil && parsed.Commit != commit {
		err = fmt.Errorf("the record belongs to commit %.12s", parsed.Commit)
	}
	if err != nil {
		s.warnings.Add(fmt.Errorf("the lines of commit %.12s are unknown: %w", commit, err))
		return &Note{Data: data}
	}
	return &Note{Data: data, Record: &parsed}
}

// Prefetch reads the notes of many commits in one exchange with git.
func (s *Store) Prefetch(ctx context.Context, commits []string) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool {
		_, known := s.read[commit]
		return known
	})
	if len(commits) < 2 {
		return
	}
	s.objects.Prefetch(ctx, s.objects.UnreadNoteFolders(ctx, s.tree, commits))
	var blobs []string
	for _, commit := range commits {
		if blob := s.blob(ctx, commit); blob != "" {
			blobs = append(blobs, blob)
		} else {
			s.read[commit] = nil
		}
	}
	s.objects.Prefetch(ctx, blobs)
}

// Each visits commits in order. It reads them, with their notes, in batches.
func (s *Store) Each(ctx context.Context, ids []string, visit func(*objects.Commit) error) error {
	defer s.objects.Expect(nil)
	for some := range slices.Chunk(ids, batchSize) {
		s.objects.PrefetchCommits(ctx, some)
		s.Prefetch(ctx, some)
		commits := make([]*objects.Commit, len(some))
		for n, id := range some {
			commit, err := s.objects.Commit(ctx, id)
			if err != nil {
				return err
			}
			commits[n] = commit
		}
		s.objects.Expect(commits)
		for _, commit := range commits {
			if err := cmp.Or(ctx.Err(), visit(commit)); err != nil {
				return err
			}
		}
	}
	return nil
}
