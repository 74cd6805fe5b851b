package attribution

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// mostReachingRecords is after how many commits' records owners have spread too far to be worth following forwards.
const mostReachingRecords = 32

// reachOfRecords follows the first records of a history forwards, to learn where all lines are unknown.
func (v *view) reachOfRecords(ctx context.Context, tip string) (*blame.Reach, error) {
	reach := blame.NewReach()
	records := 0
	lacked := v.Objects.Lacked()
	for _, id := range v.Objects.Ancestors(ctx, tip) {
		commit, err := v.Objects.Commit(ctx, id)
		if err != nil || ctx.Err() != nil || records == mostReachingRecords {
			break
		}
		isInferred := len(v.inferred.Of(ctx, id)) > 0
		givesOwners := isInferred || assign.MayHaveOwners(ctx, v.History, commit)
		if !givesOwners && reach.AddInPlace(ctx, v.Objects, commit) {
			continue
		}
		if v.Objects.Lacked() > lacked {
			break // The record could warn of what no open line needs.
		}
		resolved, err := v.Records.Best(ctx, commit, "")
		if err != nil {
			return nil, err
		}
		reach.Add(ctx, v.History, commit, resolved, isInferred)
		if len(resolved.Record.Files) > 0 {
			records++
		}
	}
	return reach, ctx.Err()
}

// knownLines is [Repository.Surviving] for all of history.
func (v *view) knownLines(ctx context.Context, tip *objects.Commit, paths []string) ([]Blame, error) {
	lacked := v.Objects.Lacked()
	reach, err := v.reachOfRecords(ctx, tip.ID)
	var blames []Blame
	if err == nil && v.Objects.Lacked() == lacked {
		var alive [][]blame.Alive
		alive, err = blame.Known(ctx, *v.tracer(), tip, paths, reach)
		blames = v.blamesOf(ctx, tip, paths, alive, nil)
	}
	// Only a blame tells what a missing object hides, and only of the lines that it concerns.
	if err == nil && v.Objects.Lacked() > lacked {
		present := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return v.Objects.BlobAt(ctx, tip.ID, path) == "" })
		blames, err = v.blameAll(ctx, tip.ID, present)
	}
	for n := range blames {
		blames[n].Ranges = slices.DeleteFunc(blames[n].Ranges, func(r Range) bool { return r.Kind == record.Unknown })
	}
	return slices.DeleteFunc(blames, func(b Blame) bool { return len(b.Ranges) == 0 }), err
}
