package attribution

import (
	"context"
	"maps"
	"slices"

	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/attribution/record"
)

// vouchFollower carries vouches through a squash or a rebase, the way that records are carried.
type vouchFollower struct {
	view *view
	// These are read at the first need. In originals, each added line has its vouched commit as a stand-in owner.
	vouches   map[string]inferred.Note
	originals map[string][]notes.Note // by each path that they change
}

const standInPrefix = "vouch for "

func (f *vouchFollower) load(ctx context.Context) {
	f.vouches = map[string]inferred.Note{}
	f.originals = map[string][]notes.Note{}
	for _, vouch := range f.view.inferred.Vouches(ctx) {
		original, err := record.Parse(vouch.Lines)
		if err != nil {
			continue
		}
		standIn := Owner{Kind: AI, Session: standInPrefix + vouch.Commit}
		f.vouches[standIn.Session] = vouch
		for _, file := range original.Files {
			for i := range file.Added {
				file.Added[i].Owner = standIn
			}
			f.originals[file.Path] = append(f.originals[file.Path], notes.Note{Record: &original})
		}
	}
}

// notesOf returns a note for each vouch whose lines a commit has taken over, unless its record gives them owners.
func (f *vouchFollower) notesOf(ctx context.Context, id string) []inferred.Note {
	if f.vouches == nil {
		f.load(ctx)
	}
	v := f.view
	commit, err := v.Objects.Commit(ctx, id)
	if err != nil || len(f.vouches) == 0 || len(commit.Parents) == 0 || v.inferred.Predates(commit) || !f.mayTakeOver(ctx, id) {
		return nil
	}
	sources := f.sources(ctx, commit)
	if len(sources) == 0 {
		return nil
	}
	var unused warning.List // The commit's own derivation gives the same ones.
	resolved, err := viewOf(v.Objects, notes.Fixed(v.Objects, sources, &unused), state{}, &unused).Records.Best(ctx, commit, "")
	if err != nil {
		return nil
	}
	found := map[string]inferred.Note{}
	for _, file := range resolved.Record.Files {
		for _, span := range file.Added {
			vouch, ok := f.vouches[span.Session]
			if !ok {
				continue
			}
			if found[span.Session].Record == nil {
				taken := &inferred.Record{Commit: id, Signer: vouch.Signer, Files: map[string][]inferred.Run{}}
				found[span.Session] = inferred.Note{Record: taken, Basis: inferred.Vouched}
			}
			runs := found[span.Session].Files
			runs[file.Path] = append(runs[file.Path], inferred.Run{Start: span.Start, End: span.End, Owner: vouch.Rest})
		}
	}
	return slices.Collect(maps.Values(found)) // No two have a line in common, so their order is free.
}

// mayTakeOver also holds after a rebase in a clone with Trace, which writes a record that knows nothing of the lines.
func (f *vouchFollower) mayTakeOver(ctx context.Context, id string) bool {
	if !f.view.Notes.Has(ctx, id) {
		return true
	}
	note := f.view.Notes.Of(ctx, id)
	return note.Whole() && note.Record.HasUnrecorded()
}

// sources lists the vouched records of the paths that a commit changes, after the observed ones that they may build on.
func (f *vouchFollower) sources(ctx context.Context, commit *objects.Commit) []notes.Note {
	const mostObserved = 256
	v := f.view
	parent, err := v.Objects.Commit(ctx, commit.Parents[0])
	if err != nil {
		return nil
	}
	changes, _ := v.Objects.Diff(ctx, parent.Tree, commit.Tree) // What is missing takes no vouch.
	var observed, vouched []notes.Note
	for _, change := range changes {
		if len(f.originals[change.Path]) == 0 {
			continue
		}
		vouched = append(vouched, f.originals[change.Path]...)
		for _, other := range v.Notes.OfPath(ctx, change.Path, commit.Committer.Time+notes.ClockSlack, mostObserved) {
			if note := v.Notes.Of(ctx, other); note.Whole() && !note.Record.HasUnrecorded() {
				observed = append(observed, *note)
			}
		}
	}
	return append(observed, vouched...)
}
