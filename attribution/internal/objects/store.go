// Package objects reads commits, trees, blobs and notes from raw git objects,
// so that one small interface serves the git program and go-git alike.
package objects

import (
	"bytes"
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

// Store parses and caches the objects of a source.
type Store struct {
	Source
	commits map[string]*Commit
	trees   map[string][]byte
	cached  int
	rules   map[string][]rule
}

// NewStore returns an empty store.
func NewStore(source Source) *Store {
	return &Store{Source: source, commits: map[string]*Commit{}, trees: map[string][]byte{}, rules: map[string][]rule{}}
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
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == "" && strings.Trim(text, "0") != ""
}

func parseCommit(id string, data []byte) *Commit {
	head, message, _ := bytes.Cut(data, []byte("\n\n"))
	commit := &Commit{ID: id, Message: string(message)}
	for line := range strings.SplitSeq(string(head), "\n") {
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
