package attribution

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// readWorking reads a file as git sees it: a link's content is its target.
func readWorking(root, path string, limit int64) ([]byte, error) {
	path = filepath.Join(root, filepath.FromSlash(path))
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return files.ReadLimited(path, limit)
}

// workingText returns a file's lines, or nil if it is gone.
func (c *clone) workingText(path string) lines.Text {
	data, err := readWorking(c.ws.Root, path, journal.MaxContent)
	if err != nil {
		return nil
	}
	return lines.Split(data)
}

// traceWorking treats the working tree as a commit on top of HEAD.
func (c *clone) traceWorking(ctx context.Context, head *objects.Commit, path string, text lines.Text, answers []answer) error {
	const mostOthers = 200
	r := c.repo
	c.catchUp(ctx)
	next := &objects.Commit{Tree: head.Tree, Committer: objects.Signature{Time: time.Now().Unix()}}
	if head.ID != "" {
		next.Parents = []string{head.ID}
	}
	draftOf := func(paths []string) *draft {
		d := &draft{commit: next}
		for n, p := range paths {
			f := &draftFile{Change: objects.Change{Path: p, Old: r.blobAt(ctx, head.ID, p)}, new: text}
			f.old, _ = r.text(ctx, f.Old)
			if n > 0 {
				f.new = c.workingText(p)
			}
			if f.new != nil {
				f.New = "working tree"
			}
			d.files = append(d.files, f)
		}
		d.carry()
		return d
	}
	d := draftOf([]string{path})
	if text.CountReal(d.files[0].open) > 0 && head.ID != "" {
		// New lines may have come out of another file. If git fails, they only count as new.
		out, _ := r.runGit(ctx, "diff-index", "--name-only", "-z", "--no-renames", "--ignore-submodules", head.ID, "--")
		others := slices.DeleteFunc(strings.Split(out, "\x00"), func(p string) bool { return p == "" || p == path })
		d = draftOf(append([]string{path}, others[:min(len(others), mostOthers)]...))
		d.files = d.files[:1]
	}
	f := d.files[0]
	rest := Unknown
	if c.hasState() || c.ws.Config.Enabled() {
		rest = Human
	}
	from := c.sourcesOf(ctx, next, c.log(ctx))
	from.near = append(c.operationSources(ctx), from.near...)
	from.around = true
	c.explain(ctx, d, from, false)
	d.finish(rest)
	t := &tracer{repo: r}
	if f.Old != "" {
		t.learnShortcuts(ctx, head.ID, path)
	}
	for j, o := range f.from {
		if start, ok := t.shortcut[""]; !f.kept(j) {
			answers[j].owner = f.owners[j]
		} else if ok && o.source.Path == path {
			t.ask(ctx, start, path, o.source.Blob, question{o.line, &answers[j]})
		} else {
			t.ask(ctx, head.ID, o.source.Path, o.source.Blob, question{o.line, &answers[j]})
		}
	}
	return t.run(ctx)
}
