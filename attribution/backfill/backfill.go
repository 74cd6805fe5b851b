// Package backfill finds owners for the commits from before Trace recorded.
//
// [Run] replays the edits in old transcripts onto history, and reads git-ai's
// notes. What it proves is stored apart from the commit records, and [Undo]
// removes it. It only ever says that a line is an agent's.
package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/workspace"
)

// Options say what [Run] reads.
type Options struct {
	// Sessions are those of this machine, of any repository.
	Sessions []past.Session
	// Providers give agents their own names in place of those in git-ai's notes.
	Providers []agent.Provider
	// Revs select the commits, as for git rev-list. None means every branch.
	Revs []string
	// DryRun stores nothing.
	DryRun bool
	// Keep, which may be nil, is given this repository's sessions before any owner is stored.
	// A run that fails in it has stored none, so the next reports all that it finds.
	Keep func([]past.Session) error
	// Progress, which may be nil, is told how far a step has come. Several goroutines call it, one at a time.
	Progress func(step string, done int)
}

// Result is what a run found.
type Result struct {
	// Sessions are this repository's, and Fresh counts those that are new or have grown since the last run.
	Sessions []past.Session
	Fresh    int
	// First and Last are the times of their earliest and latest edit.
	First, Last time.Time
	// Replayed and Imported count what this run added.
	Replayed, Imported Count
	// Examined counts the user's commits since First that were new to this run, with their lines of unknown owner.
	Examined Count
	// Own and Others count all commits of the range since First, by whether the user is their author.
	Own, Others int
	Warnings    []string
}

// Count is a number of lines in some commits.
type Count struct{ Commits, Lines int }

// run is one import.
type run struct {
	Options
	ws         workspace.Workspace
	objects    *objects.Store
	repository *attribution.Repository
	stored     *inferred.Store
	warnings   warning.List
	result     Result
}

// Run imports what is new since the last run. One that is interrupted has lost nothing.
func Run(ctx context.Context, ws workspace.Workspace, options Options) (Result, error) {
	if !options.DryRun {
		unlock, err := files.Lock(ctx, dir(ws, "lock"))
		if err != nil {
			return Result{}, err
		}
		defer unlock()
	}
	if len(options.Revs) == 0 {
		options.Revs = []string{"--ignore-missing", "HEAD", "--branches", "--remotes"}
	}
	if options.Progress == nil {
		options.Progress = func(string, int) {}
	}
	batch := objects.NewBatch(ws.Git(), objects.Loose{GitDir: ws.GitDir, CommonDir: ws.CommonDir})
	defer batch.Close()
	r := &run{Options: options, ws: ws, objects: objects.NewStore(batch), repository: attribution.Open(ws)}
	defer r.repository.Close()
	r.stored = inferred.Open(ctx, r.objects, inferred.ReadTrees(ctx, r.objects), &r.warnings)
	err := r.replay(ctx)
	if err == nil {
		err = r.importGitAI(ctx)
	}
	r.result.Warnings = append(r.warnings.Texts(), r.repository.Warnings()...)
	return r.result, cmp.Or(ctx.Err(), err)
}

// dir returns a path in the folder that holds all that an import keeps outside git's refs.
func dir(ws workspace.Workspace, elem ...string) string {
	return ws.Private(append([]string{"imported"}, elem...)...)
}

// Undo removes all that imports made.
func Undo(ctx context.Context, ws workspace.Workspace) error {
	var failures error
	for _, basis := range []string{inferred.Replayed, inferred.Imported} {
		_, err := ws.Git().Line(ctx, "update-ref", "-d", inferred.Ref(basis))
		failures = errors.Join(failures, err)
	}
	return errors.Join(failures, os.RemoveAll(dir(ws)))
}

// Done reports whether an import has left anything in a clone.
func Done(ctx context.Context, ws workspace.Workspace) bool {
	_, err := os.Stat(dir(ws))
	return err == nil || hasRef(ctx, ws, inferred.Ref(inferred.Replayed), inferred.Ref(inferred.Imported))
}

func hasRef(ctx context.Context, ws workspace.Workspace, patterns ...string) bool {
	refs, _ := ws.Git().Line(ctx, append([]string{"for-each-ref", "--count=1"}, patterns...)...)
	return refs != ""
}

// Waiting tells cheaply what an import would start from: the sessions that began in one of the clone's working trees, and git-ai's notes.
func Waiting(ctx context.Context, ws workspace.Workspace, sessions []past.Session) (count int, gitAI bool) {
	folders := newCheckouts(ctx, ws)
	for _, session := range sessions {
		_, unrecorded := ws.Session(session.ID)
		if unrecorded != nil && ws.Withheld(session.ID) == "" && folders.holds(ctx, session.Home) {
			count++
		}
	}
	return count, hasRef(ctx, ws, gitAIRefs()...)
}

// write stores the claims of a basis beside those of earlier runs.
func (r *run) write(ctx context.Context, basis string, found claims) error {
	if err := cmp.Or(ctx.Err(), r.objects.Err()); err != nil || r.DryRun {
		return err
	}
	var records []inferred.Record
	for commit, record := range found {
		for _, note := range r.stored.Of(ctx, commit) {
			for path, runs := range note.Files {
				if note.Basis == basis {
					record.Files[path] = append(record.Files[path], runs...)
				}
			}
		}
		records = append(records, record)
	}
	if err := inferred.Write(ctx, r.ws.Git(), basis, records); err != nil {
		return fmt.Errorf("storing the %s owners: %w", basis, err)
	}
	return nil
}
