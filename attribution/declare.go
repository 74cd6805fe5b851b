package attribution

import (
	"context"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/record"
)

// Declare returns the record in which one owner has every line that a commit adds. It stores nothing.
func (r *Repository) Declare(ctx context.Context, rev string, owner Owner) (record.Record, error) {
	return answer(ctx, r, func(v *view) (record.Record, error) {
		commit, err := commitAt(ctx, v.Objects, rev)
		if err != nil {
			return record.Record{}, err
		}
		draft, err := assign.NewDraft(ctx, v.History, commit)
		if err != nil {
			return record.Record{}, err
		}
		err = draft.Assign(ctx, assign.Evidence{Remaining: record.ReasonNoRecord.Owner()})
		if err != nil {
			return record.Record{}, err
		}
		declared := draft.RecordToStore()
		for _, file := range declared.Files {
			for i := range file.Added {
				file.Added[i].Owner = owner
			}
		}
		return *declared, nil
	})
}
