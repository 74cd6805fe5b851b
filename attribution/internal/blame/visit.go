package blame

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// visit answers the questions about the lines that a commit added, and passes the others to its parents.
func (t *Tracer) visit(ctx context.Context, s *stop) error {
	if len(s.files) == 0 {
		return nil
	}
	own, pending := t.Records.Own(ctx, s.commit.ID)
	for _, path := range t.passUnchanged(ctx, s, own) {
		v := s.files[path]
		if own == nil {
			v.questions = t.passKeptInPlace(ctx, s.commit, path, v)
			if len(v.questions) == 0 || pending {
				continue
			}
		}
		only := ""
		if t.focus != nil {
			only = path
			if !own.Settles(s.commit) {
				t.focus.noteSearch(s.commit)
			}
		}
		if own == nil && t.predates(ctx, s.commit) && t.existedBefore(ctx, s.commit, path) {
			answerUnknown(v.questions, s.commit.ID, record.ReasonNoRecord)
			continue
		}
		resolved, err := t.Records.Best(ctx, s.commit, only)
		if err != nil {
			return err
		}
		for _, missing := range resolved.Missing {
			t.noteMissing(missing)
		}
		if own.Whole() && !names(own.Record, path) && t.lacksParent(ctx, s.commit) {
			answerUnknown(v.questions, s.commit.ID, record.ReasonMissingHistory)
			continue
		}
		t.follow(ctx, s.commit, resolved, path, v)
	}
	return nil
}

// namedPaths lists the files that a record has, or leaves out.
func namedPaths(r *record.Record) []string {
	paths := make([]string, 0, len(r.Files)+len(r.LeftOut))
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	for _, file := range r.LeftOut {
		paths = append(paths, file.Path)
	}
	return paths
}

// names reports whether a path is among [namedPaths], without listing them.
func names(r *record.Record, path string) bool {
	_, listed := r.File(path)
	return listed || slices.ContainsFunc(r.LeftOut, func(left record.LeftOut) bool { return left.Path == path })
}

func (t *Tracer) lacksParent(ctx context.Context, commit *objects.Commit) bool {
	return slices.ContainsFunc(commit.Parents, func(id string) bool {
		_, err := t.Objects.Commit(ctx, id)
		return err != nil
	})
}

// passUnchanged sends the files that a parent has unchanged to that parent, and returns the other paths.
func (t *Tracer) passUnchanged(ctx context.Context, s *stop, own *notes.Note) []string {
	const few = 4
	parents := s.commit.Parents
	if len(s.files) > few && len(parents) > 0 {
		t.passAllButChanged(ctx, s, own)
	}
	var changed []string
	for path, v := range s.files {
		listed := false
		if own.Whole() {
			_, listed = own.Record.File(path)
		}
		same := -1
		if !listed {
			same = slices.IndexFunc(parents, func(id string) bool { return t.Objects.BlobAt(ctx, id, path) == v.blob })
		}
		if same >= 0 {
			t.Ask(ctx, parents[same], path, v.blob, v.questions...)
		} else {
			changed = append(changed, path)
		}
	}
	slices.Sort(changed)
	return changed
}

// passAllButChanged hands the whole map of files to the first parent, and takes out only what changed.
func (t *Tracer) passAllButChanged(ctx context.Context, s *stop, own *notes.Note) {
	next := t.stopAt(ctx, s.commit.Parents[0])
	if next == nil {
		return
	}
	changed := map[string]*version{}
	for _, path := range t.changedPaths(ctx, next.commit, s.commit, own) {
		if v := s.files[path]; v != nil {
			changed[path] = v
			delete(s.files, path)
		}
	}
	for path, v := range next.files {
		s.add(path, v)
	}
	next.files = s.files
	s.files = changed
}

// changedPaths lists the files that differ from the first parent's. Where a record lists them, no tree is read.
func (t *Tracer) changedPaths(ctx context.Context, parent, commit *objects.Commit, own *notes.Note) []string {
	if own.Describes(commit) && len(commit.Parents) == 1 {
		return namedPaths(own.Record)
	}
	changes, _ := t.Objects.Diff(ctx, parent.Tree, commit.Tree)
	return pathsOf(changes)
}

func (t *Tracer) existedBefore(ctx context.Context, commit *objects.Commit, path string) bool {
	if len(commit.Parents) != 1 {
		return len(commit.Parents) == 0
	}
	return t.Objects.BlobAt(ctx, commit.Parents[0], path) != ""
}

// passKeptInPlace passes on the lines that a commit without a record kept within
// the file, which spares reading its other files. It returns the rest.
func (t *Tracer) passKeptInPlace(ctx context.Context, commit *objects.Commit, path string, v *version) []Question {
	if len(commit.Parents) == 0 {
		return v.questions
	}
	parent := commit.Parents[0]
	blob := t.Objects.BlobAt(ctx, parent, path)
	old, _ := t.Objects.LinesAt(ctx, path, blob)
	if len(old) == 0 {
		return v.questions
	}
	new, _ := t.Objects.LinesAt(ctx, path, v.blob)
	origins := lines.InPlace(old, new)
	var rest []Question
	kept := v.questions[:0]
	for _, q := range v.questions {
		if q.Line < len(new) && origins[q.Line] != lines.None {
			kept = append(kept, Question{origins[q.Line], q.Answer})
		} else {
			rest = append(rest, q)
		}
	}
	if len(kept) > 0 {
		t.Ask(ctx, parent, path, blob, kept...)
	}
	return rest
}

// follow answers the questions about lines that a record adds, and passes on those that it keeps.
func (t *Tracer) follow(ctx context.Context, commit *objects.Commit, resolved *Resolved, path string, v *version) {
	file, ok := resolved.Record.File(path)
	if !ok || file.Blob != v.blob {
		file = record.File{}
	}
	oldVersion := record.Source{Path: path, Blob: file.Old}
	kept := v.questions[:0]
	for _, q := range v.questions {
		source, from, isKept := file.SourceAt(q.Line + 1)
		switch {
		case !isKept || source.Parent >= len(commit.Parents):
			*q.Answer = resolved.answer(commit.ID, file, q.Line)
			t.infer(ctx, commit.ID, path, q)
		case source == oldVersion:
			kept = append(kept, Question{from - 1, q.Answer})
		default:
			t.Ask(ctx, commit.Parents[source.Parent], source.Path, source.Blob, Question{from - 1, q.Answer})
		}
	}
	if len(kept) > 0 {
		t.Ask(ctx, commit.Parents[0], path, file.Old, kept...)
	}
}
