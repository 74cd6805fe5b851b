package attribution

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/overwrite"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// Rewrite is a place where a person replaced or removed an agent's lines.
type Rewrite struct {
	Commit, Path string
	// Line is where the place starts in the commit's version of the file.
	Line  int
	Agent Owner
	// Before is the agent's text. After is the person's, and is "" for a removal or a revert.
	Before, After string
}

// Rewrites lists the places in a range of commits, oldest first. Revs are as for [Repository.Walk].
func (r *Repository) Rewrites(ctx context.Context, revs []string) ([]Rewrite, error) {
	var removals []removal
	err := r.Walk(ctx, revs, func(commit Commit) error {
		reverts := strings.HasPrefix(commit.Subject, "Revert ")
		for _, file := range commit.Record.Files {
			file.Removed = slices.DeleteFunc(slices.Clone(file.Removed), func(span record.Span) bool {
				return span.Kind == AI || (span.Kind == Unknown && !reverts)
			})
			if len(file.Removed) > 0 {
				removals = append(removals, removal{commit: commit.ID, parents: commit.Parents, file: file})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return answer(ctx, r, func(v *view) ([]Rewrite, error) {
		tracer := &blame.Tracer{History: v.History, RecordedOnly: true}
		for n, removed := range removals {
			removals[n].writers = tracer.AskRemoved(ctx, removed.parents, removed.file)
		}
		err := tracer.Run(ctx)
		var found []Rewrite
		for _, removed := range removals {
			found = append(found, v.rewritesIn(ctx, removed)...)
		}
		return found, err
	})
}

// UncommittedRewrites lists the places where an agent's lines were gone before any commit held them.
// They have no commit and no line. The journal does not show a session that discards its own
// work with git, so undidItself says whether it may have done so since a time.
func UncommittedRewrites(ctx context.Context, ws workspace.Workspace, undidItself func(session string, since time.Time) bool) ([]Rewrite, error) {
	places, err := overwrite.Find(ctx, ws, undidItself)
	var found []Rewrite
	for _, place := range places {
		found = append(found, Rewrite{Path: place.Path, Agent: place.Agent, Before: place.Before, After: place.After})
	}
	return found, err
}

// removal is the lines that a person removed from one file, with their writers by 0-based line.
type removal struct {
	commit  string
	parents []string
	file    record.File
	writers map[int]*blame.Answer
}

func (v *view) rewritesIn(ctx context.Context, removed removal) []Rewrite {
	var byAgent []int
	for i, writer := range removed.writers {
		if writer.Owner.Kind == AI {
			byAgent = append(byAgent, i)
		}
	}
	if len(byAgent) == 0 {
		return nil
	}
	slices.Sort(byAgent)
	old := v.rawLines(ctx, removed.file.Old)
	new := v.rawLines(ctx, removed.file.Blob)
	var found []Rewrite
	for _, block := range lines.Blocks(byAgent) {
		first := block[0]
		before := strings.Join(old[min(len(old), first):min(len(old), first+len(block))], "")
		if !lines.Significant(before) {
			continue
		}
		line, after := replacement(removed.file, first+1, new)
		found = append(found, Rewrite{
			Commit: removed.commit, Path: removed.file.Path, Line: line,
			Agent: removed.writers[first].Owner, Before: before, After: after,
		})
	}
	return found
}

func (v *view) rawLines(ctx context.Context, blob string) []string {
	data, _, _ := v.Objects.Text(ctx, blob) // A missing version shows no text.
	return slices.Collect(strings.Lines(string(data)))
}

// replacement returns the person's lines that stand where an old line stood.
func replacement(file record.File, oldLine int, new []string) (line int, text string) {
	line, nearest := 1, 0
	for _, kept := range file.Kept {
		if end := kept.From + kept.End - kept.Start; kept.Source.Blob == file.Old && end < oldLine && end >= nearest {
			line = kept.End + 1
			nearest = end
		}
	}
	for n := line; n <= len(new); n++ {
		owner, added := file.OwnerAt(n)
		if !added {
			break
		}
		if owner.Kind == Human {
			text += new[n-1]
		}
	}
	return line, text
}
