package attribution

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/objects"
)

// WalkRecorded is [Repository.Walk] for only the commits that have a record, or derive one. It
// reads few of the others' files. It returns the ids of all commits that revs select.
func (r *Repository) WalkRecorded(ctx context.Context, revs []string, visit func(Commit) error) ([]string, error) {
	const batchSize = 512
	if len(revs) == 0 {
		revs = []string{"HEAD"}
	}
	ids, err := answer(ctx, r, func(v *view) ([]string, error) { return v.Objects.List(ctx, revs) })
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(ids, batchSize) {
		commits, err := answer(ctx, r, func(v *view) ([]Commit, error) { return v.describeRecorded(ctx, some) })
		if err != nil {
			return nil, err
		}
		for _, commit := range commits {
			if err := visit(commit); err != nil {
				return nil, err
			}
		}
	}
	return ids, nil
}

func (v *view) describeRecorded(ctx context.Context, ids []string) ([]Commit, error) {
	var likely []string
	err := v.Notes.Each(ctx, ids, func(commit *objects.Commit) error {
		if assign.MayHaveOwners(ctx, v.History, commit) {
			likely = append(likely, commit.ID)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	commits, err := v.describeAll(ctx, likely)
	return slices.DeleteFunc(commits, func(c Commit) bool { return c.Basis == Unrecorded }), err
}
