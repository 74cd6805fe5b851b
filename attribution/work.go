package attribution

import (
	"context"

	"github.com/trace/trace/attribution/record"
)

// Work is some lines that one call added to, or removed from, a file in a commit.
type Work struct {
	Commit string
	// Time is the committer's, in Unix seconds.
	Time       int64
	Path, Call string
	Lines      int
}

// WorkOf lists, by session, what the stored records give to each of some sessions. Inferred ones count too, and so do commits that no branch has.
func (r *Repository) WorkOf(ctx context.Context, sessions []string) (map[string][]Work, error) {
	return answer(ctx, r, func(v *view) (map[string][]Work, error) {
		work := map[string][]Work{}
		for _, session := range sessions {
			work[session] = v.recordedWork(ctx, session)
		}
		for _, note := range v.inferred.All(ctx) {
			for path, runs := range note.Files {
				for _, run := range runs {
					if list, wanted := work[run.Session]; wanted {
						work[run.Session] = append(list, Work{note.Commit, note.Time, path, run.Call, run.End - run.Start + 1})
					}
				}
			}
		}
		return work, nil
	})
}

func (v *view) recordedWork(ctx context.Context, session string) []Work {
	var work []Work
	commits := v.Notes.OfSession(ctx, session)
	v.Notes.Prefetch(ctx, commits)
	for _, commit := range commits {
		note := v.Notes.Of(ctx, commit)
		if !note.Whole() {
			continue
		}
		for _, file := range note.Record.Files {
			for _, spans := range [][]record.Span{file.Added, file.Removed} {
				for _, span := range spans {
					if span.Kind == AI && span.Session == session {
						work = append(work, Work{commit, note.Record.Time, file.Path, span.Call, span.Len()})
					}
				}
			}
		}
	}
	return work
}
