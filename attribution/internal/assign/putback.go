package assign

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// unknownWherePutBack takes from a call the lines that a person had written in a commit which was reset or reverted.
// The journal does not see those go, so it cannot tell whether the call only put them back.
func unknownWherePutBack(ctx context.Context, d *Draft, e Evidence) error {
	if !d.claimed {
		return nil
	}
	for _, undone := range slices.Concat(e.Related.Undone, d.beforeRevert(ctx)) {
		for _, f := range d.files {
			d.doubtPutBack(ctx, f, undone)
		}
	}
	return nil
}

// beforeRevert returns the commit before the parent, if the parent is a revert.
func (d *Draft) beforeRevert(ctx context.Context) []string {
	if len(d.commit.Parents) != 1 {
		return nil
	}
	parent, err := d.history.Objects.Commit(ctx, d.commit.Parents[0])
	if err != nil || !strings.Contains(parent.Message, "This reverts commit ") {
		return nil
	}
	return parent.Parents
}

func (d *Draft) doubtPutBack(ctx context.Context, f *file, undone string) {
	isAI := func(j int) bool { return f.owners.at(j).Kind == record.AI }
	if !slices.ContainsFunc(f.owners.lines(), isAI) {
		return
	}
	blob := d.history.Objects.BlobAt(ctx, undone, f.Path)
	if blob == "" || blob == f.Old {
		return
	}
	other, _ := d.history.Objects.Lines(ctx, blob)
	mapping := lines.Align(other, f.new).Mapping
	lost := lines.Align(f.old, other).Mapping
	earlier := owners{}
	lookup := d.newLookup()
	for j, i := range mapping {
		if i != lines.None && lost[i] == lines.None && isAI(j) {
			lookup.askFor(ctx, earlier, j, undone, position{record.Source{Path: f.Path, Blob: blob}, i})
		}
	}
	adopt(ctx, lookup)
	var persons []int
	for _, j := range earlier.lines() {
		if earlier.at(j).Kind == record.Human {
			persons = append(persons, j)
		}
	}
	stock := lines.Stock(f.new)
	held := lines.CountOwn(stock, persons)
	isWhole := held > 0 && held >= lines.CountOwn(lines.Stock(other), lost.Fresh())
	for _, block := range lines.Blocks(persons) {
		// Two attempts at one task may well share a line or two.
		if !isWhole && lines.CountOwn(stock, block) < lines.MinMove {
			continue
		}
		for _, j := range block {
			f.owners.set(j, f.owners.at(j).Doubted(record.ReasonMoved))
		}
	}
}
