package recording

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Prune deletes the private state that is past its time, at most once a day.
// A session stays for as long as a commit of it waits to be pushed.
func Prune(ctx context.Context, w workspace.Workspace, now time.Time) error {
	stamp := w.Private("pruned")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()).Abs() < 24*time.Hour {
		return nil
	}
	if err := files.WriteAtomic(stamp, nil, files.PrivateFile); err != nil {
		return err
	}
	if !w.InGit() {
		_, err := collect.Prune(w, now, nil)
		return err
	}
	journalErr := attribution.Prune(ctx, w, now)
	unpushed := sync.OnceValues(func() (map[string]bool, error) { return unpushedSessions(ctx, w) })
	_, err := collect.Prune(w, now, func(id string) bool {
		sessions, err := unpushed()
		return err != nil || sessions[id]
	})
	return errors.Join(journalErr, err)
}

func unpushedSessions(ctx context.Context, w workspace.Workspace) (map[string]bool, error) {
	commits, err := w.Git().Line(ctx, "rev-list", "--branches", "--not", "--remotes")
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
