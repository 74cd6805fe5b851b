package attribution

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/githook/trailer"
	"github.com/trace/trace/attribution/internal/pushed"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Begin notes that recording is on in this clone, unless that is known already.
// From then on, a commit or push that the hooks miss can be served later.
func Begin(ctx context.Context, ws workspace.Workspace) error {
	var err error
	if clone.HadGap(ws) {
		err = clone.MarkGap(ws)
		if err != nil {
			return err
		}
		err = errors.Join(ws.JoinTerm(), RecordMissed(ctx, ws))
	}
	return errors.Join(err, ws.JoinTerm(), clone.Begin(ctx, ws), pushed.Begin(ws))
}

// CommitMsg is the commit-msg hook. It names, in the message's trailer, the
// sessions whose lines are in the index. ws.Env must hold git's variables for the hook.
func CommitMsg(ctx context.Context, ws workspace.Workspace, messageFile string) error {
	if !filepath.IsAbs(messageFile) {
		messageFile = filepath.Join(ws.Root, messageFile)
	}
	data, err := os.ReadFile(messageFile)
	if err != nil {
		return err
	}
	message := string(data)
	command := githook.CommitCommand(ctx, ws.Env)
	var sessions []string
	err = clone.Update(ctx, ws, clone.BeforeCommit, func(c *clone.Clone) (err error) {
		sessions, err = c.StagedSessions(ctx, command, message)
		return err
	})
	if len(sessions) == 0 {
		return err
	}
	edited := trailer.Add(message, sessions, githook.MessageStyle(ctx, ws, command, message))
	if edited == message {
		return err
	}
	return errors.Join(err, files.WriteAtomic(messageFile, []byte(edited), 0o644))
}

// PostCommit is the post-commit hook. It records HEAD, after any commits just before it that the hooks missed.
func PostCommit(ctx context.Context, ws workspace.Workspace) error {
	return clone.Update(ctx, ws, clone.AfterCommit, func(c *clone.Clone) error {
		err := c.RecordHead(ctx)
		return errors.Join(err, c.SettleUnwatched(ctx))
	})
}

// RecordMissed writes the records of commits that were made in this clone, since recording
// began, while the hooks did not run. A commit in revs that the reflog does not
// know, such as one made by another program, is recorded if the journal has lines of it.
func RecordMissed(ctx context.Context, ws workspace.Workspace, revs ...string) error {
	return clone.Update(ctx, ws, clone.Thorough, func(c *clone.Clone) error {
		c.CatchUp(ctx)
		for _, rev := range revs {
			commit, err := commitAt(ctx, c.History().Objects, rev)
			if err != nil {
				return err
			}
			c.Adopt(ctx, commit)
		}
		return c.SettleUnwatched(ctx)
	})
}

// Push is what a push means for attribution.
type Push struct {
	// Commits are those that the remote is not known to have, parents first.
	Commits []string
	// Sessions have lines in those commits, or lost lines to them. Some may have been recorded in other clones.
	Sessions []PushedSession
	Warnings []string
}

// PushedSession is a session whose evidence is due, and the revision to give to [Filter].
type PushedSession struct{ ID, Rev string }

// PrePush is the first half of the pre-push hook, whose remote name and input
// it takes. It records what the hooks missed, and says whose evidence is due,
// also for earlier pushes to that remote which no hook saw.
func PrePush(ctx context.Context, ws workspace.Workspace, remote string, updates io.Reader) (Push, error) {
	input, err := io.ReadAll(updates)
	if err != nil {
		return Push{}, err
	}
	var push Push
	err = clone.Update(ctx, ws, clone.Thorough, func(c *clone.Clone) error {
		c.CatchUp(ctx)
		refs := githook.ParseUpdates(string(input))
		work, err := pushed.Find(ctx, c, remote, refs)
		if err == nil {
			err = work.AddMissed(ctx, c, ws, remote, refs)
		}
		push = Push{Commits: work.Commits, Warnings: c.History().Warnings.Texts()}
		for _, session := range slices.Sorted(maps.Keys(work.Revs)) {
			push.Sessions = append(push.Sessions, PushedSession{ID: session, Rev: work.Revs[session]})
		}
		return err
	})
	return push, err
}

// Prune deletes what the journal has held for 30 days, or for as few as two
// while it is above 512 MiB, unless its lines still wait to be committed.
// It records missed commits first, and returns the sessions whose lines it still holds uncommitted.
func Prune(ctx context.Context, ws workspace.Workspace, now time.Time) (sessions []string, err error) {
	return clone.Prune(ctx, ws, now)
}
