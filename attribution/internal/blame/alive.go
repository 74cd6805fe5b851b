package blame

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Alive is a run of a file's lines with one answer. Start is 0-based, and End exclusive.
type Alive struct {
	Start, End int
	Answer
}

// run is a stretch of some version, from start to before end, that stands shift lines further down in one of the asked files.
type run struct{ start, end, shift, file int }

// toTheEnd ends a run whose length no record has told yet.
const toTheEnd = math.MaxInt32

// runs holds the open runs of one commit's files, by path.
type runs map[string]*versionRuns

type versionRuns struct {
	blob string
	list []run
}

func (r runs) add(path, blob string, more ...run) {
	v := r[path]
	if v == nil {
		v = &versionRuns{blob: blob}
		r[path] = v
	}
	v.list = append(v.list, more...)
}

// survey is what a [Tracer] is for many whole files, where every commit's record is needed anyway. It follows runs, and reads no blob.
type survey struct {
	Tracer
	open  map[string]runs // by commit
	found [][]Alive
}

// Surviving returns, for each path of a commit, the lines that were added by the commits that within accepts.
func Surviving(ctx context.Context, tracer Tracer, tip *objects.Commit, paths []string, within func(commit string) bool) ([][]Alive, []objects.MissingError, error) {
	s := newSurvey(ctx, tracer, tip, paths)
	found, err := s.run(ctx, within, s.visitRuns)
	return found, s.Missing, err
}

func newSurvey(ctx context.Context, tracer Tracer, tip *objects.Commit, paths []string) *survey {
	s := &survey{Tracer: tracer, open: map[string]runs{}, found: make([][]Alive, len(paths))}
	start := s.at(ctx, tip.ID)
	for n, path := range paths {
		blob := s.Objects.BlobAt(ctx, tip.ID, path)
		if blob != "" && s.Objects.Excluded(ctx, tip.Tree, path) == "" {
			start.add(path, blob, run{end: toTheEnd, file: n})
		}
	}
	return s
}

func (s *survey) run(ctx context.Context, within func(commit string) bool, visit func(context.Context, *objects.Commit, runs) error) ([][]Alive, error) {
	for len(s.queue) > 0 && ctx.Err() == nil {
		commit := s.queue[len(s.queue)-1].commit
		s.queue = s.queue[:len(s.queue)-1]
		files := s.open[commit.ID]
		delete(s.open, commit.ID)
		if len(files) == 0 || !within(commit.ID) {
			continue
		}
		if err := visit(ctx, commit, files); err != nil {
			return nil, err
		}
	}
	for _, list := range s.found {
		slices.SortFunc(list, func(a, b Alive) int { return a.Start - b.Start })
	}
	return s.found, ctx.Err()
}

// at returns the open runs of a commit, and queues it. Those of a missing commit are never visited.
func (s *survey) at(ctx context.Context, commit string) runs {
	if s.open[commit] == nil {
		s.open[commit] = runs{}
		s.stopAt(ctx, commit)
	}
	return s.open[commit]
}

func (s *survey) visitRuns(ctx context.Context, commit *objects.Commit, files runs) error {
	resolved, err := s.Records.Best(ctx, commit, "")
	if err != nil {
		return err
	}
	s.followRuns(ctx, commit, resolved, s.passOn(ctx, commit, resolved, files))
	return nil
}

func (s *survey) followRuns(ctx context.Context, commit *objects.Commit, resolved *Resolved, changed runs) {
	for path, v := range changed {
		file, listed := resolved.Record.File(path)
		if !listed || file.Blob != v.blob {
			s.passUnlisted(ctx, commit, resolved, path, v)
			continue
		}
		inPlaceOnly := s.mayEndAt(ctx, commit, file)
		for _, r := range v.list {
			s.followRun(ctx, commit, resolved, &file, r, inPlaceOnly)
		}
	}
}

// passOn hands the whole map of files to the first parent, and takes out those that changed.
func (s *survey) passOn(ctx context.Context, commit *objects.Commit, resolved *Resolved, files runs) (changed runs) {
	if len(commit.Parents) == 0 {
		return files
	}
	paths := namedPaths(resolved.Record)
	// A merge's record leaves out what another parent brings.
	if len(commit.Parents) > 1 || len(resolved.Missing) > 0 {
		changes, err := s.Objects.Changes(ctx, commit)
		if err != nil {
			return files
		}
		paths = append(paths, pathsOf(changes)...)
	}
	return s.passOnExcept(ctx, commit, files, paths)
}

func pathsOf(changes []objects.Change) []string {
	paths := make([]string, len(changes))
	for n, change := range changes {
		paths[n] = change.Path
	}
	return paths
}

func (s *survey) passOnExcept(ctx context.Context, commit *objects.Commit, files runs, paths []string) (changed runs) {
	changed = runs{}
	for _, path := range paths {
		if v := files[path]; v != nil {
			changed[path] = v
			delete(files, path)
		}
	}
	s.open[commit.Parents[0]] = joined(files, s.at(ctx, commit.Parents[0]))
	return changed
}

// joined adds the smaller to the larger.
func joined(a, b runs) runs {
	if len(a) < len(b) {
		a, b = b, a
	}
	for path, v := range b {
		a.add(path, v.blob, v.list...)
	}
	return a
}

// passUnlisted serves a file of which the record says nothing: a parent has it, or it is excluded here.
func (s *survey) passUnlisted(ctx context.Context, commit *objects.Commit, resolved *Resolved, path string, v *versionRuns) {
	for _, parent := range commit.Parents {
		if s.Objects.BlobAt(ctx, parent, path) == v.blob {
			s.at(ctx, parent).add(path, v.blob, v.list...)
			return
		}
	}
	text, _ := s.Objects.Lines(ctx, v.blob)
	for _, r := range v.list {
		if r.end == toTheEnd {
			r.end = len(text)
		}
		s.answerRun(r, resolved.answer(commit.ID, record.File{}, 0))
	}
	for _, missing := range resolved.Missing {
		s.noteMissing(missing)
	}
}

// mayEndAt reports whether lines that came from other files count as this commit's, as they do for [Tracer].
func (s *survey) mayEndAt(ctx context.Context, commit *objects.Commit, file record.File) bool {
	movedIn := slices.ContainsFunc(file.Kept, func(kept record.Kept) bool { return kept.Source.Path != file.Path })
	return movedIn && file.Old != "" && len(commit.Parents) == 1 && !s.Notes.Has(ctx, commit.ID) && s.predates(ctx, commit)
}

func (s *survey) followRun(ctx context.Context, commit *objects.Commit, resolved *Resolved, file *record.File, r run, inPlaceOnly bool) {
	for _, span := range overlapping(file.Added, r, func(span *record.Span) (int, int) { return span.Start, span.End }) {
		s.answerAdded(ctx, file.Path, r.within(span.Start, span.End), resolved.answer(commit.ID, *file, span.Start-1))
	}
	for _, kept := range overlapping(file.Kept, r, func(kept *record.Kept) (int, int) { return kept.Start, kept.End }) {
		part := r.within(kept.Start, kept.End)
		switch source := kept.Source; {
		case source.Parent >= len(commit.Parents):
			s.answerRun(part, resolved.answer(commit.ID, *file, kept.Start-1))
		case inPlaceOnly && source.Path != file.Path:
			s.answerRun(part, Answer{Owner: record.ReasonNoRecord.Owner(), Commit: commit.ID})
		default:
			up := kept.Start - kept.From
			moved := run{start: part.start - up, end: part.end - up, shift: part.shift + up, file: part.file}
			s.at(ctx, commit.Parents[source.Parent]).add(source.Path, source.Blob, moved)
		}
	}
}

// overlapping returns those of some sorted, 1-based and inclusive ranges that share a line with a run.
func overlapping[T any](ranges []T, r run, bounds func(*T) (first, last int)) []T {
	from := sort.Search(len(ranges), func(i int) bool {
		_, last := bounds(&ranges[i])
		return last > r.start
	})
	to := sort.Search(len(ranges), func(i int) bool {
		first, _ := bounds(&ranges[i])
		return first > r.end
	})
	return ranges[from:to]
}

// within cuts a run down to a 1-based, inclusive range.
func (r run) within(first, last int) run {
	r.start = max(r.start, first-1)
	r.end = min(r.end, last)
	return r
}

// answerAdded goes line by line where an inferred record may know better.
func (s *survey) answerAdded(ctx context.Context, path string, r run, answer Answer) {
	if answer.Owner.Kind != record.Unknown || len(s.Inferred.Of(ctx, answer.Commit)) == 0 {
		s.answerRun(r, answer)
		return
	}
	for line := r.start; line < r.end; line++ {
		better := answer
		s.infer(ctx, answer.Commit, path, Question{Line: line, Answer: &better})
		s.answerRun(r.within(line+1, line+1), better)
	}
}

func (s *survey) answerRun(r run, answer Answer) {
	if r.start < r.end {
		s.found[r.file] = append(s.found[r.file], Alive{r.start + r.shift, r.end + r.shift, answer})
	}
}
