package assign

import (
	"cmp"
	"context"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
)

// WorkingFile is a file as it would be committed now. Its text is nil if it is gone.
type WorkingFile struct {
	Path string
	Text lines.Text
}

// NewWorkingDraft starts the draft of one uncommitted file. Next is a commit without an id on top of HEAD.
// Others returns the other changed files, out of which new lines may have come.
func NewWorkingDraft(ctx context.Context, history blame.History, next *objects.Commit, wanted WorkingFile, others func() []WorkingFile) *Draft {
	d := &Draft{history: history, commit: next, only: wanted.Path}
	f := d.addWorking(ctx, wanted)
	added := lines.Carry([]lines.Pair{{Old: f.old, New: f.new}})[0].Fresh()
	if f.new.CountSignificant(added) > 0 && len(next.Parents) > 0 {
		for _, other := range others() {
			d.addWorking(ctx, other)
		}
	}
	return d
}

func (d *Draft) addWorking(ctx context.Context, working WorkingFile) *file {
	f := &file{Change: objects.Change{Path: working.Path}, new: working.Text}
	if len(d.commit.Parents) > 0 {
		f.Old = d.history.Objects.BlobAt(ctx, d.commit.Parents[0], working.Path)
	}
	f.old, _ = d.history.Objects.Lines(ctx, f.Old)
	if working.Text != nil {
		f.New = "working tree"
	}
	d.files = append(d.files, f)
	return f
}

// Answer fills in the new lines of an assigned working draft, and asks a tracer about the others.
func (d *Draft) Answer(ctx context.Context, tracer *blame.Tracer, answers []blame.Answer) {
	f := d.files[0]
	if f.Old != "" {
		tracer.FocusOn(ctx, d.commit.Parents[0], f.Path)
	}
	for j := range f.new {
		if f.kept(j) {
			from := f.from(j)
			tracer.Ask(ctx, d.commit.Parents[0], from.source.Path, from.source.Blob, blame.Question{Line: from.line, Answer: &answers[j]})
		} else {
			answers[j] = blame.Answer{Owner: cmp.Or(f.owners.at(j), d.remaining), Basis: blame.Recorded}
		}
	}
}
