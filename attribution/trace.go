package attribution

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// answer is where a line was written. Its owner has no kind while there is no answer.
type answer struct {
	owner   Owner
	commit  string
	derived bool
}

// question asks who wrote a 0-based line of some version.
type question struct {
	line   int
	answer *answer
}

// stop holds the questions about the files of one commit.
type stop struct {
	commit *objects.Commit
	files  map[string]*asked
}

type asked struct {
	blob      string
	questions []question
}

// tracer follows lines back through history, any number at once, to the commits that added them.
type tracer struct {
	repo  *Repository
	stops []*stop // by time
	// steps bounds the commits visited, if it is above 0.
	steps int
	// recordedOnly gives up at commits that are older than every record.
	recordedOnly bool
	// shortcut maps a commit to the next one that changes shortcutPath.
	shortcut     map[string]string
	shortcutPath string
}

// ask queues questions about a blob. They stay unknown if the commit is missing.
func (t *tracer) ask(ctx context.Context, id, path, blob string, questions ...question) {
	if next := t.stopAt(ctx, id); next != nil {
		next.add(path, &asked{blob, questions})
		return
	}
	settle(questions, answer{owner: Owner{Kind: Unknown}})
}

func settle(questions []question, a answer) {
	for _, q := range questions {
		*q.answer = a
	}
}

func (s *stop) add(path string, a *asked) {
	if known := s.files[path]; known != nil {
		known.questions = append(known.questions, a.questions...)
	} else {
		s.files[path] = a
	}
}

func (t *tracer) stopAt(ctx context.Context, id string) *stop {
	for _, s := range slices.Backward(t.stops) {
		if s.commit.ID == id {
			return s
		}
	}
	commit, err := t.repo.store.Commit(ctx, id)
	if err != nil {
		t.repo.warn("commit %.12s is missing from this clone, so older lines are unknown", id)
		return nil
	}
	s := &stop{commit, map[string]*asked{}}
	at := len(t.stops)
	for at > 0 && t.stops[at-1].commit.Committer.Time > commit.Committer.Time {
		at--
	}
	t.stops = slices.Insert(t.stops, at, s)
	return s
}

// run answers all questions. Lines that lead to a local commit which is still being worked out get no answer.
func (t *tracer) run(ctx context.Context) error {
	for step := 1; len(t.stops) > 0; step++ {
		s := t.stops[len(t.stops)-1]
		t.stops = t.stops[:len(t.stops)-1]
		if (t.steps > 0 && step > t.steps) || (t.recordedOnly && t.repo.notes.index(ctx).predates(s.commit.Committer.Time)) {
			for _, a := range s.files {
				settle(a.questions, answer{owner: Owner{Kind: Unknown}})
			}
		} else if err := t.visit(ctx, s); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *tracer) visit(ctx context.Context, s *stop) error {
	r := t.repo
	commit := s.commit
	own := r.stored(ctx, commit.ID)
	for _, path := range t.passOn(ctx, s, own) {
		a := s.files[path]
		if own == nil {
			a.questions = t.keepInPlace(ctx, commit, path, a)
			if len(a.questions) == 0 || r.clone.waits(commit.ID) {
				continue
			}
			if r.notes.index(ctx).predates(commit.Committer.Time) && t.existedBefore(ctx, commit, path) {
				settle(a.questions, answer{owner: Owner{Kind: Unknown}, commit: commit.ID})
				continue
			}
		}
		resolved, err := t.resolve(ctx, commit, path)
		if err != nil {
			return err
		}
		t.follow(ctx, commit, resolved, path, a)
	}
	return nil
}

// passOn sends the files that a parent has unchanged to that parent, and returns the other paths.
func (t *tracer) passOn(ctx context.Context, s *stop, own *note) []string {
	const few = 4
	r := t.repo
	commit := s.commit
	var changed []string
	if len(s.files) > few && len(commit.Parents) > 0 {
		if next := t.stopAt(ctx, commit.Parents[0]); next != nil {
			// With many files, the map moves on whole, and only what changed is taken out of it.
			rest := map[string]*asked{}
			for _, path := range r.changedPaths(ctx, next.commit, commit, own) {
				if a := s.files[path]; a != nil {
					rest[path] = a
					delete(s.files, path)
				}
			}
			for path, a := range next.files {
				s.add(path, a)
			}
			next.files = s.files
			s.files = rest
		}
	}
	for path, a := range s.files {
		listed := false
		if own != nil && own.record != nil {
			_, listed = own.record.File(path)
		}
		same := -1
		if !listed {
			same = slices.IndexFunc(commit.Parents, func(id string) bool { return r.blobAt(ctx, id, path) == a.blob })
		}
		if same >= 0 {
			t.ask(ctx, commit.Parents[same], path, a.blob, a.questions...)
		} else {
			changed = append(changed, path)
		}
	}
	slices.Sort(changed)
	return changed
}

// changedPaths lists the files that differ from the first parent's. Where a record lists them, no tree is read.
func (r *Repository) changedPaths(ctx context.Context, parent, commit *objects.Commit, own *note) []string {
	var paths []string
	if own.describes(commit) && len(commit.Parents) == 1 {
		for _, file := range own.record.Files {
			paths = append(paths, file.Path)
		}
		for _, file := range own.record.LeftOut {
			paths = append(paths, file.Path)
		}
		return paths
	}
	changes, _ := r.store.Diff(ctx, parent.Tree, commit.Tree)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// blobAt returns the blob at a path of a commit, or "" if either is missing.
func (r *Repository) blobAt(ctx context.Context, id, path string) string {
	commit, err := r.store.Commit(ctx, id)
	if err != nil {
		return ""
	}
	blob, _ := r.store.Blob(ctx, commit.Tree, path)
	return blob
}

func (t *tracer) existedBefore(ctx context.Context, commit *objects.Commit, path string) bool {
	return len(commit.Parents) == 0 || (len(commit.Parents) == 1 && t.repo.blobAt(ctx, t.parent(commit, 0, path), path) != "")
}

// parent skips ahead to the commit that made the parent's version of a path, where that is known.
func (t *tracer) parent(commit *objects.Commit, n int, path string) string {
	if next, ok := t.shortcut[commit.ID]; ok && path == t.shortcutPath && len(commit.Parents) == 1 {
		return next
	}
	return commit.Parents[n]
}

// keepInPlace passes on the lines that a commit without a record kept within
// the file, which spares reading its other files. It returns the rest.
func (t *tracer) keepInPlace(ctx context.Context, commit *objects.Commit, path string, a *asked) []question {
	if len(commit.Parents) == 0 {
		return a.questions
	}
	parent := t.parent(commit, 0, path)
	blob := t.repo.blobAt(ctx, parent, path)
	old, _ := t.repo.text(ctx, blob)
	if len(old) == 0 {
		return a.questions
	}
	new, _ := t.repo.text(ctx, a.blob)
	carried := lines.Carry([]lines.Pair{{Old: old, New: new}})[0]
	var rest []question
	kept := a.questions[:0]
	for _, q := range a.questions {
		if q.line < len(new) && carried.Origins[q.line].File != lines.None {
			kept = append(kept, question{carried.Origins[q.line].Line, q.answer})
		} else {
			rest = append(rest, q)
		}
	}
	if len(kept) > 0 {
		t.ask(ctx, parent, path, blob, kept...)
	}
	return rest
}

// follow answers the questions about lines that a record adds, and passes on those that it keeps.
func (t *tracer) follow(ctx context.Context, commit *objects.Commit, resolved *resolution, path string, a *asked) {
	file, ok := resolved.record.File(path)
	if !ok || file.Blob != a.blob {
		file = record.File{}
	}
	inPlace := record.Source{Path: path, Blob: file.Old}
	kept := a.questions[:0]
	for _, q := range a.questions {
		source, from, ok := file.SourceAt(q.line + 1)
		switch {
		case !ok || source.Parent >= len(commit.Parents):
			owner, added := file.OwnerAt(q.line + 1)
			if !added {
				owner.Kind = Unknown
			}
			*q.answer = answer{owner, commit.ID, resolved.basis == Derived && owner.Kind != Unknown}
		case source == inPlace:
			kept = append(kept, question{from - 1, q.answer})
		default:
			t.ask(ctx, commit.Parents[source.Parent], source.Path, source.Blob, question{from - 1, q.answer})
		}
	}
	if len(kept) > 0 {
		t.ask(ctx, t.parent(commit, 0, path), path, file.Old, kept...)
	}
}

// learnShortcuts asks git which commits change a path, which it finds much faster than we can.
func (t *tracer) learnShortcuts(ctx context.Context, start, path string) {
	out, err := t.repo.runGit(ctx, "--literal-pathspecs", "rev-list", "--parents", start, "--", path)
	if err != nil {
		return // The long way gives the same answer.
	}
	t.shortcut = map[string]string{}
	t.shortcutPath = path
	var commits []string
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		commits = append(commits, ids[0])
		if len(ids) == 2 {
			t.shortcut[ids[0]] = ids[1]
		}
	}
	if len(commits) > 0 {
		t.shortcut[""] = commits[0]
	}
	commits = commits[:min(len(commits), 4096)]
	t.repo.batch.Prefetch(ctx, commits)
	t.repo.notes.prefetch(ctx, commits)
}
