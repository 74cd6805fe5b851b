package clone

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/githook/trailer"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// handover carries a commit's originals from commit-msg to post-commit, by when git has deleted its own notes of them.
type handover struct {
	Version   int      `json:"version"`
	Tree      string   `json:"tree"`
	Originals []string `json:"near"`
}

func handoverPath(ws workspace.Workspace) string {
	return statePath(ws, fmt.Sprintf("sources-%08x.json", crc32.ChecksumIEEE([]byte(ws.GitDir))))
}

// takeHandover returns the originals that commit-msg left for a tree.
func takeHandover(ws workspace.Workspace, tree string) []string {
	var handed handover
	if workspace.ReadJSON(handoverPath(ws), stateVersion, &handed) != nil {
		return nil
	}
	if os.Remove(handoverPath(ws)) != nil || handed.Tree != tree {
		return nil
	}
	return handed.Originals
}

// StagedSessions returns the sessions whose lines are in the index. Command is that of git commit, or nil.
func (c *Clone) StagedSessions(ctx context.Context, command []string, message string) ([]string, error) {
	head, err := c.objects.Head(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := c.stagedTree(ctx, head)
	if err != nil {
		return nil, err
	}
	c.CatchUp(ctx)
	next := &objects.Commit{Tree: tree, Message: message, Committer: objects.Signature{Time: time.Now().Unix()}}
	originals := githook.OperationSources(ctx, c.objects, c.ws.GitDir)
	var sessions []string
	switch {
	case head.ID == "":
	case githook.IsAmend(c.ws.Env, command, head):
		next.Parents = head.Parents
		originals = append(originals, head.ID)
		if !c.notes.Of(ctx, head.ID).Whole() {
			sessions = trailer.Sessions(head.Message)
		}
	default:
		next.Parents = append([]string{head.ID}, githook.MergeHeads(c.ws.GitDir)...)
	}
	draft, err := assign.NewDraft(ctx, c.History(), next)
	if err != nil {
		return sessions, err
	}
	var handoverErr error
	if len(originals) > 0 {
		handoverErr = workspace.WriteJSON(handoverPath(c.ws), handover{stateVersion, tree, originals})
	}
	evidence := c.evidenceFor(ctx, next, c.logOf(ctx, c.ws.GitDir), originals)
	evidence.Related.Branches = nil // The trailer is not worth a process.
	if err := draft.Assign(ctx, evidence); err != nil {
		return sessions, err
	}
	return append(sessions, draft.Record().Sessions()...), handoverErr
}

func (c *Clone) stagedTree(ctx context.Context, head *objects.Commit) (string, error) {
	index := cmp.Or(c.ws.Env.Get("GIT_INDEX_FILE"), filepath.Join(c.ws.GitDir, "index"))
	if !filepath.IsAbs(index) {
		index = filepath.Join(c.ws.Root, index)
	}
	if tree := objects.IndexTree(index, len(head.ID)/2); c.objects.HasTree(ctx, tree) {
		return tree, nil
	}
	// Git has just made this tree, so asking for it reads no file and adds no object.
	return c.ws.Git().With("GIT_INDEX_FILE="+index).Line(ctx, "write-tree", "--missing-ok")
}

// RecordHead records HEAD, after any commits just before it that the hooks missed.
func (c *Clone) RecordHead(ctx context.Context) error {
	head, err := c.objects.Head(ctx)
	if err != nil || head.ID == "" {
		return err
	}
	c.catchUpExcept(ctx, head.ID)
	originals := append(takeHandover(c.ws, head.Tree), githook.OperationSources(ctx, c.objects, c.ws.GitDir)...)
	if !c.notes.Has(ctx, head.ID) {
		c.pending[head.ID] = true
		c.record(ctx, head, c.evidenceFor(ctx, head, c.logOf(ctx, c.ws.GitDir), originals), true)
	}
	if c.claims != nil && c.claims.Damaged > 0 {
		return fmt.Errorf("a part of the journal cannot be read, so some lines of commit %.12s are unknown", head.ID)
	}
	return nil
}

// record works out a commit's record, and queues it for writing. Unless recording
// was surely on, the commit gets one only if the journal has lines of it.
func (c *Clone) record(ctx context.Context, commit *objects.Commit, evidence assign.Evidence, surelyRecording bool) {
	ledger := evidence.Journal
	draft, err := assign.NewDraft(ctx, c.History(), commit)
	if err != nil || ledger == nil {
		c.warnings.Add(fmt.Errorf("commit %.12s cannot be recorded, so its lines are unknown", commit.ID))
		return
	}
	evidence.Consume = true
	if draft.Assign(ctx, evidence) != nil || (!surelyRecording && !draft.Claimed()) {
		return
	}
	made := draft.RecordToStore()
	for _, session := range made.Sessions() {
		counts := ledger.Generated(session)
		if counts == (record.Counts{}) {
			continue
		}
		if made.Generated == nil {
			made.Generated = map[string]record.Counts{}
		}
		made.Generated[session] = counts
	}
	data, err := made.Encode()
	if err != nil || len(data) > record.MaxSize {
		c.warnings.Add(fmt.Errorf("commit %.12s is too large to record, so its lines are unknown", commit.ID))
		return
	}
	note := notes.Note{Data: data, Record: made}
	c.notes.Add(note)
	c.unwritten = append(c.unwritten, note)
	// Before a commit, the one that a lost fact most likely concerns is still to come.
	if c.mode != BeforeCommit {
		ledger.Reported()
	}
}
