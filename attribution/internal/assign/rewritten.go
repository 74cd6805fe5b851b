package assign

import (
	"cmp"
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Rewriters tells what git's hooks and filters may have done to a file on its way into a commit.
type Rewriters interface {
	// ChangedByHook reports whether a pre-commit hook may have changed the working file.
	ChangedByHook(ctx context.Context, path string) bool
	// Filtered returns those of a committed text's lines that a filter may have changed.
	Filtered(ctx context.Context, path string, text lines.Text, indexes []int) []int
}

// unknownWhereRewritten takes the lines that a hook or a filter may have made of a call's lines.
func unknownWhereRewritten(ctx context.Context, d *Draft, e Evidence) error {
	if e.Rewriters == nil {
		return nil
	}
	for _, f := range d.files {
		if len(f.unassigned) == 0 || !claims.Claimed(f.journal.Latest) {
			continue
		}
		unseen := slices.DeleteFunc(slices.Clone(f.unassigned), func(j int) bool { return f.journal.Seen[j] })
		rewritten := e.Rewriters.Filtered(ctx, f.Path, f.new, unseen)
		// A hook replaces lines, or adds a notice or an import.
		stock := lines.Stock(f.new)
		byHook := slices.DeleteFunc(unseen, func(j int) bool {
			_, replaces := f.journal.Replaced[j]
			isNoticeOrImport := stock[j] && lines.Significant(f.new[j])
			return !replaces && !isNoticeOrImport
		})
		if len(byHook) > 0 && e.Rewriters.ChangedByHook(ctx, f.Path) {
			rewritten = append(rewritten, byHook...)
		}
		for _, j := range rewritten {
			f.owners[j] = cmp.Or(f.journal.Replaced[j], f.journal.Latest).Doubted(record.ReasonRewritten)
		}
		f.dropAssigned()
	}
	return nil
}
