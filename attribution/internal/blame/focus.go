package blame

import (
	"context"
	"slices"
	"sort"

	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
)

// Cache keeps between runs what was found for one version of each file.
type Cache interface {
	// Load returns what was stored for a path at a commit that changes it, if the records still give that. It may give nil.
	Load(ctx context.Context, commit, path string) *Traced
	Store(ctx context.Context, path string, traced *Traced)
}

// Traced has the answers about some lines of a file, as a commit left it.
type Traced struct {
	Commit string
	// Runs are in order.
	Runs []Alive
	// Visited lists the commits on whose records the answers rest.
	Visited []string
	// Until is the time up to which they also rest on all other records, or 0.
	Until int64
}

// focus is what a tracer knows when its questions are about one file.
type focus struct {
	path      string
	shortcuts *objects.Shortcuts
	// traced starts at the commit that made the file. Asked has those questions about it that are worth storing.
	traced Traced
	asked  []Question
}

// FocusOn prepares for questions about one path from a commit on. Only the commits that change it are then visited.
func (t *Tracer) FocusOn(ctx context.Context, commit, path string) {
	t.focus = &focus{path: path, shortcuts: objects.NewShortcuts(t.Objects, t.Notes.SkipUnchanged)}
	t.focus.traced.Commit = t.lastChange(ctx, commit, path)
}

// lastChange skips ahead to the commit that made another's version of a file.
func (t *Tracer) lastChange(ctx context.Context, commit, path string) string {
	if t.focus == nil {
		return commit
	}
	return t.focus.shortcuts.LastChange(ctx, commit, path)
}

// followExcerpt serves a lone file that needs no more than its own part of the commit's record, and takes it out.
func (t *Tracer) followExcerpt(ctx context.Context, s *stop) {
	if len(s.files) > 1 {
		return
	}
	for path, v := range s.files {
		if excerpt := t.Notes.Excerpt(ctx, s.commit, path); excerpt != nil {
			t.follow(ctx, s.commit, &Resolved{Record: excerpt, Basis: Recorded, Partial: true}, path, v)
			delete(s.files, path)
		}
	}
}

// answerFromCache takes out the questions that an earlier run has answered.
func (t *Tracer) answerFromCache(ctx context.Context, s *stop) {
	f := t.focus
	f.traced.Visited = append(f.traced.Visited, s.commit.ID)
	v := s.files[f.path]
	if v == nil || t.Cache == nil {
		return
	}
	asked := slices.Clone(v.questions)
	if earlier := t.Cache.Load(ctx, s.commit.ID, f.path); earlier != nil {
		v.questions = slices.DeleteFunc(v.questions, earlier.answer)
		f.traced.Visited = append(f.traced.Visited, earlier.Visited...)
		f.traced.Until = max(f.traced.Until, earlier.Until)
	}
	if len(v.questions) == 0 {
		delete(s.files, f.path)
	} else if s.commit.ID == f.traced.Commit {
		f.asked = append(f.asked, asked...)
	}
}

// noteSearch is for a commit whose lines may be sought in other records.
func (f *focus) noteSearch(commit *objects.Commit) {
	f.traced.Until = max(f.traced.Until, commit.Committer.Time+notes.ClockSlack)
}

// answer reports whether it has answered a question.
func (t *Traced) answer(q Question) bool {
	n := sort.Search(len(t.Runs), func(n int) bool { return t.Runs[n].End > q.Line })
	if n == len(t.Runs) || t.Runs[n].Start > q.Line {
		return false
	}
	*q.Answer = t.Runs[n].Answer
	return true
}

// storeAnswers keeps nothing that a later fetch could change, or that came with a warning.
func (t *Tracer) storeAnswers(ctx context.Context) {
	f := t.focus
	// An object that an earlier question missed counts too, since what was worked out then is used again.
	isSound := ctx.Err() == nil && t.Objects.Err() == nil && t.Objects.Lacked() == 0 && t.Warnings.Len() == 0
	if len(f.asked) == 0 || !isSound {
		return
	}
	slices.SortFunc(f.asked, func(a, b Question) int { return a.Line - b.Line })
	var runs []Alive
	for _, q := range f.asked {
		if last := len(runs) - 1; last >= 0 && runs[last].End >= q.Line && runs[last].Answer == *q.Answer {
			runs[last].End = q.Line + 1
		} else {
			runs = append(runs, Alive{q.Line, q.Line + 1, *q.Answer})
		}
	}
	f.traced.Runs = runs
	slices.Sort(f.traced.Visited)
	f.traced.Visited = slices.Compact(f.traced.Visited)
	t.Cache.Store(ctx, f.path, &f.traced)
}
