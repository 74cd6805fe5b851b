package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// strength is how well another commit is known to be the source of lines. The weaker, the more proof a line needs.
type strength int

const (
	weak   strength = iota // a block, or the whole change, must match
	medium                 // a line must stand at its place, or have moved in a block
	strong                 // any equal line counts
)

// fromCopiedFiles follows the files that calls copied or moved.
func fromCopiedFiles(ctx context.Context, d *Draft, _ Evidence) error {
	if len(d.commit.Parents) == 0 {
		return nil
	}
	for _, f := range d.files {
		for _, path := range f.journal.Copied {
			d.matchFile(ctx, f, d.commit.Parents[0], path, strong)
		}
	}
	return nil
}

// fromOriginalCommits serves an amend, a pick, a rebase or a squash.
func fromOriginalCommits(ctx context.Context, d *Draft, e Evidence) error {
	d.matchCommits(ctx, e.Related.Originals, strong)
	return nil
}

func fromUndoneCommits(ctx context.Context, d *Draft, e Evidence) error {
	d.matchCommits(ctx, e.Related.Undone, medium)
	return nil
}

// fromVisitedCommits also tries those from which a call let git bring in files.
func fromVisitedCommits(ctx context.Context, d *Draft, e Evidence) error {
	d.matchCommits(ctx, e.Related.Visited, weak)
	for _, f := range d.files {
		d.matchCommits(ctx, f.journal.Brought, weak)
	}
	return nil
}

// fromBranches serves a checkout of a path, git apply, or a pick with the hooks off.
func fromBranches(ctx context.Context, d *Draft, e Evidence) error {
	if e.Related.Branches != nil && d.hasUnassigned() {
		d.matchCommits(ctx, e.Related.Branches(), weak)
	}
	return nil
}

// matchCommits gives unassigned lines the owners that they have in other commits. It tries each commit once.
func (d *Draft) matchCommits(ctx context.Context, ids []string, link strength) {
	if d.searched == nil {
		d.searched = map[string]bool{d.commit.ID: true}
	}
	for _, id := range ids {
		if d.searched[id] || slices.Contains(d.commit.Parents, id) || !d.hasUnassigned() {
			continue
		}
		d.searched[id] = true
		source, err := d.history.Objects.Commit(ctx, id)
		if err == nil && !source.IsStash() {
			d.matchCommit(ctx, source, link)
		}
	}
}

func (d *Draft) matchCommit(ctx context.Context, source *objects.Commit, link strength) {
	significantLeft := false
	for _, f := range d.files {
		d.matchFile(ctx, f, source.ID, f.Path, link)
		if link != weak {
			d.matchMoved(ctx, f, source.ID)
			significantLeft = significantLeft || f.new.CountSignificant(f.unassigned) > 0
		}
	}
	if !significantLeft {
		return
	}
	// What is left may have been renamed or moved since. What is missing explains nothing.
	lookup := d.newLookup()
	_ = d.matchTree(ctx, source.Tree, false, func(f *file, j int, from position) {
		inOtherFile := from.source.Path != f.Path
		if inOtherFile || (link == strong && lines.Significant(f.new[j]) && !d.mayBeCopy(ctx, f, from)) {
			lookup.askFor(ctx, f.owners, j, source.ID, from)
		}
	})
	adopt(ctx, lookup, d.files...)
}

// mayBeCopy reports whether the file's old version also has a line with this text.
func (d *Draft) mayBeCopy(ctx context.Context, f *file, from position) bool {
	text, _ := d.history.Objects.Lines(ctx, from.source.Blob)
	return slices.Contains(f.old, text[from.line])
}

// matchMoved seeks the lines that the journal saw leave a file in that file of another commit.
func (d *Draft) matchMoved(ctx context.Context, f *file, commit string) {
	lookup := d.newLookup()
	moved := slices.DeleteFunc(slices.Clone(f.unassigned), func(j int) bool { return f.journal.MovedFrom(j) == "" })
	for _, block := range lines.Blocks(moved) {
		// Below a start that the commit lacks, an equal line may be another function's.
		hasStart := true
		block = slices.DeleteFunc(slices.Clone(block), func(j int) bool { return !lines.Significant(f.new[j]) })
		for n, j := range block {
			path := f.journal.MovedFrom(j)
			blob := d.history.Objects.BlobAt(ctx, commit, path)
			other, _ := d.history.Objects.Lines(ctx, blob)
			i := slices.Index(other, f.new[j])
			switch {
			case i < 0:
				hasStart = hasStart && n > 0
			case slices.Contains(other[i+1:], f.new[j]):
			case hasStart:
				lookup.askFor(ctx, f.owners, j, commit, position{record.Source{Path: path, Blob: blob}, i})
			default:
				f.doubtful = append(f.doubtful, j)
			}
		}
	}
	adopt(ctx, lookup, f)
}

// matchFile seeks a file's unassigned lines in one file of another commit.
func (d *Draft) matchFile(ctx context.Context, f *file, commit, path string, link strength) {
	if len(f.unassigned) == 0 {
		return
	}
	blob := d.history.Objects.BlobAt(ctx, commit, path)
	if blob == "" || blob == f.Old || (link == weak && f.compared[blob]) {
		return
	}
	if f.compared == nil {
		f.compared = map[string]bool{}
	}
	f.compared[blob] = true
	other, _ := d.history.Objects.Lines(ctx, blob)
	mapping := lines.Align(other, f.new).Mapping
	if !slices.ContainsFunc(f.unassigned, func(j int) bool { return mapping[j] != lines.None }) {
		return
	}
	identical := blob == f.New
	if !identical {
		f.dropCopies(mapping, lines.Align(other, f.old).Mapping)
	}
	matched := lines.Recognise(f.new, f.unassigned, mapping, len(other), identical || link == strong)
	if !identical && link != strong {
		matched = lines.WithoutIdioms(other, f.new, mapping, matched)
	}
	if !identical {
		matched = f.withoutChance(other, mapping, matched, link)
	}
	lookup := d.newLookup()
	source := record.Source{Path: path, Blob: blob}
	answers := map[int]*blame.Answer{}
	for _, j := range matched {
		answers[j] = lookup.askFor(ctx, f.owners, j, commit, position{source, mapping[j]})
	}
	endings := f.endings(matched, func(e ending) bool { return mapping[e.line] != lines.None })
	for _, e := range endings {
		answers[e.line] = lookup.ask(ctx, commit, position{source, mapping[e.line]})
	}
	adopt(ctx, lookup, f)
	for _, e := range endings {
		answer := answers[e.line]
		if answer.Owner.Kind != "" && *answer == *answers[e.below] {
			f.rewrite(e.line, answer.Owner)
		}
	}
}

// withoutChance returns the matched lines that come from another version, and are not merely equal to its lines.
// It notes the lines that stay in doubt.
func (f *file) withoutChance(other lines.Text, mapping lines.Mapping, matched []int, link strength) []int {
	stock := lines.Stock(f.new)
	held := lines.CountOwn(stock, matched)
	addedThere := lines.Diff(f.old, other).Fresh()
	left := lines.CountOwn(lines.Stock(other), addedThere)
	allOfOurs := len(matched) == len(f.unassigned)
	allOfTheirs := f.new.CountSignificant(matched) == other.CountSignificant(addedThere)
	equal := slices.DeleteFunc(slices.Clone(f.unassigned), func(j int) bool { return mapping[j] == lines.None })
	repeatsAll := left > 1 && lines.CountOwn(stock, equal) == left
	switch {
	case held == 0 && left > 0 && !repeatsAll && lines.CountOwn(stock, f.unassigned) > 0:
		// Someone has started over, with the same imports or the same notice.
		if link != weak {
			f.doubtful = append(f.doubtful, matched...)
		}
		return nil
	case link == strong:
		return matched
	case f.new.CountSignificant(matched) == 0:
	case link == medium, held >= lines.MinMove && 2*held > left, held > 0 && allOfOurs && allOfTheirs:
		return matched
	case allOfOurs:
		if held < lines.MinMove {
			f.doubtful = append(f.doubtful, matched...) // Two people may well add the same import.
			return nil
		}
	}
	if repeatsAll {
		f.doubtful = append(f.doubtful, lines.Recognise(f.new, f.unassigned, mapping, len(other), true)...)
	}
	return f.wholeBlocks(matched, stock)
}

// wholeBlocks returns the matched blocks that are all that the file gains at their place. A block among other new lines stays in doubt.
func (f *file) wholeBlocks(matched []int, stock []bool) []int {
	var whole []int
	for _, block := range lines.Blocks(matched) {
		if lines.CountOwn(stock, block) < lines.MinMove {
			continue
		}
		_, newAbove := slices.BinarySearch(f.unassigned, block[0]-1)
		_, newBelow := slices.BinarySearch(f.unassigned, block[len(block)-1]+1)
		if newAbove || newBelow {
			f.doubtful = append(f.doubtful, block...)
		} else {
			whole = append(whole, block...)
		}
	}
	return whole
}
