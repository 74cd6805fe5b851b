package recording

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const day = 24 * time.Hour

// Prune deletes the private state that is past its time, at most once a day.
// A session stays for as long as its lines wait to be committed, pushed or stored.
func Prune(ctx context.Context, w workspace.Workspace, now time.Time) error {
	stamp := w.Private("pruned")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()).Abs() < day {
		return nil
	}
	if err := files.WriteAtomic(stamp, nil, files.PrivateFile); err != nil {
		return err
	}
	removeLeftovers(w, now)
	uncommitted, journalErr := attribution.Prune(ctx, w, now)
	if !w.InGit() {
		_, err := collect.Prune(w, now, nil)
		return errors.Join(journalErr, err)
	}
	waiting := append(uncommitted, Due(w)...)
	unpushed := sync.OnceValues(func() (map[string]bool, error) { return unpushedSessions(ctx, w) })
	_, err := collect.Prune(w, now, func(id string) bool {
		if journalErr != nil || slices.Contains(waiting, id) {
			return true
		}
		sessions, err := unpushed()
		return err != nil || sessions[id]
	})
	return errors.Join(journalErr, err)
}

// removeLeftovers deletes the temporary files of killed writers. A session's folder goes as a whole.
func removeLeftovers(w workspace.Workspace, now time.Time) {
	sessions := w.Private("sessions")
	_ = filepath.WalkDir(w.Private(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == sessions {
			return fs.SkipDir
		}
		if strings.HasPrefix(entry.Name(), files.TempPrefix) {
			if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > day {
				_ = os.Remove(path)
			}
		}
		return nil
	})
}

func unpushedSessions(ctx context.Context, w workspace.Workspace) (map[string]bool, error) {
	commits, err := w.Git().Line(ctx, "rev-list", "--ignore-missing", "HEAD", "--branches", "--not", "--remotes", "--")
	repo := attribution.Open(w)
	defer repo.Close()
	sessions := map[string]bool{}
	for commit := range strings.FieldsSeq(commits) {
		note, _ := repo.Note(ctx, commit) // A commit without a record names no session.
		parsed, _ := record.Parse(note)
		for _, id := range parsed.Sessions() {
			sessions[id] = true
		}
	}
	return sessions, errors.Join(err, ctx.Err())
}
