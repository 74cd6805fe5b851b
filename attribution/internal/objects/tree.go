package objects

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

const maxNesting = 512

// Change is a file that differs between two trees. A side that lacks it is "".
type Change struct{ Path, Old, New string }

type entry struct{ mode, name, id []byte }

func (e entry) isDir() bool { return string(e.mode) == "40000" || string(e.mode) == "040000" }

// isFile leaves out submodules.
func (e entry) isFile() bool { return len(e.mode) == 6 && e.mode[0] == '1' && e.mode[1] != '6' }

// entries steps through a raw tree. The name is nil at the end.
type entries struct {
	entry
	rest   []byte
	idSize int
}

func (e *entries) next() {
	space := bytes.IndexByte(e.rest, ' ')
	nul := bytes.IndexByte(e.rest, 0)
	if end := nul + 1 + e.idSize; space < 0 || nul < space || end > len(e.rest) {
		e.entry = entry{}
	} else {
		e.entry = entry{e.rest[:space], e.rest[space+1 : nul], e.rest[nul+1 : end]}
		e.rest = e.rest[end:]
	}
}

func (s *Store) entries(ctx context.Context, tree string) (entries, error) {
	data, ok := s.trees[tree]
	if !ok && tree != "" {
		var err error
		data, err = s.Object(ctx, tree, maxStructure)
		if err != nil {
			return entries{}, err
		}
		s.cached += len(data)
		if s.cached > maxCached {
			clear(s.trees)
			s.cached = 0
		}
		s.trees[tree] = data
	}
	list := entries{rest: data, idSize: len(tree) / 2}
	list.next()
	return list, nil
}

// find returns the folder or the file of a name, or an empty entry.
func (e *entries) find(name string, dir bool) entry {
	// Most searches end here: for a .gitattributes file, or for the note of a commit that has none.
	if string(e.name) != name && !bytes.Contains(e.rest, []byte(name)) {
		return entry{}
	}
	for ; e.name != nil; e.next() {
		if string(e.name) == name && ((dir && e.isDir()) || (!dir && e.isFile())) {
			break
		}
	}
	return e.entry
}

// child returns the id of a folder or a file in a tree, or "".
func (s *Store) child(ctx context.Context, tree, name string, dir bool) (string, error) {
	list, err := s.entries(ctx, tree)
	return hex.EncodeToString(list.find(name, dir).id), err
}

// Blob returns the id of the file at a path, or "".
func (s *Store) Blob(ctx context.Context, tree, path string) (string, error) {
	const mostKept = 1 << 16
	if blob, known := s.blobs[place{tree, path}]; known {
		return blob, nil
	}
	blob, err := s.findBlob(ctx, tree, path)
	if len(s.blobs) == mostKept {
		clear(s.blobs)
	}
	if err == nil {
		s.blobs[place{tree, path}] = blob
	}
	return blob, err
}

type place struct{ tree, path string }

func (s *Store) findBlob(ctx context.Context, tree, path string) (string, error) {
	for more := true; more && tree != ""; {
		var name string
		var err error
		name, path, more = strings.Cut(path, "/")
		tree, err = s.child(ctx, tree, name, more)
		if err != nil {
			return "", err
		}
	}
	return tree, nil
}

// AreAlike reports whether an object is a tree that has half of its names in common with another.
func (s *Store) AreAlike(ctx context.Context, id, tree string) bool {
	counts := map[string]int{}
	for _, side := range []string{id, tree} {
		// What is missing has no names, and nor has a text.
		for list, _ := s.entries(ctx, side); list.name != nil; list.next() {
			counts[string(list.name)]++
		}
	}
	shared := 0
	for _, count := range counts {
		shared += count - 1
	}
	return shared > 0 && 2*shared >= len(counts)
}

// Diff lists the files whose content differs, by path. The empty tree is "".
func (s *Store) Diff(ctx context.Context, oldTree, newTree string) ([]Change, error) {
	if known, ok := s.expectedDiff(ctx, treePair{oldTree, newTree}); ok {
		return known, nil
	}
	var changes []Change
	err := s.diff(ctx, "", oldTree, newTree, &changes)
	slices.SortFunc(changes, byPath)
	if err == nil && oldTree != "" {
		s.keepDiff(treePair{oldTree, newTree}, slices.Clone(changes))
	}
	return changes, err
}

func (s *Store) diff(ctx context.Context, dir, oldTree, newTree string, changes *[]Change) error {
	if oldTree == newTree {
		return nil
	}
	if strings.Count(dir, "/") > maxNesting {
		return errors.New("a tree is nested too deeply")
	}
	old, oldErr := s.entries(ctx, oldTree)
	new, newErr := s.entries(ctx, newTree)
	err := errors.Join(oldErr, newErr)
	for err == nil && (old.name != nil || new.name != nil) {
		var before, after entry
		order := compareEntries(old.entry, new.entry)
		if order <= 0 {
			before = old.entry
			old.next()
		}
		if order >= 0 {
			after = new.entry
			new.next()
		}
		if !bytes.Equal(before.id, after.id) {
			err = s.diffEntry(ctx, dir, before, after, changes)
		}
		skipShared(&old, &new)
	}
	return err
}

// skipShared steps over the entries that two trees both go on with. It compares bytes, which is far quicker than entries.
func skipShared(old, new *entries) {
	if old.name == nil || !bytes.Equal(old.mode, new.mode) || !bytes.Equal(old.name, new.name) || !bytes.Equal(old.id, new.id) {
		return
	}
	shared := old.rest[:sharedLength(old.rest, new.rest)]
	skipped := 0
	for {
		nul := bytes.IndexByte(shared[skipped:], 0)
		if nul < 0 || skipped+nul+1+old.idSize > len(shared) {
			break
		}
		skipped += nul + 1 + old.idSize
	}
	old.rest = old.rest[skipped:]
	new.rest = new.rest[skipped:]
	old.next()
	new.next()
}

func (s *Store) diffEntry(ctx context.Context, dir string, before, after entry, changes *[]Change) error {
	change := Change{Path: dir + string(before.name)}
	if before.name == nil {
		change.Path = dir + string(after.name)
	}
	if before.isDir() || after.isDir() {
		return s.diff(ctx, change.Path+"/", hex.EncodeToString(before.id), hex.EncodeToString(after.id), changes)
	}
	if before.isFile() {
		change.Old = hex.EncodeToString(before.id)
	}
	if after.isFile() {
		change.New = hex.EncodeToString(after.id)
	}
	if change.Old != change.New {
		*changes = append(*changes, change)
	}
	return nil
}

// compareEntries is git's order, in which a folder's name ends in a slash. The end of a tree sorts last.
func compareEntries(a, b entry) int {
	switch {
	case a.name == nil:
		return 1
	case b.name == nil:
		return -1
	case bytes.Equal(a.name, b.name) && a.isDir() == b.isDir():
		return 0
	}
	return strings.Compare(a.sortName(), b.sortName())
}

func (e entry) sortName() string {
	if e.isDir() {
		return string(e.name) + "/"
	}
	return string(e.name)
}

// Note returns the blob that a notes tree holds for a commit, at any fan-out, or "".
func (s *Store) Note(ctx context.Context, tree, commit string) (string, error) {
	if tree == "" || len(commit) <= 2 {
		return "", nil
	}
	folder, err := s.child(ctx, tree, commit[:2], true)
	if err != nil {
		return "", err
	}
	if blob, err := s.child(ctx, folder, commit[2:], false); blob != "" || err != nil {
		return blob, err
	}
	if blob, err := s.child(ctx, tree, commit, false); blob != "" || err != nil {
		return blob, err
	}
	return s.Note(ctx, folder, commit[2:])
}

// UnreadNoteFolders returns the first folders that [Store.Note] would have to read for some commits.
func (s *Store) UnreadNoteFolders(ctx context.Context, tree string, commits []string) []string {
	wanted := map[string]bool{}
	for _, commit := range commits {
		wanted[commit[:min(len(commit), 2)]] = true
	}
	var folders []string
	for list, _ := s.entries(ctx, tree); list.name != nil; list.next() {
		if id := hex.EncodeToString(list.id); list.isDir() && wanted[string(list.name)] && s.trees[id] == nil {
			folders = append(folders, id)
		}
	}
	return folders
}

// NotePath is where we put a commit's note in a notes tree.
func NotePath(commit string) string { return commit[:2] + "/" + commit[2:] }
