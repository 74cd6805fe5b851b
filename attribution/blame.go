package attribution

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// Blame gives the owner of each line of a file.
type Blame struct {
	Path string `json:"path"`
	// Commit is the revision that was read. For the working tree it is HEAD, or "" before the first commit.
	Commit string `json:"commit"`
	// Ranges cover each line once, in order.
	Ranges []Range `json:"ranges"`
	// LeftOut says why the file counts nowhere, if it does not. Its lines are then unknown.
	LeftOut string `json:"left_out,omitempty"`
}

// Range is a run of lines, 1-based and inclusive.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
	Owner
	// Commit added the lines. It is "" if they are not committed, or their history is missing.
	Commit string `json:"commit,omitempty"`
	// Derived marks an owner that was recognised in the record of another commit.
	Derived bool `json:"derived,omitempty"`
}

// Blame returns the owners of a file at a revision. The path starts at the
// root, with forward slashes. An unknown revision or path gives fs.ErrNotExist.
func (r *Repository) Blame(ctx context.Context, rev, path string) (Blame, error) {
	all, err := r.BlameAll(ctx, rev, []string{path})
	if err != nil {
		return Blame{}, err
	}
	return all[0], nil
}

// BlameAll is Blame for many files in one pass over history. With nil for
// paths it covers every file, and leaves [Range.Commit] empty for lines older than every record.
func (r *Repository) BlameAll(ctx context.Context, rev string, paths []string) ([]Blame, error) {
	rev = cmp.Or(rev, "HEAD")
	commit, err := r.commitAt(ctx, rev)
	if err != nil {
		return nil, err
	}
	var listed []objects.Change
	if paths == nil {
		listed, err = r.store.Diff(ctx, "", commit.Tree)
	}
	for n := 0; n < len(paths) && err == nil; n++ {
		listed = append(listed, objects.Change{Path: paths[n]})
		listed[n].New, err = r.fileAt(ctx, commit, rev, paths[n])
	}
	if err != nil {
		return nil, err
	}
	t := &tracer{repo: r, recordedOnly: paths == nil}
	start := commit.ID
	if len(paths) == 1 {
		t.learnShortcuts(ctx, commit.ID, paths[0])
		start = cmp.Or(t.shortcut[""], start)
	}
	blames := make([]Blame, len(listed))
	answers := make([][]answer, len(listed))
	for n, file := range listed {
		text, leftOut := r.text(ctx, file.New)
		if leftOut == objects.Missing && paths != nil {
			return nil, fmt.Errorf("the content of %q at %s is missing from this clone: fetch it, for example with git show", file.Path, rev)
		}
		if leftOut == objects.Oversized && paths != nil {
			data, _ := r.store.Object(ctx, file.New, maxShown) // A larger file has no ranges.
			text = lines.Split(data)
		}
		blames[n] = Blame{Path: file.Path, Commit: commit.ID, LeftOut: cmp.Or(r.store.LeftOut(ctx, commit.Tree, file.Path), leftOut)}
		answers[n] = make([]answer, len(text))
		if blames[n].LeftOut == "" {
			questions := make([]question, len(text))
			for j := range questions {
				questions[j] = question{j, &answers[n][j]}
			}
			t.ask(ctx, start, file.Path, file.New, questions...)
		}
	}
	err = t.run(ctx)
	for n := range blames {
		blames[n].Ranges = ranges(answers[n])
	}
	return blames, err
}

func ranges(answers []answer) []Range {
	list := []Range{}
	for j, a := range answers {
		if j > 0 && a == answers[j-1] {
			list[len(list)-1].End++
		} else {
			list = append(list, Range{j + 1, j + 1, cmp.Or(a.owner, Owner{Kind: Unknown}), a.commit, a.derived})
		}
	}
	return list
}

// BlameWorkingTree returns the owners of a file as it is on disk. It needs a repository from [Open].
func (r *Repository) BlameWorkingTree(ctx context.Context, path string) (Blame, error) {
	c := r.clone
	if c == nil || c.sealed || !filepath.IsLocal(path) {
		return Blame{}, fmt.Errorf("%q is not in a working tree: name a revision", path)
	}
	data, err := readWorking(c.ws.Root, path, maxShown)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, files.ErrNotRegular) {
		err = notFound(fmt.Sprintf("there is no file %q in the working tree", path))
	}
	if err != nil {
		return Blame{}, err
	}
	head, err := c.head(ctx)
	if err != nil {
		return Blame{}, err
	}
	blame := Blame{Path: path, Commit: head.ID, LeftOut: r.store.LeftOut(ctx, head.Tree, path)}
	text := lines.Split(data)
	if objects.IsBinary(data) {
		blame.LeftOut = objects.Binary
		text = nil
	} else if len(data) > journal.MaxContent {
		blame.LeftOut = objects.Oversized
	}
	answers := make([]answer, len(text))
	if blame.LeftOut == "" {
		err = c.traceWorking(ctx, head, path, text, answers)
	}
	blame.Ranges = ranges(answers)
	return blame, err
}
