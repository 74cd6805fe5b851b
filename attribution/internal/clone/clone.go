// Package clone records the commits that were made here. Only this clone has
// their journal and their reflog.
package clone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/derived"
	"github.com/trace/trace/attribution/internal/githook/reflog"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	stateVersion = 1
	lockWait     = 20 * time.Second
)

// Mode says what a value is made for.
type Mode int

const (
	// Thorough looks for missed commits in the whole reflog of every working tree.
	Thorough Mode = iota
	// BeforeCommit and AfterCommit serve git's hooks, which look only at the latest commits of their working tree.
	BeforeCommit
	AfterCommit
)

// Clone adds what the journal knows to the stored records. It writes nothing outside [Update].
type Clone struct {
	ws       workspace.Workspace
	mode     Mode
	objects  *objects.Store
	notes    *notes.Store
	warnings *warning.List
	resolver *assign.Resolver
	// cache is nil where nothing may be written, and in a commit hook.
	cache *derived.Cache

	// pending holds the missed commits that are yet to be worked out. It is nil until they have been listed.
	pending   map[string]bool
	unwritten []notes.Note

	// These are read at their first use.
	claims    *claims.Ledger
	claimsErr error
	ledgerGit *ledgerGit
	logs      map[string]reflog.Log
	branches  []string
	originals string
}

// Open returns the clone of a workspace, with the notes of a [notes.Tree].
func Open(ws workspace.Workspace, mode Mode, store *objects.Store, notesTree string, warnings *warning.List) *Clone {
	catalog := ""
	mayWrite := hasState(ws) || ws.Config.Enabled()
	if mayWrite {
		catalog = statePath(ws, notes.CatalogName)
	}
	c := &Clone{ws: ws, mode: mode, objects: store, warnings: warnings, logs: map[string]reflog.Log{}}
	c.notes = notes.Open(store, notesTree, catalog, warnings)
	c.resolver = assign.NewResolver(c.History())
	if mayWrite && mode == Thorough {
		stored := c.History()
		stored.Records = c.resolver
		ends, _ := os.ReadFile(filepath.Join(ws.CommonDir, "shallow")) // A whole clone has no such file.
		c.cache = derived.Open(stored, statePath(ws, "cache"), string(ends))
	}
	return c
}

// Workspace is the checkout that the clone was opened in.
func (c *Clone) Workspace() workspace.Workspace { return c.ws }

// History has the stored records, and those of the commits that the hooks missed.
func (c *Clone) History() blame.History {
	return blame.History{Objects: c.objects, Notes: c.notes, Records: c, Warnings: c.warnings}
}

// Own returns the record that a commit has, or that the journal gives it.
func (c *Clone) Own(ctx context.Context, commit string) (note *notes.Note, pending bool) {
	if c.notes.Of(ctx, commit) == nil {
		c.CatchUp(ctx)
	}
	return c.notes.Of(ctx, commit), c.pending[commit]
}

// Best returns the best record there is for a commit.
func (c *Clone) Best(ctx context.Context, commit *objects.Commit, path string) (*blame.Resolved, error) {
	c.Own(ctx, commit.ID)
	if c.cache != nil {
		return c.cache.Best(ctx, commit, path)
	}
	return c.resolver.Best(ctx, commit, path)
}

// SaveCache keeps what was worked out for commits without a record.
func (c *Clone) SaveCache() {
	if c.cache != nil {
		c.cache.Save()
	}
}

// BlameCache is [derived.Cache.Blames], or nil where nothing may be written.
func (c *Clone) BlameCache(variant string) blame.Cache {
	if c.cache == nil {
		return nil
	}
	return c.cache.Blames(c.History(), variant)
}

// CachePath is [derived.Cache.PathFor], or "" where nothing may be written.
func (c *Clone) CachePath(question string) string {
	if c.cache == nil {
		return ""
	}
	return c.cache.PathFor(question)
}

// ErrBusy means that another process is recording, and holds the clone's lock.
var ErrBusy = errors.New("another process is recording commits")

// Update runs work under the clone's lock, and then stores the records that it made.
// Before a commit it can do without the lock, and then neither catches up nor stores.
func Update(ctx context.Context, ws workspace.Workspace, mode Mode, work func(c *Clone) error) error {
	unlock, err := lock(ctx, ws, mode)
	onlyReads := errors.Is(err, ErrBusy) && mode == BeforeCommit
	if err != nil && !onlyReads {
		return err
	}
	batch := objects.NewBatch(ws.Git(), objects.Loose{GitDir: ws.GitDir, CommonDir: ws.CommonDir})
	store := objects.NewStore(batch)
	c := Open(ws, mode, store, notes.Tree(ctx, store), &warning.List{})
	if onlyReads {
		c.pending = map[string]bool{}
		return errors.Join(work(c), batch.Close())
	}
	defer unlock()
	defer c.SaveCache()
	err = work(c)
	return errors.Join(err, c.save(ctx), batch.Close())
}

// lock leaves a commit hook most of its time for the work.
func lock(ctx context.Context, ws workspace.Workspace, mode Mode) (unlock func(), err error) {
	wait := lockWait
	if deadline, ok := ctx.Deadline(); ok && mode != Thorough {
		wait = min(wait, time.Until(deadline)/8)
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	unlock, err = files.Lock(waiting, statePath(ws, "lock"))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, ErrBusy
	}
	return unlock, err
}

// save writes the notes first: the claims that they consume must outlive a failure.
func (c *Clone) save(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Once begun, both must be written.
	writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockWait)
	defer cancel()
	if err := c.writeNotes(writing); err != nil {
		return err
	}
	if err := cmp.Or(c.claimsErr, c.objects.Err()); err != nil || c.claims == nil {
		return err
	}
	return c.claims.Save()
}

func (c *Clone) writeNotes(ctx context.Context) error {
	if len(c.unwritten) == 0 {
		return nil
	}
	latest := c.unwritten[len(c.unwritten)-1]
	commit, err := c.objects.Commit(ctx, latest.Record.Commit)
	if err != nil {
		return err
	}
	if len(c.unwritten) == 1 && c.mode != Thorough {
		err = notes.WriteOne(ctx, c.ws, c.objects, latest, commit.Committer)
	} else {
		err = notes.Write(ctx, c.ws.Git(), c.unwritten, commit.Committer)
	}
	if err != nil {
		return err
	}
	_ = noteRecorded(c.ws, c.unwritten) // It matters only if the notes are lost too.
	c.unwritten = nil
	return nil
}

// Stamp changes whenever a clone may know more than it did: with each call that is recorded, and each move of a HEAD.
func Stamp(ws workspace.Workspace) string {
	end, _ := ws.Journal().End() // Reading the journal reports a fault.
	stamp := fmt.Sprint(end, exists(statePath(ws, beginningFile)))
	for _, gitDir := range gitDirs(ws) {
		for _, name := range []string{"logs/HEAD", "reftable/tables.list"} {
			if info, err := os.Stat(filepath.Join(gitDir, name)); err == nil {
				stamp += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return stamp
}

func statePath(ws workspace.Workspace, name string) string { return ws.Private("attribution", name) }

func hasState(ws workspace.Workspace) bool {
	return exists(statePath(ws, "")) || exists(ws.Journal().Dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
