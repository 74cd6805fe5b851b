package attribution

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// notes reads the records under the notes ref, or those that the caller trusts instead.
type notes struct {
	repo      *Repository
	opened    bool
	tip, tree string
	read      map[string]*note
	// fixed means that read holds all the records there are.
	fixed   bool
	catalog *catalog
}

// note is what is stored for a commit. One without a record is damaged.
type note struct {
	data   []byte
	record *record.Record
}

// describes reports whether a note, which may be nil, holds a record of a commit's tree.
func (n *note) describes(commit *objects.Commit) bool {
	return n != nil && n.record != nil && n.record.Tree == commit.Tree
}

// Note returns the stored record of a commit, given its full id, or fs.ErrNotExist. The commit itself may be gone.
func (r *Repository) Note(ctx context.Context, commit string) ([]byte, error) {
	if n := r.notes.of(ctx, commit); n != nil && n.data != nil {
		return n.data, nil
	}
	return nil, notFound(fmt.Sprintf("commit %.12s has no record", commit))
}

// Trust makes the repository use these records and nothing else: not the notes
// ref, and not the journal. It skips those that do not parse, and returns their errors.
func (r *Repository) Trust(trusted [][]byte) error {
	r.notes = &notes{repo: r, opened: true, fixed: true, read: map[string]*note{}, catalog: &catalog{}}
	clear(r.resolved)
	if r.clone != nil {
		r.clone.sealed = true
	}
	var errs error
	for n, data := range trusted {
		parsed, err := record.Parse(data)
		if err != nil {
			errs = errors.Join(errs, fmt.Errorf("record %d: %w", n+1, err))
			continue
		}
		r.notes.add(&parsed, data)
	}
	return errs
}

func (n *notes) add(r *record.Record, data []byte) {
	n.read[r.Commit] = &note{data, r}
	if n.catalog != nil {
		n.catalog.add(r)
	}
}

func (n *notes) open(ctx context.Context) {
	if n.opened {
		return
	}
	n.opened = true
	if commit, err := n.repo.store.CommitAt(ctx, record.NotesRef); err == nil {
		n.tip = commit.ID
		n.tree = commit.Tree
	}
}

// blob returns the id of a commit's note, or "".
func (n *notes) blob(ctx context.Context, commit string) string {
	n.open(ctx)
	blob, err := n.repo.store.Note(ctx, n.tree, commit)
	if err != nil {
		n.repo.warn("a part of %s is missing, so some lines are unknown", record.NotesRef)
	}
	return blob
}

func (n *notes) has(ctx context.Context, commit string) bool {
	return n.read[commit] != nil || n.blob(ctx, commit) != ""
}

// of returns a commit's note, or nil.
func (n *notes) of(ctx context.Context, commit string) *note {
	found, ok := n.read[commit]
	if ok || n.fixed {
		return found
	}
	if blob := n.blob(ctx, commit); blob != "" {
		found = n.load(ctx, commit, blob)
	}
	n.read[commit] = found
	return found
}

func (n *notes) load(ctx context.Context, commit, blob string) *note {
	data, err := n.repo.store.Object(ctx, blob, record.MaxSize)
	var parsed record.Record
	if err == nil {
		parsed, err = record.Parse(data)
	}
	if err == nil && parsed.Commit != commit {
		err = fmt.Errorf("the record belongs to commit %.12s", parsed.Commit)
	}
	if err != nil {
		n.repo.warn("the lines of commit %.12s are unknown: %v", commit, err)
		return &note{data: data}
	}
	return &note{data, &parsed}
}

// prefetch reads the notes of many commits in one exchange with git.
func (n *notes) prefetch(ctx context.Context, commits []string) {
	if n.repo.batch == nil || n.fixed {
		return
	}
	n.open(ctx)
	n.repo.batch.Prefetch(ctx, n.repo.store.UnreadNoteFolders(ctx, n.tree, commits))
	var blobs []string
	for _, commit := range commits {
		if _, ok := n.read[commit]; !ok {
			if blob := n.blob(ctx, commit); blob != "" {
				blobs = append(blobs, blob)
			}
		}
	}
	n.repo.batch.Prefetch(ctx, blobs)
}

// write stores records in one commit of the notes ref. It starts again if another program moves the ref meanwhile.
func (n *notes) write(ctx context.Context, commits []string, by objects.Signature) (err error) {
	n.open(ctx)
	// For the one record of a commit hook, git notes costs half of what fast-import does.
	if len(commits) == 1 && n.repo.clone.inHook {
		runner := objects.Offline(n.repo.clone.ws.Git()).With("GIT_AUTHOR_NAME="+by.Name, "GIT_AUTHOR_EMAIL="+by.Email)
		note := bytes.NewReader(n.read[commits[0]].data)
		if runner.Run(ctx, note, nil, "notes", "--ref="+record.NotesRef, "add", "--file=-", commits[0]) == nil {
			return nil
		}
	}
	for range 3 {
		const message = "Record line owners\n"
		var script bytes.Buffer
		fmt.Fprintf(&script, "commit %s\ncommitter %s <%s> now\ndata %d\n%s", record.NotesRef, by.Name, by.Email, len(message), message)
		if n.tip != "" {
			fmt.Fprintf(&script, "from %s\n", n.tip)
		}
		for _, id := range commits {
			data := n.read[id].data
			fmt.Fprintf(&script, "M 100644 inline %s/%s\ndata %d\n%s\n", id[:2], id[2:], len(data), data)
		}
		script.WriteString("done\n")
		runner := objects.Offline(n.repo.clone.ws.Git())
		if err = runner.Run(ctx, &script, nil, "fast-import", "--quiet", "--done", "--date-format=now"); err == nil {
			return nil
		}
		unlocked := n.repo.clone.removeStaleLock()
		tip, tipErr := n.repo.store.Resolve(ctx, record.NotesRef)
		if (tipErr != nil && !errors.Is(tipErr, fs.ErrNotExist)) || (tip == n.tip && !unlocked) {
			break
		}
		n.tip = tip
	}
	return fmt.Errorf("writing %s: %w", record.NotesRef, err)
}

// removeStaleLock clears what a killed git left on the notes ref, which would stop all recording.
func (c *clone) removeStaleLock() bool {
	lock := filepath.Join(c.ws.CommonDir, filepath.FromSlash(record.NotesRef)+".lock")
	info, err := os.Stat(lock)
	return err == nil && time.Since(info.ModTime()).Abs() > time.Minute && os.Remove(lock) == nil
}
