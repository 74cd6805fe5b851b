package attribution

import (
	"context"
	"fmt"
	"slices"

	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/git"
)

// Inference is a run of lines that a commit added, whose owner no hook observed.
// Its record calls them unknown. Nothing may sign, verify or export it as observed.
type Inference struct {
	Path string
	record.Span
	// Basis is [Vouched], [Replayed] or [Imported].
	Basis Basis
	// Signer is who vouched.
	Signer string
}

// VouchedSession stands where a recorded AI owner has its session. No session has that id.
const VouchedSession = "vouched"

// Vouch is someone's word for all the unknown lines of a commit.
type Vouch struct {
	Commit string
	// Time is the committer's, in Unix seconds.
	Time   int64
	Owner  Owner
	Signer string
	// Lines, from [Repository.Declare] and encoded, lets the vouch follow its lines through a squash or a rebase.
	Lines []byte
}

// StoreVouches makes blame and [Commit.Inferred] show vouches, in this clone
// alone. The caller must have verified them. Each replaces the commit's last one.
func StoreVouches(ctx context.Context, runner git.Runner, vouches []Vouch) error {
	var records []inferred.Record
	for _, v := range vouches {
		records = append(records, inferred.Record{Commit: v.Commit, Time: v.Time, Signer: v.Signer, Rest: v.Owner, Lines: v.Lines})
	}
	if err := inferred.Write(ctx, runner, inferred.Vouched, records); err != nil {
		return fmt.Errorf("storing vouches: %w", err)
	}
	return nil
}

// Describe is [Repository.Walk] for a list of full commit ids, in their order.
func (r *Repository) Describe(ctx context.Context, ids []string, visit func(Commit) error) error {
	const batchSize = 128
	for some := range slices.Chunk(ids, batchSize) {
		commits, err := answer(ctx, r, func(v *view) ([]Commit, error) { return v.describeAll(ctx, some) })
		if err != nil {
			return err
		}
		for _, commit := range commits {
			if err := visit(commit); err != nil {
				return err
			}
		}
	}
	return nil
}

// inferences gives owners to those of a record's added lines that it calls unknown.
func (v *view) inferences(ctx context.Context, r *record.Record) []Inference {
	notes := v.inferred.Of(ctx, r.Commit)
	if len(notes) == 0 {
		return nil
	}
	var list []Inference
	for _, file := range r.Files {
		for _, span := range file.Added {
			for line := span.Start; line <= span.End && span.Kind == Unknown; line++ {
				if note, owner, known := inferred.At(notes, file.Path, line); known {
					one := record.Span{Start: line, End: line, Owner: owner}
					list = extend(list, Inference{file.Path, one, Basis(note.Basis), note.Signer})
				}
			}
		}
	}
	return list
}

// extend adds one line to a list, as a part of the last run if it continues that.
func extend(list []Inference, next Inference) []Inference {
	if len(list) > 0 {
		last := &list[len(list)-1]
		if last.Path == next.Path && last.End+1 == next.Start && last.Owner == next.Owner && last.Basis == next.Basis && last.Signer == next.Signer {
			last.End++
			return list
		}
	}
	return append(list, next)
}
