package blame

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Tracer follows any number of lines at once. Ask it, and then run it.
type Tracer struct {
	History
	// Inferred, if set, has the last word on lines that are otherwise unknown. Only answers for people may use it.
	Inferred *inferred.Store
	// Cache, if set, is used after [Tracer.FocusOn].
	Cache Cache
	// MaxSteps bounds the commits visited, if it is above 0.
	MaxSteps int
	// RecordedOnly gives up at commits that are older than every record.
	RecordedOnly bool
	// Missing lists the objects that the answers would have needed.
	Missing []objects.MissingError

	queue []*stop // by time
	// focus is nil unless the questions are about one file.
	focus *focus
}

// stop holds the questions about the files of one commit.
type stop struct {
	commit *objects.Commit
	files  map[string]*version
}

// version is one blob, with the questions about it.
type version struct {
	blob      string
	questions []Question
}

// Ask queues questions about a blob. They stay unknown if the commit is missing.
func (t *Tracer) Ask(ctx context.Context, commit, path, blob string, questions ...Question) {
	next := t.stopAt(ctx, t.lastChange(ctx, commit, path))
	if next == nil {
		answerUnknown(questions, "", record.ReasonMissingHistory)
		return
	}
	next.add(path, &version{blob, questions})
}

// AskRemoved queues questions about the lines that a commit removed from a file. The answers are by 0-based old line.
func (t *Tracer) AskRemoved(ctx context.Context, parents []string, file record.File) map[int]*Answer {
	answers := map[int]*Answer{}
	var questions []Question
	for _, span := range file.Removed {
		for i := span.Start - 1; i < span.End; i++ {
			answers[i] = &Answer{}
			questions = append(questions, Question{i, answers[i]})
		}
	}
	if len(questions) > 0 && len(parents) > 0 {
		t.Ask(ctx, parents[0], file.Path, file.Old, questions...)
	}
	return answers
}

// Run answers all questions. Lines that lead to a commit whose record is pending get no answer.
func (t *Tracer) Run(ctx context.Context) error {
	for step := 1; len(t.queue) > 0 && ctx.Err() == nil; step++ {
		s := t.queue[len(t.queue)-1]
		t.queue = t.queue[:len(t.queue)-1]
		tooFar := t.MaxSteps > 0 && step > t.MaxSteps
		if tooFar || (t.RecordedOnly && t.predates(ctx, s.commit)) {
			for _, v := range s.files {
				answerUnknown(v.questions, "", record.ReasonNoRecord)
			}
			continue
		}
		if t.focus != nil {
			t.answerFromCache(ctx, s)
			t.followExcerpt(ctx, s)
		}
		if err := t.visit(ctx, s); err != nil {
			return err
		}
	}
	if t.focus != nil {
		t.storeAnswers(ctx)
	}
	return ctx.Err()
}

func (s *stop) add(path string, v *version) {
	if known := s.files[path]; known != nil {
		known.questions = append(known.questions, v.questions...)
	} else {
		s.files[path] = v
	}
}

// stopAt returns a commit's place in the queue, or nil if the commit is missing.
func (t *Tracer) stopAt(ctx context.Context, id string) *stop {
	for _, s := range slices.Backward(t.queue) {
		if s.commit.ID == id {
			return s
		}
	}
	commit, err := t.Objects.Commit(ctx, id)
	if err != nil {
		t.noteMissing(objects.MissingError{Commit: id})
		return nil
	}
	s := &stop{commit, map[string]*version{}}
	at := len(t.queue)
	for at > 0 && t.queue[at-1].commit.Committer.Time > commit.Committer.Time {
		at--
	}
	t.queue = slices.Insert(t.queue, at, s)
	return s
}

func (t *Tracer) noteMissing(missing objects.MissingError) {
	if !slices.Contains(t.Missing, missing) {
		t.Missing = append(t.Missing, missing)
		t.Warnings.Add(missing)
	}
}
