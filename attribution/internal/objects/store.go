// Package objects gives access to git's objects. One small interface serves the git
// program and go-git alike.
package objects

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// ErrTooLarge means that an object is above the limit that the caller gave.
var ErrTooLarge = errors.New("object is too large")

const (
	maxStructure = 256 << 20
	// maxCached bounds the bytes of trees that are kept for reuse.
	maxCached = 32 << 20
)

// Source is the raw access that a [Store] needs. What is absent gives fs.ErrNotExist.
type Source interface {
	Resolve(ctx context.Context, rev string) (string, error)
	Object(ctx context.Context, id string, limit int64) ([]byte, error)
}

// Store parses and caches the objects of a source. It is for one goroutine.
type Store struct {
	source Source
	// git is nil without the git program.
	git     *Batch
	lacked  int
	listed  listing
	commits map[string]*Commit
	trees   map[string][]byte
	cached  int
	rules   map[string][]rule
	// sameAttributes maps a tree to an earlier one with the same .gitattributes files.
	sameAttributes map[string]string
	diffs          map[treePair][]Change
	keptChanges    int
	paths          paths
	blobs          map[place]string
	excluded       map[place]string
	// expected are the commits that are being read in order. Compared is set once git has been asked for their diffs.
	expected []*Commit
	compared bool
	failure  error
	// texts goes by blob, and latest by path.
	texts                  map[string]blobLines
	latest                 map[string]version
	textBytes, latestBytes int
	rooms                  [2][]byte
}

// NewStore returns an empty store.
func NewStore(source Source) *Store {
	git, _ := source.(*Batch)
	return &Store{
		source: source, git: git,
		commits: map[string]*Commit{}, trees: map[string][]byte{}, rules: map[string][]rule{},
		texts: map[string]blobLines{}, latest: map[string]version{},
		sameAttributes: map[string]string{}, diffs: map[treePair][]Change{}, blobs: map[place]string{}, excluded: map[place]string{},
	}
}

// Resolve returns the id of the commit that a revision names.
func (s *Store) Resolve(ctx context.Context, rev string) (string, error) {
	id, err := s.source.Resolve(ctx, rev)
	return id, s.checked(ctx, err)
}

// Object returns the content of an object, which must not be changed.
func (s *Store) Object(ctx context.Context, id string, limit int64) ([]byte, error) {
	data, err := s.source.Object(ctx, id, limit)
	if errors.Is(err, fs.ErrNotExist) {
		s.lacked++
	}
	return data, s.checked(ctx, err)
}

// Lacked counts the reads of missing objects so far.
func (s *Store) Lacked() int { return s.lacked }

// checked remembers an error that says nothing about the object.
func (s *Store) checked(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	if s.failure == nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrTooLarge) {
		s.failure = err
	}
	return err
}

// Err returns the first read that failed or was cancelled. Callers go on past
// missing objects, so nothing that they worked out from this store holds then.
func (s *Store) Err() error { return s.failure }

// Prefetch reads small objects ahead, where that saves time.
func (s *Store) Prefetch(ctx context.Context, ids []string) {
	if s.git != nil {
		s.git.Prefetch(ctx, ids)
	}
}

// ErrNoGit means that a question needs the git program.
var ErrNoGit = errors.New("this needs the git program")

// Git runs a command that only reads history.
func (s *Store) Git(ctx context.Context, args ...string) (string, error) {
	if s.git == nil {
		return "", ErrNoGit
	}
	// Git would otherwise write each line to the pipe by itself.
	return s.git.runner.With("GIT_FLUSH=0").Line(ctx, args...)
}

// Commit is a parsed commit.
type Commit struct {
	ID, Tree  string
	Parents   []string
	Author    Signature
	Committer Signature
	Message   string
}

// Signature is a person and a moment.
type Signature struct {
	Name, Email string
	Time        int64
	Zone        string
}

// Subject is the first line of the message.
func (c *Commit) Subject() string {
	subject, _, _ := strings.Cut(strings.TrimLeft(c.Message, "\n"), "\n")
	return strings.TrimSpace(subject)
}

// IsStash reports whether git stash made the commit.
func (c *Commit) IsStash() bool {
	if len(c.Parents) == 0 {
		return strings.HasPrefix(c.Message, "untracked files on ")
	}
	return len(c.Parents) > 1 && (strings.HasPrefix(c.Message, "WIP on ") || strings.HasPrefix(c.Message, "On "))
}

// Commit reads a commit by its id.
func (s *Store) Commit(ctx context.Context, id string) (*Commit, error) {
	if commit, ok := s.commits[id]; ok {
		return commit, nil
	}
	data, err := s.Object(ctx, id, maxStructure)
	if err != nil {
		return nil, err
	}
	commit := parseCommit(id, data)
	if !IsID(commit.Tree) {
		return nil, fmt.Errorf("%s is not a commit: %w", id, fs.ErrNotExist)
	}
	s.commits[id] = commit
	return commit, nil
}

// CommitAt reads the commit that a revision names.
func (s *Store) CommitAt(ctx context.Context, rev string) (*Commit, error) {
	id, err := s.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	return s.Commit(ctx, id)
}

// IsID reports whether text is the full id of an object, and not git's id for "none".
func IsID(text string) bool {
	if len(text) != 40 && len(text) != 64 {
		return false
	}
	return strings.Trim(text, "0123456789abcdef") == "" && strings.TrimLeft(text, "0") != ""
}

func parseCommit(id string, data []byte) *Commit {
	head, message, _ := strings.Cut(string(data), "\n\n")
	commit := &Commit{ID: id, Message: message}
	for line := range strings.SplitSeq(head, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			commit.Tree = value
		case "parent":
			commit.Parents = append(commit.Parents, value)
		case "author":
			commit.Author = ParseSignature(value)
		case "committer":
			commit.Committer = ParseSignature(value)
		}
	}
	return commit
}

// ParseSignature reads "Name <email> seconds zone".
func ParseSignature(text string) Signature {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, _ := strings.Cut(rest, ">")
	seconds, zone, _ := strings.Cut(strings.TrimSpace(rest), " ")
	when, _ := strconv.ParseInt(seconds, 10, 64)
	return Signature{Name: strings.TrimSpace(name), Email: email, Time: when, Zone: zone}
}

// Head returns the checked-out commit, which is empty before the first one.
func (s *Store) Head(ctx context.Context) (*Commit, error) {
	head, err := s.CommitAt(ctx, "HEAD")
	if errors.Is(err, fs.ErrNotExist) {
		return &Commit{}, nil
	}
	return head, err
}

// Parents returns a commit's parents, or none if it is missing.
func (s *Store) Parents(ctx context.Context, id string) []string {
	commit, err := s.Commit(ctx, id)
	if err != nil {
		return nil
	}
	return commit.Parents
}

// BlobAt returns the blob at a path of a commit, or "" if either is missing.
func (s *Store) BlobAt(ctx context.Context, id, path string) string {
	commit, err := s.Commit(ctx, id)
	if err != nil {
		return ""
	}
	blob, _ := s.Blob(ctx, commit.Tree, path)
	return blob
}
