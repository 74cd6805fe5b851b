package attribution

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Rewrite is a place where a person replaced or removed an agent's committed lines.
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
	type suspect struct {
		commit  string
		file    record.File
		writers map[int]*answer
	}
	var suspects []suspect
	t := &tracer{repo: r, recordedOnly: true}
	err := r.Walk(ctx, revs, func(commit Commit) error {
		for _, file := range commit.Record.Files {
			file.Removed = slices.DeleteFunc(slices.Clone(file.Removed), func(span record.Span) bool {
				return span.Kind == AI || (span.Kind == Unknown && !strings.HasPrefix(commit.Subject, "Revert "))
			})
			if len(file.Removed) > 0 {
				suspects = append(suspects, suspect{commit.ID, file, t.askRemoved(ctx, commit.Parents, file)})
			}
		}
		return nil
	})
	if err == nil {
		err = t.run(ctx)
	}
	var found []Rewrite
	for _, s := range suspects {
		var byAgent []int
		for i, a := range s.writers {
			if a.owner.Kind == AI {
				byAgent = append(byAgent, i)
			}
		}
		slices.Sort(byAgent)
		if len(byAgent) == 0 {
			continue
		}
		old := r.rawLines(ctx, s.file.Old)
		new := r.rawLines(ctx, s.file.Blob)
		for _, block := range lines.Blocks(byAgent) {
			before := strings.Join(old[min(len(old), block[0]):min(len(old), block[0]+len(block))], "")
			if line, after := replacement(s.file, block[0]+1, new); lines.Real(before) {
				found = append(found, Rewrite{s.commit, s.file.Path, line, s.writers[block[0]].owner, before, after})
			}
		}
	}
	return found, err
}

func (r *Repository) rawLines(ctx context.Context, blob string) []string {
	data, _, _ := r.store.Text(ctx, blob) // A missing version shows no text.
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
