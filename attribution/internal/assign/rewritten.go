package assign

import (
	"cmp"
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Rewriters tells what git's hooks and filters may have done to a file on its way into a commit.
type Rewriters interface {
	// ChangedByHook reports whether the pre-commit hook of a commit that failed may have changed the working file.
	ChangedByHook(ctx context.Context, change objects.Change) bool
	// LeftByHook reports whether the pre-commit hook of the commit before may have changed the working file, without staging it.
	LeftByHook(ctx context.Context, path string) bool
	// BeforeHook returns a file's text as it was staged, if a pre-commit hook has evidently changed it since.
	BeforeHook(ctx context.Context, change objects.Change) (lines.Text, bool)
	// Filtered returns those of a committed text's lines that a filter may have changed.
	Filtered(ctx context.Context, path string, text lines.Text, indexes []int) []int
}

// unknownWhereRewritten takes the lines that a hook has written, or that a hook or a filter may have made of a call's lines.
func unknownWhereRewritten(ctx context.Context, d *Draft, e Evidence) error {
	if e.Rewriters == nil || e.Journal == nil {
		return nil
	}
	for _, f := range d.files {
		unseen := f.unseen()
		if len(unseen) == 0 {
			continue
		}
		rewritten := f.writtenByHook(ctx, e.Rewriters, unseen)
		if claims.Claimed(f.journal.Latest) {
			rewritten = append(rewritten, e.Rewriters.Filtered(ctx, f.Path, f.new, unseen)...)
		}
		for _, j := range rewritten {
			f.owners.set(j, cmp.Or(f.journal.Replaced[j], f.journal.Latest).Doubted(record.ReasonRewritten))
		}
		f.dropAssigned()
	}
	return nil
}

func (f *file) writtenByHook(ctx context.Context, rewriters Rewriters, unseen []int) []int {
	if staged, changed := rewriters.BeforeHook(ctx, f.Change); changed {
		fresh := lines.Carry([]lines.Pair{{Old: staged, New: f.new}})[0].Fresh()
		return lines.Without(unseen, lines.Without(unseen, fresh))
	}
	if !claims.Claimed(f.journal.Latest) {
		return nil
	}
	// A person may have gone on since, so go by what hooks mostly do: they replace lines, or add a notice or an import.
	stock := lines.Stock(f.new)
	likely := slices.DeleteFunc(slices.Clone(unseen), func(j int) bool {
		_, replaces := f.journal.Replaced[j]
		isNoticeOrImport := stock[j] && lines.Significant(f.new[j])
		return !replaces && !isNoticeOrImport
	})
	if len(likely) == 0 || !rewriters.ChangedByHook(ctx, f.Change) {
		return nil
	}
	return likely
}
