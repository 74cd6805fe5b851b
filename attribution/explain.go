package attribution

import (
	"cmp"
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// maxSteps bounds how far back a line of a rewritten commit is followed.
const maxSteps = 2000

// record works out a local commit's record, and queues it for writing.
func (c *clone) record(ctx context.Context, commit *objects.Commit, from sources) {
	r := c.repo
	d, err := r.compare(ctx, commit)
	if err != nil || c.claims(ctx) == nil {
		r.warn("commit %.12s cannot be recorded, so its lines are unknown", commit.ID)
		return
	}
	if claimed := c.explain(ctx, d, from, true); from.onlyIfClaimed && !claimed || ctx.Err() != nil {
		return
	}
	rest := Human
	if from.replayed || c.ledger.Damaged > 0 {
		rest = Unknown
	}
	made := d.finish(rest)
	for n, f := range d.files {
		made.Files[n].Sums = f.sums()
	}
	for _, session := range made.Sessions() {
		if counts := c.ledger.Generated(session); counts != (record.Counts{}) {
			if made.Generated == nil {
				made.Generated = map[string]record.Counts{}
			}
			made.Generated[session] = counts
		}
	}
	data, err := made.Encode()
	if err != nil || len(data) > record.MaxSize {
		r.warn("commit %.12s is too large to record, so its lines are unknown", commit.ID)
		return
	}
	r.notes.add(made, data)
	c.unwritten = append(c.unwritten, commit.ID)
}

// explain finds owners for a draft's open lines: in the journal, then in the
// commits that it was made from, then in all records. It reports whether the journal claimed any.
func (c *clone) explain(ctx context.Context, d *draft, from sources, spend bool) (claimed bool) {
	r := c.repo
	if ledger := c.claims(ctx); ledger != nil {
		claimed = d.applyClaims(ledger, spend)
	}
	for _, f := range d.files {
		for n := 0; n < len(f.found.Copied) && len(d.commit.Parents) > 0; n++ {
			r.recallFile(ctx, d, f, d.commit.Parents[0], f.found.Copied[n], true)
		}
		from.far = append(from.far, f.found.Brought...)
	}
	tried := map[string]bool{d.commit.ID: true}
	for n, id := range slices.Concat(from.near, from.far) {
		if tried[id] || slices.Contains(d.commit.Parents, id) || !d.hasOpen() {
			continue
		}
		tried[id] = true
		if source, err := r.store.Commit(ctx, id); err == nil && !source.IsStash() {
			r.recallCommit(ctx, d, source, n < len(from.near))
		}
	}
	r.recallFromRecords(ctx, d, hookReach, from.replayed || len(from.near) > 0)
	return claimed
}

func (d *draft) applyClaims(ledger *claims.Ledger, spend bool) (claimed bool) {
	changed := map[string]lines.Text{}
	for _, f := range d.files {
		changed[f.Path] = f.new
	}
	for _, f := range d.files {
		f.found = ledger.Find(f.Path, f.new, f.open, d.commit.Committer.Time, changed)
		f.reconcile(ledger)
		for _, j := range f.open {
			if claims.Claimed(f.found.Marks[j]) {
				f.owners[j], claimed = f.found.Marks[j], true
			}
		}
		d.keepMoved(f)
		f.settle()
	}
	for _, f := range d.files {
		f.removers = ledger.Removers(f.Path, f.old, f.removed, spend)
		claimed = claimed || slices.ContainsFunc(f.removers, claims.Claimed)
		if spend {
			f.found.Spend(lines.Unmatched(len(f.new)).Fresh())
		}
	}
	return claimed
}

// keepMoved ties committed lines to their old place when they moved in one block with uncommitted ones.
func (d *draft) keepMoved(f *draftFile) {
	for _, j := range f.open {
		path := f.found.MovedFrom(j)
		if path == "" || f.kept(j) || f.owners[j].Kind != "" {
			continue
		}
		for _, other := range d.files {
			if other.Path != path {
				continue
			}
			if n := slices.IndexFunc(other.removed, func(i int) bool { return other.old[i] == f.new[j] }); n >= 0 {
				f.from[j] = origin{record.Source{Path: path, Blob: other.Old}, other.removed[n]}
				other.removed = slices.Delete(other.removed, n, n+1)
			}
		}
	}
}

// reconcile settles a disagreement between the commit's diff and the calls'
// diffs about which of two equal lines is the old one. The calls were there.
func (f *draftFile) reconcile(ledger *claims.Ledger) {
	unchanged := slices.DeleteFunc(slices.Clone(f.open), func(j int) bool { return !f.found.Seen[j] || claims.Claimed(f.found.Marks[j]) })
	if len(unchanged) == 0 || f.Old == "" {
		return
	}
	rewritten, removed := map[string][]int{}, map[string][]int{}
	for j, key := range f.new {
		if f.kept(j) && f.from[j].source.Blob == f.Old && claims.Claimed(f.found.Marks[j]) {
			rewritten[key] = append(rewritten[key], j)
		}
	}
	for _, i := range f.removed {
		removed[f.old[i]] = append(removed[f.old[i]], i)
	}
	if len(rewritten)+len(removed) == 0 {
		return
	}
	watched := ledger.Knows(f.Path, f.old)
	var back []int
	for _, j := range unchanged {
		key, first := f.new[j], f.found.Marks[j].Kind == ""
		if n := slices.IndexFunc(rewritten[key], func(k int) bool { return watched && first || f.slides(j, k) }); n >= 0 {
			k := rewritten[key][n]
			rewritten[key] = slices.Delete(rewritten[key], n, n+1)
			f.from[j], f.from[k], f.open = f.from[k], origin{}, append(f.open, k)
		} else if watched && first && len(removed[key]) > 0 {
			f.from[j] = origin{record.Source{Path: f.Path, Blob: f.Old}, removed[key][0]}
			back, removed[key] = append(back, removed[key][0]), removed[key][1:]
		}
	}
	slices.Sort(back)
	slices.Sort(f.open)
	f.removed = lines.Without(f.removed, back)
	f.settle()
}

// slides reports whether only new lines, blanks and brackets lie between two lines.
func (f *draftFile) slides(j, k int) bool {
	for n := min(j, k) + 1; n < max(j, k); n++ {
		if f.kept(n) && lines.Real(f.new[n]) && !claims.Claimed(f.found.Marks[n]) {
			return false
		}
	}
	return true
}

// recallCommit gives open lines the owners that they have in another commit.
func (r *Repository) recallCommit(ctx context.Context, d *draft, source *objects.Commit, near bool) {
	realOpen := false
	for _, f := range d.files {
		r.recallFile(ctx, d, f, source.ID, f.Path, near)
		realOpen = realOpen || f.new.CountReal(f.open) > 0
	}
	if !near || !realOpen {
		return
	}
	// What is left may have been renamed or moved since.
	t, answers := &tracer{repo: r, steps: maxSteps}, map[*Owner]*answer{}
	_ = r.matchTree(ctx, d, source.Tree, true, func(f *draftFile, j int, from origin) { // What is missing explains nothing.
		if from.source.Path != f.Path || lines.Real(f.new[j]) && !f.keeps(ctx, r, from) {
			answers[&f.owners[j]] = &answer{}
			t.ask(ctx, source.ID, from.source.Path, from.source.Blob, question{from.line, answers[&f.owners[j]]})
		}
	})
	d.adopt(ctx, t, answers)
}

// keeps reports whether the file also keeps a line with this text from its parent, of which it may be a copy.
func (f *draftFile) keeps(ctx context.Context, r *Repository, from origin) bool {
	text, _ := r.text(ctx, from.source.Blob)
	return slices.Contains(f.old, text[from.line])
}

func (r *Repository) recallFile(ctx context.Context, d *draft, f *draftFile, commit, path string, near bool) {
	if len(f.open) == 0 {
		return
	}
	blob := r.blobAt(ctx, commit, path)
	if blob == "" || blob == f.Old {
		return
	}
	known, _ := r.text(ctx, blob)
	mapping := lines.Align(known, f.new).Mapping
	if !slices.ContainsFunc(f.open, func(j int) bool { return mapping[j] != lines.None }) {
		return
	}
	if blob != f.New {
		f.dropCopies(mapping, lines.Diff(known, f.old))
	}
	found := lines.Recognise(f.new, f.open, mapping, len(known), near || blob == f.New)
	// One or two equal lines are chance, unless they are the whole change.
	if real := f.new.CountReal(found); !near && blob != f.New && real < lines.MinMove && (real == 0 || len(found) < len(f.open)) {
		return
	}
	t, answers := &tracer{repo: r, steps: maxSteps}, map[*Owner]*answer{}
	for _, j := range found {
		answers[&f.owners[j]] = &answer{}
		t.ask(ctx, commit, path, blob, question{mapping[j], answers[&f.owners[j]]})
	}
	d.adopt(ctx, t, answers)
}

func (d *draft) adopt(ctx context.Context, t *tracer, answers map[*Owner]*answer) {
	failed := t.run(ctx) != nil
	for owner, a := range answers {
		if *owner = a.owner; failed {
			owner.Kind = cmp.Or(owner.Kind, Unknown)
		}
	}
	for _, f := range d.files {
		f.settle()
	}
}
