package attribution

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// BlameWorkingTree returns the owners of a file as it is on disk. Without a checkout it gives [ErrNoWorkingTree].
func (r *Repository) BlameWorkingTree(ctx context.Context, path string) (Blame, error) {
	return answer(ctx, r, func(v *view) (Blame, error) {
		if err := v.checkWorking(path); err != nil {
			return Blame{}, err
		}
		data, err := clone.ReadWorking(v.clone.Workspace().Root, path, maxShown)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, files.ErrNotRegular) {
			return Blame{}, notFound(fmt.Sprintf("there is no file %q in the working tree", path))
		}
		if err != nil {
			return Blame{}, err
		}
		return v.blameText(ctx, path, data)
	})
}

// BlameText returns the owners that a file would have if it were saved with this text, as an editor needs.
func (r *Repository) BlameText(ctx context.Context, path string, text []byte) (Blame, error) {
	return answer(ctx, r, func(v *view) (Blame, error) {
		if err := v.checkWorking(path); err != nil {
			return Blame{}, err
		}
		return v.blameText(ctx, path, text)
	})
}

func (v *view) checkWorking(path string) error {
	if v.clone == nil || !filepath.IsLocal(path) {
		return fmt.Errorf("%q is %w: name a revision", path, ErrNoWorkingTree)
	}
	return nil
}

func (v *view) blameText(ctx context.Context, path string, data []byte) (Blame, error) {
	head, err := v.Objects.Head(ctx)
	if err != nil {
		return Blame{}, err
	}
	result := Blame{Path: path, Commit: head.ID, LeftOut: v.Objects.Excluded(ctx, head.Tree, path)}
	if objects.IsBinary(data) {
		result.LeftOut = record.Binary
		data = nil
	} else if len(data) > journal.MaxContent {
		result.LeftOut = record.Oversized
	}
	file := assign.WorkingFile{Path: path, Text: lines.Split(data)}
	answers := make([]blame.Answer, len(file.Text))
	tracer := v.tracer()
	if result.LeftOut == "" {
		if err := v.clone.AskUncommitted(ctx, tracer, head, file, answers); err != nil {
			return Blame{}, err
		}
	}
	err = tracer.Run(ctx)
	result.Ranges = v.withNames(ctx, ranges(answers))
	result.Missing = tracer.Missing
	return result, err
}
