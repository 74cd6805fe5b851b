package attribution

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/trailer"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const lockWait = 20 * time.Second

// handover carries sources from commit-msg to post-commit, by when git has deleted its own notes of them.
type handover struct {
	Version int      `json:"version"`
	Tree    string   `json:"tree"`
	Near    []string `json:"near"`
}

func (c *clone) handoverPath() string {
	return c.path("sources-" + strings.TrimSuffix(tag(c.ws.GitDir), ",") + ".json")
}

// writing runs work under the clone's lock, and then stores the records that it made.
func writing(ctx context.Context, ws workspace.Workspace, work func(c *clone) error) error {
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	unlock, err := files.Lock(waiting, statePath(ws, "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	r := Open(ws)
	err = work(r.clone)
	return errors.Join(err, r.clone.flush(ctx), r.Close())
}

// flush writes notes first: the marks that they spend must outlive a failure.
func (c *clone) flush(ctx context.Context) error {
	if n := len(c.unwritten); n > 0 {
		last, err := c.repo.store.Commit(ctx, c.unwritten[n-1])
		if err != nil {
			return err
		}
		if err := c.repo.notes.write(ctx, c.unwritten, last.Committer); err != nil {
			return err
		}
		c.unwritten = nil
	}
	if c.ledger == nil || ctx.Err() != nil {
		return cmp.Or(c.failure, ctx.Err())
	}
	return c.ledger.Save()
}

// CommitMsg is the commit-msg hook. It names, in the message's trailer, the
// sessions whose lines are in the index. ws.Env must hold git's variables for the hook.
func CommitMsg(ctx context.Context, ws workspace.Workspace, messageFile string) error {
	if !filepath.IsAbs(messageFile) {
		messageFile = filepath.Join(ws.Root, messageFile)
	}
	message, err := os.ReadFile(messageFile)
	if err != nil {
		return err
	}
	command := commitCommand(ctx, ws.Env)
	var sessions []string
	err = writing(ctx, ws, func(c *clone) (err error) {
		c.inHook = true
		sessions, err = c.stagedSessions(ctx, command, string(message))
		return err
	})
	if len(sessions) == 0 {
		return err
	}
	if edited := trailer.Add(string(message), sessions, messageStyle(ctx, ws, command, string(message))); edited != string(message) {
		err = errors.Join(err, files.WriteAtomic(messageFile, []byte(edited), 0o644))
	}
	return err
}

func (c *clone) stagedSessions(ctx context.Context, command []string, message string) ([]string, error) {
	runner := c.ws.Git()
	if index := c.ws.Env.Get("GIT_INDEX_FILE"); index != "" {
		runner = runner.With("GIT_INDEX_FILE=" + index)
	}
	// Git has just made this tree, so asking for it reads no file and adds no object.
	tree, err := runner.Line(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return nil, err
	}
	head, err := c.head(ctx)
	if err != nil {
		return nil, err
	}
	c.catchUp(ctx)
	next := &objects.Commit{Tree: tree, Message: message, Committer: objects.Signature{Time: time.Now().Unix()}}
	near := c.operationSources(ctx)
	var kept []string
	if head.ID != "" && isAmend(c.ws.Env, command, head) {
		next.Parents = head.Parents
		near = append(near, head.ID)
		if n := c.repo.notes.of(ctx, head.ID); n == nil || n.record == nil {
			kept = trailer.Sessions(head.Message)
		}
	} else if head.ID != "" {
		next.Parents = append([]string{head.ID}, strings.Fields(c.gitFile("MERGE_HEAD"))...)
	}
	d, err := c.repo.compare(ctx, next)
	if err != nil {
		return kept, err
	}
	from := c.sourcesOf(ctx, next, c.log(ctx))
	from.near = append(near, from.near...)
	if len(near) > 0 {
		err = workspace.WriteJSON(c.handoverPath(), handover{stateVersion, tree, near})
	}
	c.explain(ctx, d, from, false)
	return append(kept, d.finish(Human).Sessions()...), err
}

// PostCommit is the post-commit hook. It records HEAD, after any commits just before it that the hooks missed.
func PostCommit(ctx context.Context, ws workspace.Workspace) error {
	return writing(ctx, ws, func(c *clone) error {
		head, err := c.head(ctx)
		if err != nil || head.ID == "" {
			return err
		}
		c.inHook = true
		c.hooked = head.ID
		c.catchUp(ctx)
		from := c.sourcesOf(ctx, head, c.log(ctx))
		from.near = append(c.operationSources(ctx), from.near...)
		from.around = true
		var handed handover
		if workspace.ReadJSON(c.handoverPath(), stateVersion, &handed) == nil && os.Remove(c.handoverPath()) == nil && handed.Tree == head.Tree {
			from.near = append(handed.Near, from.near...)
		}
		if !c.repo.notes.has(ctx, head.ID) {
			c.waiting = map[string]bool{head.ID: true}
			c.record(ctx, head, from)
		}
		if c.ledger != nil && c.ledger.Damaged > 0 {
			return fmt.Errorf("a part of the journal cannot be read, so some lines of commit %.12s are unknown", head.ID)
		}
		return nil
	})
}

// RecordMissed writes the records of commits that were made in this clone, since recording
// began, while the hooks did not run. A commit in revs that the reflog does not
// know, such as one made by another program, is recorded if the journal has lines of it.
func RecordMissed(ctx context.Context, ws workspace.Workspace, revs ...string) error {
	return writing(ctx, ws, func(c *clone) error {
		c.catchUp(ctx)
		for _, rev := range revs {
			commit, err := c.repo.commitAt(ctx, rev)
			if err != nil {
				return err
			}
			c.adopt(ctx, []*objects.Commit{commit})
		}
		return nil
	})
}

// adopt records commits of unknown making that hold lines from the journal. Their other lines are unknown.
func (c *clone) adopt(ctx context.Context, commits []*objects.Commit) {
	begun, _, ok := c.beginning()
	for _, commit := range commits {
		if ok && commit.Committer.Time >= begun.Time && !slices.Contains(begun.Before, commit.ID) && !c.repo.notes.has(ctx, commit.ID) {
			c.record(ctx, commit, sources{replayed: true, onlyIfClaimed: true})
		}
	}
}
