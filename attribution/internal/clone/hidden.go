package clone

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/attribution/internal/drafts"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/runs"
	"github.com/trace/trace/attribution/record"
)

// hiddenWriters returns, for some files of a commit, a call that may have written them where git status did not show it.
func (c *Clone) hiddenWriters(ctx context.Context, commit *objects.Commit, changes []objects.Change) map[string]record.Owner {
	log := runs.Read(c.ws)
	if len(log) == 0 {
		return nil
	}
	committed := time.Unix(commit.Committer.Time+1, 0)
	writers := map[string]record.Owner{}
	modified := map[string]time.Time{}
	var created []string
	for _, change := range changes {
		written := c.written(change.Path)
		run, found := log.During(c.ws.Root, change.Path, written)
		if found && written.Before(committed) {
			writers[change.Path] = doubtedFor(run)
		} else if change.Old == "" {
			modified[change.Path] = written
			created = append(created, change.Path)
		}
	}
	// No call has seen an ignored file, so a later save does not clear its other lines.
	for _, path := range ignored(ctx, c.ws, created, "--no-index") {
		if run, found := log.Latest(c.ws.Root, modified[path]); found {
			writers[path] = doubtedFor(run)
		}
	}
	return writers
}

// latestDrafts returns what sessions lately wrote outside the checkout.
func (c *Clone) latestDrafts() []lines.Text {
	const most = 16
	var texts []lines.Text
	for _, draft := range drafts.Latest(c.ws, most) {
		if data, err := c.ws.Journal().Load(draft.Content); err == nil {
			texts = append(texts, lines.Split(data))
		}
	}
	return texts
}

func doubtedFor(run runs.Run) record.Owner {
	return record.NewOwner(run.Session, run.Agent, run.Model, run.Call).Doubted(record.ReasonDuringCall)
}

// written returns when a working file was last changed, or the start of Unix time if it is gone.
func (c *Clone) written(path string) time.Time {
	return modTime(filepath.Join(c.ws.Root, filepath.FromSlash(path)))
}

func modTime(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Unix(0, 0)
	}
	return info.ModTime()
}
