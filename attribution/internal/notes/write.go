package notes

import (
	"bytes"
	"context"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/git"
)

// Write stores notes in one commit of the notes ref.
func Write(ctx context.Context, runner git.Runner, list []Note, by objects.Signature) error {
	commit := git.FileCommit{Message: "Record line owners", Name: by.Name, Email: by.Email, Files: map[string][]byte{}}
	for _, note := range list {
		commit.Files[objects.NotePath(note.Record.Commit)] = note.Data
	}
	return objects.Offline(runner).AddFiles(ctx, record.NotesRef, func(string) (git.FileCommit, error) { return commit, nil })
}

// WriteOne is [Write] for the one record of a commit hook, where git notes costs half as much.
func WriteOne(ctx context.Context, runner git.Runner, note Note, by objects.Signature) error {
	author := objects.Offline(runner).With("GIT_AUTHOR_NAME="+by.Name, "GIT_AUTHOR_EMAIL="+by.Email)
	err := author.Run(ctx, bytes.NewReader(note.Data), nil, "notes", "--ref="+record.NotesRef, "add", "--file=-", note.Record.Commit)
	if err != nil {
		return Write(ctx, runner, []Note{note}, by)
	}
	return nil
}
