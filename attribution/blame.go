package attribution

import (
	"cmp"
	"context"
	"fmt"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Blame gives the owner of each line of a file.
type Blame struct {
	Path string `json:"path"`
	// Commit is the revision that was read. For the working tree it is HEAD, or "" before the first commit.
	Commit string `json:"commit"`
	// Ranges cover each line once, in order.
	Ranges []Range `json:"ranges"`
	// LeftOut says why the file is excluded, if it does not. Its lines are then unknown.
	LeftOut string `json:"left_out,omitempty"`
	// Missing lists the objects that this call needed and the clone lacks. Lines are unknown for them.
	Missing []MissingError `json:"-"`
}

// Range is a run of lines, 1-based and inclusive.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
	Owner
	// Commit added the lines. It is "" if they are not committed, or their history is missing.
	Commit string `json:"commit,omitempty"`
	// Derived marks an owner that was recognised in the record of another commit.
	Derived bool `json:"derived,omitempty"`
	// Basis says where the owner comes from. It is "" for lines of which no record tells.
	Basis Basis `json:"basis,omitempty"`
	// Signer is who vouched for the owner.
	Signer string `json:"signer,omitempty"`
	// Declared names the agent that is the author of an unknown line's commit. Anyone can write that.
	Declared string `json:"declared,omitempty"`
}

// Blame returns the owners of a file at a revision. The path starts at the
// root, with forward slashes. An unknown revision or path gives fs.ErrNotExist.
func (r *Repository) Blame(ctx context.Context, rev, path string) (Blame, error) {
	all, err := r.BlameAll(ctx, rev, []string{path})
	if err != nil {
		return Blame{}, err
	}
	return all[0], nil
}

// BlameAll is Blame for many files in one pass over history. With nil for
// paths it covers every file, and leaves [Range.Commit] empty for lines older than every record.
func (r *Repository) BlameAll(ctx context.Context, rev string, paths []string) ([]Blame, error) {
	return answer(ctx, r, func(v *view) ([]Blame, error) { return v.blameAll(ctx, cmp.Or(rev, "HEAD"), paths) })
}

func (v *view) blameAll(ctx context.Context, rev string, paths []string) ([]Blame, error) {
	commit, err := commitAt(ctx, v.Objects, rev)
	if err != nil {
		return nil, err
	}
	listed, err := v.listFiles(ctx, commit, rev, paths)
	if err != nil {
		return nil, err
	}
	named := paths != nil
	tracer := v.tracer()
	tracer.RecordedOnly = !named
	if len(paths) == 1 {
		tracer.FocusOn(ctx, commit.ID, paths[0])
	}
	blames := make([]Blame, len(listed))
	answers := make([][]blame.Answer, len(listed))
	for n, file := range listed {
		text, excluded := v.Objects.Lines(ctx, file.New)
		if named && excluded == record.Missing {
			return nil, contentMissing{MissingError{Commit: commit.ID, Path: file.Path}, rev}
		}
		if named && excluded == record.Oversized {
			data, _ := v.Objects.Object(ctx, file.New, maxShown) // A larger file has no ranges.
			text = lines.Split(data)
		}
		excluded = cmp.Or(v.Objects.Excluded(ctx, commit.Tree, file.Path), excluded)
		blames[n] = Blame{Path: file.Path, Commit: commit.ID, LeftOut: excluded}
		answers[n] = make([]blame.Answer, len(text))
		if excluded == "" {
			tracer.Ask(ctx, commit.ID, file.Path, file.New, blame.Everything(answers[n])...)
		}
	}
	err = tracer.Run(ctx)
	for n := range blames {
		blames[n].Ranges = v.withNames(ctx, ranges(answers[n]))
		blames[n].Missing = tracer.Missing
	}
	return blames, err
}

// tracer returns one whose answers are for people.
func (v *view) tracer() *blame.Tracer {
	tracer := &blame.Tracer{History: v.History, Inferred: v.inferred}
	if v.clone != nil {
		tracer.Cache = v.clone.BlameCache(fmt.Sprint(v.state.inferred))
	}
	return tracer
}

// listFiles returns the named files of a commit, or all for nil.
func (v *view) listFiles(ctx context.Context, commit *objects.Commit, rev string, paths []string) ([]objects.Change, error) {
	if paths == nil {
		return v.Objects.Diff(ctx, "", commit.Tree)
	}
	var listed []objects.Change
	for _, path := range paths {
		blob, err := fileAt(ctx, v.Objects, commit, rev, path)
		if err != nil {
			return nil, err
		}
		listed = append(listed, objects.Change{Path: path, New: blob})
	}
	return listed, nil
}

// Surviving finds the lines of a revision that some commits added, such as
// those of a [Repository.Walk]. It looks at the given paths, and returns the
// files that have such lines, with only their ranges. It reads no older history.
//
// With nil for among it finds, in all of history, the lines whose owner is known. That costs far less than [Repository.BlameAll].
func (r *Repository) Surviving(ctx context.Context, rev string, paths []string, among func(commit string) bool) ([]Blame, error) {
	return answer(ctx, r, func(v *view) ([]Blame, error) {
		tip, err := commitAt(ctx, v.Objects, rev)
		if err != nil {
			return nil, err
		}
		if among == nil {
			return v.knownLines(ctx, tip, paths)
		}
		alive, missing, err := blame.Surviving(ctx, *v.tracer(), tip, paths, func(commit string) bool {
			// The caller's function may use the repository.
			r.lock.Unlock()
			defer r.lock.Lock()
			return among(commit)
		})
		return v.blamesOf(ctx, tip, paths, alive, missing), err
	})
}

func (v *view) blamesOf(ctx context.Context, commit *objects.Commit, paths []string, alive [][]blame.Alive, missing []MissingError) []Blame {
	var blames []Blame
	for n, runs := range alive {
		added := make([]Range, 0, len(runs))
		for k, run := range runs {
			if k > 0 && run.Start == runs[k-1].End && run.Answer == runs[k-1].Answer {
				added[len(added)-1].End = run.End
			} else {
				added = append(added, rangeOf(run.Start+1, run.End, run.Answer))
			}
		}
		if len(added) > 0 {
			blames = append(blames, Blame{Path: paths[n], Commit: commit.ID, Ranges: v.withNames(ctx, added), Missing: missing})
		}
	}
	return blames
}

func ranges(answers []blame.Answer) []Range {
	list := []Range{}
	for j, a := range answers {
		if j > 0 && a == answers[j-1] {
			list[len(list)-1].End++
			continue
		}
		list = append(list, rangeOf(j+1, j+1, a))
	}
	return list
}

func rangeOf(start, end int, a blame.Answer) Range {
	owner := cmp.Or(a.Owner, record.ReasonExcluded.Owner())
	if owner.Kind == Unknown {
		owner.Reason = cmp.Or(owner.Reason, record.ReasonNotStated)
	}
	return Range{Start: start, End: end, Owner: owner, Commit: a.Commit, Derived: a.Derived, Basis: Basis(a.Basis)}
}
