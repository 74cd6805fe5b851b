package inferred

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/git"
)

// The bases, in the order in which they are read.
const (
	Vouched  = "vouched"
	Replayed = "replayed"
	Imported = "imported"
)

func bases() [3]string { return [3]string{Vouched, Replayed, Imported} }

// oldestFile lies beside the notes, and holds the time of their oldest commit.
const oldestFile = "oldest"

// Ref returns the notes ref of a basis.
func Ref(basis string) string { return record.NotesRef + "-" + basis }

// Trees are the trees of the notes refs, with "" for one that does not exist.
type Trees [3]string

// ReadTrees returns the trees as they are now.
func ReadTrees(ctx context.Context, store *objects.Store) Trees {
	var trees Trees
	for n, basis := range bases() {
		if commit, err := store.CommitAt(ctx, Ref(basis)); err == nil {
			trees[n] = commit.Tree
		}
	}
	return trees
}

// Store reads the records in some trees. A nil store has none.
type Store struct {
	objects  *objects.Store
	trees    Trees
	warnings *warning.List
	read     map[string][]Note
	oldest   int64
	// Follow, if set, finds the vouches that a commit without its own has taken over from others.
	Follow func(ctx context.Context, commit string) []Note
}

// Note is a record with its basis.
type Note struct {
	*Record
	Basis string
}

// Open returns the store of some trees, or nil if there are none.
func Open(ctx context.Context, store *objects.Store, trees Trees, warnings *warning.List) *Store {
	if trees == (Trees{}) {
		return nil
	}
	s := &Store{objects: store, trees: trees, warnings: warnings, read: map[string][]Note{}, oldest: math.MaxInt64}
	for _, tree := range trees {
		s.oldest = min(s.oldest, oldestIn(ctx, store, tree))
	}
	return s
}

func oldestIn(ctx context.Context, store *objects.Store, tree string) int64 {
	if tree == "" {
		return math.MaxInt64
	}
	// Without the file, the time 0 makes a search go through all history.
	blob, _ := store.Blob(ctx, tree, oldestFile)
	data, _, _ := store.Text(ctx, blob)
	seconds, _ := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64)
	return seconds
}

// Predates reports whether a commit is older than every record.
func (s *Store) Predates(commit *objects.Commit) bool {
	return s == nil || commit.Committer.Time < s.oldest
}

// Of returns the notes of a commit, in the order in which they count.
func (s *Store) Of(ctx context.Context, commit string) []Note {
	if s == nil {
		return nil
	}
	notes, known := s.read[commit]
	if known {
		return notes
	}
	for n, basis := range bases() {
		parsed, err := load(ctx, s.objects, s.trees[n], commit)
		if err != nil {
			s.warnings.Add(fmt.Errorf("the note on commit %.12s in %s is not used: %w", commit, Ref(basis), err))
		} else if parsed != nil {
			notes = append(notes, Note{parsed, basis})
		} else if basis == Vouched && s.trees[n] != "" && s.Follow != nil {
			notes = append(notes, s.Follow(ctx, commit)...)
		}
	}
	s.read[commit] = notes
	return notes
}

// At returns the first note that knows a 1-based line, and the owner that it gives.
func At(notes []Note, path string, line int) (Note, record.Owner, bool) {
	for _, note := range notes {
		if owner, known := note.OwnerAt(path, line); known {
			return note, owner, true
		}
	}
	return Note{}, record.Owner{}, false
}

// All returns the notes of every commit that has one.
func (s *Store) All(ctx context.Context) []Note {
	if s == nil {
		return nil
	}
	var all []Note
	for _, commit := range s.commitsIn(ctx, s.trees[:]...) {
		all = append(all, s.Of(ctx, commit)...)
	}
	return all
}

// Vouches returns the stored vouches. One that does not open warns when its commit is read.
func (s *Store) Vouches(ctx context.Context) []Note {
	tree := s.trees[0]
	var all []Note
	for _, commit := range s.commitsIn(ctx, tree) {
		if parsed, _ := load(ctx, s.objects, tree, commit); parsed != nil {
			all = append(all, Note{parsed, Vouched})
		}
	}
	return all
}

func (s *Store) commitsIn(ctx context.Context, trees ...string) []string {
	commits := map[string]bool{}
	for _, tree := range trees {
		changes, _ := s.objects.Diff(ctx, "", tree) // What is missing warns when it is needed.
		for _, change := range changes {
			if id := strings.ReplaceAll(change.Path, "/", ""); objects.IsID(id) {
				commits[id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(commits))
}

// load gives nil for a commit without a note.
func load(ctx context.Context, store *objects.Store, tree, commit string) (*Record, error) {
	blob, err := store.Note(ctx, tree, commit)
	if err != nil || blob == "" {
		return nil, err
	}
	data, err := store.Object(ctx, blob, record.MaxSize)
	if err != nil {
		return nil, err
	}
	return parse(data, commit)
}

// Write stores records under the ref of a basis, in one step. Each replaces its commit's note, unless a later release wrote that.
func Write(ctx context.Context, runner git.Runner, basis string, records []Record) error {
	batch := objects.NewBatch(runner, objects.Loose{})
	defer batch.Close()
	store := objects.NewStore(batch)
	return objects.Offline(runner).AddFiles(ctx, Ref(basis), func(tip string) (git.FileCommit, error) {
		next := git.FileCommit{Message: "Add " + basis + " line owners", Files: map[string][]byte{}}
		tree := ""
		if commit, err := store.Commit(ctx, tip); tip != "" && err == nil {
			tree = commit.Tree
		}
		oldest := oldestIn(ctx, store, tree)
		for _, r := range records {
			if _, err := load(ctx, store, tree, r.Commit); errors.Is(err, errNewer) {
				continue
			}
			data, err := r.encode()
			if err != nil {
				return next, err
			}
			oldest = min(oldest, r.Time)
			next.Files[objects.NotePath(r.Commit)] = data
			next.Files[oldestFile] = fmt.Appendln(nil, oldest)
		}
		return next, nil
	})
}
