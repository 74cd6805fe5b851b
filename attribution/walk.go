package attribution

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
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
	// Note is the text of the commit's own record, if it has one that was read or worked out.
	Note []byte
}

// Walk visits the commits that revs select, as for git rev-list, parents first.
// No revs means HEAD. It needs the git program.
func (r *Repository) Walk(ctx context.Context, revs []string, visit func(Commit) error) error {
	if len(revs) == 0 {
		revs = []string{"HEAD"}
	}
	ids, err := r.list(ctx, slices.Concat([]string{"--end-of-options"}, revs)...)
	if err != nil {
		return fmt.Errorf("%q is not a range of this repository: %w", strings.Join(revs, " "), err)
	}
	return r.each(ctx, ids, func(commit *objects.Commit) error {
		resolved, err := r.resolve(ctx, commit)
		if err != nil {
			return err
		}
		zone, _ := time.Parse("-0700", commit.Author.Zone)
		_, offset := zone.Zone()
		visited := Commit{
			ID: commit.ID, Parents: commit.Parents, Author: commit.Author.Name, Email: commit.Author.Email,
			Time:    time.Unix(commit.Author.Time, 0).In(time.FixedZone("", offset)),
			Subject: commit.Subject(), Basis: resolved.basis, Record: *resolved.record,
		}
		if own := r.notes.of(ctx, commit.ID); own != nil {
			visited.Note = own.data
		}
		return visit(visited)
	})
}

// list returns the ids that git rev-list selects, parents first.
func (r *Repository) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.runGit(ctx, slices.Concat([]string{"rev-list", "--topo-order", "--reverse"}, args, []string{"--"})...)
	first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	if err != nil && ctx.Err() == nil {
		err = notFound(first)
	}
	return strings.Fields(out), err
}

// each reads commits and their notes in batches.
func (r *Repository) each(ctx context.Context, ids []string, visit func(*objects.Commit) error) error {
	for some := range slices.Chunk(ids, 512) {
		r.batch.Prefetch(ctx, some)
		r.notes.prefetch(ctx, some)
		for _, id := range some {
			commit, err := r.store.Commit(ctx, id)
			if err == nil {
				err = visit(commit)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// askRemoved queues questions about the lines that a commit removed from a file. The answers are by 0-based old line.
func (t *tracer) askRemoved(ctx context.Context, parents []string, file record.File) map[int]*answer {
	answers := map[int]*answer{}
	var questions []question
	for _, span := range file.Removed {
		for i := span.Start - 1; i < span.End; i++ {
			answers[i] = &answer{}
			questions = append(questions, question{i, answers[i]})
		}
	}
	if len(questions) > 0 && len(parents) > 0 {
		t.ask(ctx, parents[0], file.Path, file.Old, questions...)
	}
	return answers
}
