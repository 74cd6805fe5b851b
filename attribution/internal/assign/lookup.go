package assign

import (
	"context"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/record"
)

// lookup asks history for the owners that lines have in other commits.
type lookup struct {
	tracer *blame.Tracer
	wanted []wantedOwner
}

// wantedOwner is a line that takes its owner from an answer.
type wantedOwner struct {
	owners owners
	line   int
	answer *blame.Answer
}

func (d *Draft) newLookup() *lookup {
	const maxSteps = 2000
	return &lookup{tracer: &blame.Tracer{History: d.history, MaxSteps: maxSteps}}
}

// ask returns an answer that is filled once the tracer has run.
func (l *lookup) ask(ctx context.Context, commit string, at position) *blame.Answer {
	answer := &blame.Answer{}
	l.tracer.Ask(ctx, commit, at.source.Path, at.source.Blob, blame.Question{Line: at.line, Answer: answer})
	return answer
}

// askFor is ask for a line that is to adopt the answer's owner.
func (l *lookup) askFor(ctx context.Context, o owners, line int, commit string, at position) *blame.Answer {
	answer := l.ask(ctx, commit, at)
	l.wanted = append(l.wanted, wantedOwner{o, line, answer})
	return answer
}

// adopt gives the lines of some files the owners that a lookup finds.
func adopt(ctx context.Context, l *lookup, files ...*file) {
	if len(l.wanted) == 0 {
		return
	}
	failed := l.tracer.Run(ctx) != nil
	for _, w := range l.wanted {
		owner := w.answer.Owner
		if failed && owner.Kind == "" {
			owner = record.ReasonFromGit.Owner()
		}
		w.owners.set(w.line, owner)
	}
	for _, f := range files {
		f.dropAssigned()
	}
}
