package notes

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

const message = "Record line owners"

// Write stores notes in one commit of the notes ref.
func Write(ctx context.Context, runner git.Runner, list []Note, by objects.Signature) error {
	commit := git.FileCommit{Message: message, Name: by.Name, Email: by.Email, Files: map[string][]byte{}}
	for _, note := range list {
		commit.Files[objects.NotePath(note.Record.Commit)] = note.Data
	}
	runner = objects.Offline(runner)
	err := runner.AddFiles(ctx, record.NotesRef, func(string) (git.FileCommit, error) { return commit, nil })
	if err == nil {
		_ = runner.DropHistory(ctx, record.NotesRef) // The next write tries again.
	}
	return err
}

// WriteOne is [Write] for the one record of a commit hook. Where it can, it starts no process.
func WriteOne(ctx context.Context, ws workspace.Workspace, store *objects.Store, note Note, by objects.Signature) error {
	const small = 64 << 10
	tip, err := store.CommitAt(ctx, record.NotesRef)
	if err != nil || len(note.Data) > small {
		return Write(ctx, ws.Git(), []Note{note}, by)
	}
	writer := objects.NewWriter(store, ws.CommonDir, tip.ID)
	tree := writer.PutAt(ctx, tip.Tree, objects.NotePath(note.Record.Commit), writer.Put("blob", note.Data))
	// The message counts the commits, so that their history need not be read.
	count, _ := strconv.Atoi(strings.TrimPrefix(tip.Subject(), message+" "))
	parent := "parent " + tip.ID + "\n"
	if count >= git.MostCommits {
		parent = ""
		count = 0
	}
	person := fmt.Sprintf("%s <%s> %d +0000", by.Name, by.Email, time.Now().Unix())
	commit := fmt.Appendf(nil, "tree %s\n%sauthor %s\ncommitter %[3]s\n\n%s %d\n", tree, parent, person, message, count+1)
	if writer.MoveRef(record.NotesRef, tip.ID, writer.Put("commit", commit)) != nil {
		return Write(ctx, ws.Git(), []Note{note}, by)
	}
	return nil
}
