package clone

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// ReadWorking reads a file as git sees it: a link's content is its target.
func ReadWorking(root, path string, limit int64) ([]byte, error) {
	path = filepath.Join(root, filepath.FromSlash(path))
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return files.ReadLimited(path, limit)
}

// workingText returns a file's lines, or nil if it is gone.
func workingText(ws workspace.Workspace, path string) lines.Text {
	data, err := ReadWorking(ws.Root, path, journal.MaxContent)
	if err != nil {
		return nil
	}
	return lines.Split(data)
}

// AskUncommitted treats a file's text as a commit on top of HEAD. It answers
// for the new lines, and asks a tracer about the others.
func (c *Clone) AskUncommitted(ctx context.Context, tracer *blame.Tracer, head *objects.Commit, file assign.WorkingFile, answers []blame.Answer) error {
	c.CatchUp(ctx)
	next := &objects.Commit{Tree: head.Tree, Committer: objects.Signature{Time: time.Now().Unix()}}
	if head.ID != "" {
		next.Parents = []string{head.ID}
	}
	others := func() []assign.WorkingFile { return c.otherChanges(ctx, head.ID, file.Path) }
	draft := assign.NewWorkingDraft(ctx, c.History(), next, file, others)
	originals := githook.OperationSources(ctx, c.objects, c.ws.GitDir)
	evidence := c.evidenceFor(ctx, next, c.logOf(ctx, c.ws.GitDir), originals)
	if !hasState(c.ws) && !c.ws.Config.Enabled() {
		evidence.Remaining = record.ReasonBeforeInit.Owner()
	}
	if err := draft.Assign(ctx, evidence); err != nil {
		return err
	}
	draft.Answer(ctx, tracer, answers)
	return nil
}

func (c *Clone) otherChanges(ctx context.Context, head, path string) []assign.WorkingFile {
	const most = 200
	// If git fails, moved lines only count as new.
	out, _ := c.objects.Git(ctx, "diff-index", "--name-only", "-z", "--no-renames", "--ignore-submodules", head, "--")
	var others []assign.WorkingFile
	for other := range strings.SplitSeq(out, "\x00") {
		if other != "" && other != path && len(others) < most {
			others = append(others, assign.WorkingFile{Path: other, Text: workingText(c.ws, other)})
		}
	}
	return others
}
