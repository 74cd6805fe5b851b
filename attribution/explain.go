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

// kinship is how well another commit is known to be the source of lines. The less, the more proof a line needs.
type kinship int

const (
	atHand   kinship = iota // a block, or the whole change, must match
	undone                  // a line must stand at its place, or have moved in a block
	madeFrom                // any equal line counts
)

// record works out a local commit's record, and queues it for writing.
func (c *clone) record(ctx context.Context, commit *objects.Commit, from sources) {
	r := c.repo
	d, err := r.compare(ctx, commit)
	if err != nil || c.claims(ctx) == nil {
		r.warn("commit %.12s cannot be recorded, so its lines are unknown", commit.ID)
		return
	}
	if claimed := c.explain(ctx, d, from, true); (from.onlyIfClaimed && !claimed) || ctx.Err() != nil {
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
	// In commit-msg, the commit that a lost fact most likely concerns is still to come.
	if !c.inHook || c.hooked != "" {
		c.ledger.Reported()
	}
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
			r.recallFile(ctx, d, f, d.commit.Parents[0], f.found.Copied[n], madeFrom)
		}
		from.far = append(from.far, f.found.Brought...)
	}
	tried := map[string]bool{d.commit.ID: true}
	recall := func(ids []string, tie kinship) {
		for _, id := range ids {
			if tried[id] || slices.Contains(d.commit.Parents, id) || !d.hasOpen() {
				continue
			}
			tried[id] = true
			if source, err := r.store.Commit(ctx, id); err == nil && !source.IsStash() {
				r.recallCommit(ctx, d, source, tie)
			}
		}
	}
	recall(from.near, madeFrom)
	recall(from.undone, undone)
	recall(from.far, atHand)
	if from.around && d.hasOpen() {
		recall(c.around(ctx, d.commit), atHand)
	}
	r.recallFromRecords(ctx, d, hookReach, from.replayed || len(from.near) > 0)
	for _, f := range d.files {
		f.doubtSuspects()
	}
	return claimed
}

// doubtSuspects makes unknown the open lines that are probably not the committer's.
func (f *draftFile) doubtSuspects() {
	for _, j := range f.suspect {
		if !f.kept(j) && f.owners[j].Kind == "" {
			f.owners[j].Kind = Unknown
		}
	}
	f.settle()
}

func (d *draft) applyClaims(ledger *claims.Ledger, spend bool) (claimed bool) {
	changed := map[string]lines.Text{}
	for _, f := range d.files {
		changed[f.Path] = f.new
	}
	for _, f := range d.files {
		f.found = ledger.Find(f.Path, f.new, f.open, d.commit.Committer.Time, changed)
		f.reconcile(ledger)
		if len(d.commit.Parents) == 1 {
			f.reopenRewritten()
		}
		for _, j := range f.open {
			if claims.Claimed(f.found.Marks[j]) {
				f.owners[j] = f.found.Marks[j]
				claimed = true
			}
		}
		d.keepMoved(f)
		f.settle()
		if f.found.Blind {
			f.suspect = slices.Clone(f.open)
		} else if slices.Contains(f.found.Made, d.commit.ID) {
			// With the hooks off, nothing saw what a call wrote, committed and then changed again.
			f.suspect = slices.DeleteFunc(slices.Clone(f.open), func(j int) bool { return f.found.Seen[j] })
		}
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
		takeFrom := func(other *draftFile) bool {
			n := slices.IndexFunc(other.removed, func(i int) bool { return other.old[i] == f.new[j] })
			if n >= 0 {
				f.from[j] = origin{record.Source{Path: other.Path, Blob: other.Old}, other.removed[n]}
				other.removed = slices.Delete(other.removed, n, n+1)
			}
			return n >= 0
		}
		// The journal names the first file that a line left, but a commit may have caught it on its way.
		if !slices.ContainsFunc(d.files, func(other *draftFile) bool { return other.Path == path && takeFrom(other) }) && lines.Real(f.new[j]) {
			_ = slices.ContainsFunc(d.files, takeFrom)
		}
	}
}

// recallCommit gives open lines the owners that they have in another commit.
func (r *Repository) recallCommit(ctx context.Context, d *draft, source *objects.Commit, tie kinship) {
	realOpen := false
	for _, f := range d.files {
		r.recallFile(ctx, d, f, source.ID, f.Path, tie)
		if tie != atHand {
			r.recallMoved(ctx, d, f, source.ID)
		}
		realOpen = realOpen || f.new.CountReal(f.open) > 0
	}
	if tie == atHand || !realOpen {
		return
	}
	// What is left may have been renamed or moved since.
	t := &tracer{repo: r, steps: maxSteps}
	answers := map[*Owner]*answer{}
	_ = r.matchTree(ctx, d, source.Tree, true, func(f *draftFile, j int, from origin) { // What is missing explains nothing.
		if from.source.Path != f.Path || (tie == madeFrom && lines.Real(f.new[j]) && !f.keeps(ctx, r, from)) {
			answers[&f.owners[j]] = &answer{}
			t.ask(ctx, source.ID, from.source.Path, from.source.Blob, question{from.line, answers[&f.owners[j]]})
		}
	})
	d.adopt(ctx, t, answers)
}

// recallMoved seeks the lines that the journal saw leave a file in that file of another commit.
func (r *Repository) recallMoved(ctx context.Context, d *draft, f *draftFile, commit string) {
	t := &tracer{repo: r, steps: maxSteps}
	answers := map[*Owner]*answer{}
	for _, j := range f.open {
		if path := f.found.MovedFrom(j); path != "" && lines.Real(f.new[j]) {
			blob := r.blobAt(ctx, commit, path)
			known, _ := r.text(ctx, blob)
			if i := slices.Index(known, f.new[j]); i >= 0 && !slices.Contains(known[i+1:], f.new[j]) {
				answers[&f.owners[j]] = &answer{}
				t.ask(ctx, commit, path, blob, question{i, answers[&f.owners[j]]})
			}
		}
	}
	if len(answers) > 0 {
		d.adopt(ctx, t, answers)
	}
}

// keeps reports whether the file also keeps a line with this text from its parent, of which it may be a copy.
func (f *draftFile) keeps(ctx context.Context, r *Repository, from origin) bool {
	text, _ := r.text(ctx, from.source.Blob)
	return slices.Contains(f.old, text[from.line])
}

func (r *Repository) recallFile(ctx context.Context, d *draft, f *draftFile, commit, path string, tie kinship) {
	if len(f.open) == 0 {
		return
	}
	blob := r.blobAt(ctx, commit, path)
	if blob == "" || blob == f.Old || (tie == atHand && f.compared[blob]) {
		return
	}
	if f.compared == nil {
		f.compared = map[string]bool{}
	}
	f.compared[blob] = true
	known, _ := r.text(ctx, blob)
	mapping := lines.Align(known, f.new).Mapping
	if !slices.ContainsFunc(f.open, func(j int) bool { return mapping[j] != lines.None }) {
		return
	}
	if blob != f.New {
		f.dropCopies(mapping, lines.Diff(known, f.old))
	}
	found := lines.Recognise(f.new, f.open, mapping, len(known), tie == madeFrom || blob == f.New)
	// One or two equal lines are chance, unless they are the whole change.
	real := f.new.CountReal(found)
	few := tie != madeFrom && blob != f.New && real < lines.MinMove
	if few && (real == 0 || (tie == atHand && len(found) < len(f.open))) {
		f.suspectWhole(known, mapping)
		return
	}
	if few && tie == atHand && real < known.CountReal(lines.Diff(f.old, known).Fresh()) {
		f.suspect = append(f.suspect, found...) // Two people may well add the same import.
		return
	}
	t := &tracer{repo: r, steps: maxSteps}
	answers := map[*Owner]*answer{}
	for _, j := range found {
		answers[&f.owners[j]] = &answer{}
		t.ask(ctx, commit, path, blob, question{mapping[j], answers[&f.owners[j]]})
	}
	d.adopt(ctx, t, answers)
}

// suspectWhole notes the open lines that repeat all that another version has over the old one, if that is more than a line.
func (f *draftFile) suspectWhole(known lines.Text, mapping lines.Mapping) {
	matched := slices.DeleteFunc(slices.Clone(f.open), func(j int) bool { return mapping[j] == lines.None })
	if real := f.new.CountReal(matched); real > 1 && real == known.CountReal(lines.Diff(f.old, known).Fresh()) {
		f.suspect = append(f.suspect, lines.Recognise(f.new, f.open, mapping, len(known), true)...)
	}
}

func (d *draft) adopt(ctx context.Context, t *tracer, answers map[*Owner]*answer) {
	failed := t.run(ctx) != nil
	for owner, a := range answers {
		*owner = a.owner
		if failed {
			owner.Kind = cmp.Or(owner.Kind, Unknown)
		}
	}
	for _, f := range d.files {
		f.settle()
	}
}
