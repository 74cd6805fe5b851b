package assign

import (
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Record returns the record of an assigned draft, without the digests of its new lines.
func (d *Draft) Record() *record.Record {
	r := &record.Record{Commit: d.commit.ID, Tree: d.commit.Tree, Time: d.commit.Committer.Time, LeftOut: d.excluded}
	for _, f := range d.files {
		r.Files = append(r.Files, record.File{
			Path: f.Path, Old: f.Old, Blob: f.New, Lines: len(f.new),
			Kept: f.keptRuns(), Added: f.owners.spans(f.unassigned, &d.remaining),
			Removed: f.removers.spans(f.removed, &d.remaining), RemovedSums: f.removedSums(),
		})
	}
	return r
}

// RecordToStore adds the digests by which its lines are recognised after a rebase.
func (d *Draft) RecordToStore() *record.Record {
	r := d.Record()
	for n, f := range d.files {
		r.Files[n].Sums = f.sums()
	}
	return r
}

func (f *file) removedSums() []byte {
	var sums []byte
	for _, i := range f.removed {
		if f.removers.at(i).Kind == record.AI {
			above, below := f.old.Places(i)
			sums = append(sums, above+below...)
		}
	}
	return sums
}

func (f *file) keptRuns() []record.Kept {
	var runs []record.Kept
	for j, origin := range f.origins {
		if !f.kept(j) {
			continue
		}
		// Most lines simply follow the one above.
		if j > 0 && f.strict[j-1] && f.strict[j] && f.origins[j-1] == (lines.Origin{File: origin.File, Line: origin.Line - 1}) {
			runs[len(runs)-1].End++
			continue
		}
		from := f.from(j)
		next := record.Kept{Start: j + 1, End: j + 1, Source: from.source, From: from.line + 1, Loose: !f.strict[j] && !f.unchanged(j)}
		if n := len(runs) - 1; n >= 0 && continues(runs[n], next) {
			runs[n].End++
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}

func continues(run, next record.Kept) bool {
	adjoins := next.Start == run.End+1 && next.From-run.From == next.Start-run.Start
	return adjoins && next.Source == run.Source && next.Loose == run.Loose
}

// unchanged reports whether a line is in the file's old version as it stands.
func (f *file) unchanged(j int) bool {
	i, kept := f.oldLine(j)
	return kept && f.old[i] == f.new[j]
}

// sums digests the lines that are not in the old version as they stand, with their neighbours.
func (f *file) sums() []record.Sums {
	changed := func(j int) bool { return j >= 0 && j < len(f.new) && !f.unchanged(j) }
	var sums []record.Sums
	previous := -2
	for j, key := range f.new {
		if !changed(j-1) && !changed(j) && !changed(j+1) {
			continue
		}
		if j != previous+1 {
			sums = append(sums, record.Sums{Start: j + 1})
		}
		sums[len(sums)-1].Data = append(sums[len(sums)-1].Data, lines.Sum(key)...)
		previous = j
	}
	return sums
}
