package attribution

import (
	"context"
	"fmt"
	"time"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Basis says where a commit's owners come from.
type Basis string

// The bases.
const (
	// Recorded is the commit's own record, or the one that this clone's journal gives it.
	Recorded Basis = "recorded"
	// Derived means that some or all of its lines were recognised in the records of other commits.
	Derived Basis = "derived"
	// Replayed owners were worked out afterwards, from an agent's old transcript.
	Replayed Basis = "replayed"
	// Imported owners come from another tool's notes.
	Imported Basis = "imported"
	// Vouched owners are someone's word.
	Vouched Basis = "vouched"
	// Unrecorded means that all its added lines are unknown.
	Unrecorded Basis = "unrecorded"
)

// Commit is one commit with the owners of the lines that it changed.
type Commit struct {
	ID      string
	Parents []string
	// Author, Email and Time are the author's.
	Author, Email string
	Time          time.Time
	Subject       string
	Basis         Basis
	// Record is filled for every basis. A merge has only its own lines.
	Record record.Record
	// Inferred has owners for some of the lines that Record calls unknown. It is empty after [Repository.Trust].
	Inferred []Inference
	// Declared names the agent that is its author, if one is. Anyone can write that.
	Declared string
	// Note is the text of the commit's own record, if it has one that was read or worked out.
	Note []byte
	// Missing lists the objects that its record needed and the clone lacks. They could hide any line.
	Missing []MissingError
}

// Walk visits the commits that revs select, parents first. Each is a revision or
// a range, such as ^main and main..HEAD, and none means HEAD. Revs that select
// nothing valid give a [RangeError]. Visit may use the repository.
func (r *Repository) Walk(ctx context.Context, revs []string, visit func(Commit) error) error {
	if len(revs) == 0 {
		revs = []string{"HEAD"}
	}
	ids, err := answer(ctx, r, func(v *view) ([]string, error) { return v.Objects.List(ctx, revs) })
	if err != nil {
		return err
	}
	return r.Describe(ctx, ids, visit)
}

// CachePath names the file in which package stats keeps its count of a range. The name changes
// with the commits, the records and the journal. It is "" where nothing may be written,
// and once an object has been missed: a fetch may change the count.
func (r *Repository) CachePath(ctx context.Context, revs []string, tip string) string {
	path, _ := answer(ctx, r, func(v *view) (string, error) {
		if v.clone == nil || len(revs) == 0 || v.Objects.Lacked() > 0 {
			return "", nil
		}
		ids, err := v.Objects.List(ctx, revs)
		if err != nil {
			return "", err
		}
		last, err := v.Objects.Resolve(ctx, tip)
		return v.clone.CachePath(fmt.Sprint(v.state, last, ids)), err
	})
	return path // Counting reports any failure.
}

func (v *view) describeAll(ctx context.Context, ids []string) ([]Commit, error) {
	var commits []Commit
	err := v.Notes.Each(ctx, ids, func(commit *objects.Commit) error {
		resolved, err := v.Records.Best(ctx, commit, "")
		if err != nil {
			return err
		}
		zone, _ := time.Parse("-0700", commit.Author.Zone)
		_, offset := zone.Zone()
		described := Commit{
			ID: commit.ID, Parents: commit.Parents, Subject: commit.Subject(),
			Author: commit.Author.Name, Email: commit.Author.Email,
			Time:  time.Unix(commit.Author.Time, 0).In(time.FixedZone("", offset)),
			Basis: Basis(resolved.Basis), Record: *resolved.Record, Missing: resolved.Missing,
			Inferred: v.inferences(ctx, resolved.Record), Declared: v.declarer(ctx, commit.ID),
		}
		if own := v.Notes.Of(ctx, commit.ID); own != nil {
			described.Note = own.Data
		}
		commits = append(commits, described)
		return nil
	})
	return commits, err
}
