// Package blame follows lines back to the commits that added them. It only reads.
package blame

import (
	"context"

	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/attribution/record"
)

// History is what lines are followed through.
type History struct {
	Objects  *objects.Store
	Notes    *notes.Store
	Records  Records
	Warnings *warning.List
}

// Records gives a commit's record.
type Records interface {
	// Own returns a commit's own note, or nil. Pending means that it is still being worked out.
	Own(ctx context.Context, commit string) (note *notes.Note, pending bool)
	// Best returns the best record there is. With a path, it may leave out the other files.
	Best(ctx context.Context, commit *objects.Commit, path string) (*Resolved, error)
}

// Basis says where a commit's owners come from.
type Basis string

// The bases, as package attribution describes them.
const (
	Recorded   Basis = "recorded"
	Derived    Basis = "derived"
	Unrecorded Basis = "unrecorded"
)

// Resolved is the best record of a commit.
type Resolved struct {
	Record *record.Record
	Basis  Basis
	// Missing lists the objects that making it would have needed.
	Missing []objects.MissingError
	// Partial is set if the record has only the file that was asked for.
	Partial bool
}

// Answer is where a line was written. Its owner has no kind while there is no answer.
type Answer struct {
	Owner   record.Owner
	Commit  string
	Derived bool
	// Basis is "" for a line of which no record tells.
	Basis Basis
}

// Question asks who wrote a 0-based line of some version.
type Question struct {
	Line   int
	Answer *Answer
}

// Everything asks about each line of a file that has one answer a line.
func Everything(answers []Answer) []Question {
	questions := make([]Question, len(answers))
	for j := range questions {
		questions[j] = Question{j, &answers[j]}
	}
	return questions
}

func answerUnknown(questions []Question, commit string, reason record.Reason) {
	for _, q := range questions {
		*q.Answer = Answer{Owner: reason.Owner(), Commit: commit}
	}
}

// answer says who added a 0-based line of one of the record's files.
func (r *Resolved) answer(commit string, file record.File, line int) Answer {
	owner, added := file.OwnerAt(line + 1)
	switch {
	case !added && len(r.Missing) > 0:
		return Answer{Owner: record.ReasonMissingHistory.Owner(), Commit: commit}
	case !added:
		return Answer{Owner: record.ReasonExcluded.Owner(), Commit: commit}
	case r.Basis == Unrecorded || owner.Reason == record.ReasonNoRecord:
		return Answer{Owner: owner, Commit: commit}
	}
	derived := r.Basis == Derived && owner.Kind != record.Unknown
	return Answer{Owner: owner, Commit: commit, Derived: derived, Basis: r.Basis}
}
