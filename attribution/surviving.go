package attribution

import (
	"context"
	"slices"
)

// Surviving finds the lines of a revision that some commits added, such as
// those of a [Repository.Walk]. It looks at the given paths, and returns the
// files that have such lines, with only their ranges. It reads no older history.
func (r *Repository) Surviving(ctx context.Context, rev string, paths []string, among func(commit string) bool) ([]Blame, error) {
	commit, err := r.commitAt(ctx, rev)
	if err != nil {
		return nil, err
	}
	t := &tracer{repo: r}
	answers := make([][]answer, len(paths))
	for n, path := range paths {
		blob := r.blobAt(ctx, commit.ID, path)
		text, leftOut := r.text(ctx, blob)
		if len(text) == 0 || leftOut != "" || r.store.LeftOut(ctx, commit.Tree, path) != "" {
			continue
		}
		answers[n] = make([]answer, len(text))
		questions := make([]question, len(text))
		for j := range questions {
			questions[j] = question{j, &answers[n][j]}
		}
		t.ask(ctx, commit.ID, path, blob, questions...)
	}
	for len(t.stops) > 0 && err == nil {
		s := t.stops[len(t.stops)-1]
		t.stops = t.stops[:len(t.stops)-1]
		if among(s.commit.ID) && len(s.files) > 0 {
			err = t.visit(ctx, s)
		}
	}
	var blames []Blame
	for n, path := range paths {
		if added := slices.DeleteFunc(ranges(answers[n]), func(r Range) bool { return r.Commit == "" }); len(added) > 0 {
			blames = append(blames, Blame{Path: path, Commit: commit.ID, Ranges: added})
		}
	}
	if err == nil {
		err = ctx.Err()
	}
	return blames, err
}
