package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

// Range is a set of commits, as a user named it.
type Range struct {
	Name string
	// Revs are ids of commits to include and, after a "^", to exclude.
	Revs []string
	// Tip is the revision at which lines are alive: the B of A..B and A...B.
	Tip string
	// Selection narrows what [Project.History] counts.
	Selection
}

// ParseRange reads revisions and ranges, such as main..HEAD and ^v1. None means HEAD.
func (p *Project) ParseRange(ctx context.Context, args []string) (Range, error) {
	w := p.Workspace
	if len(args) == 0 {
		r, err := p.ParseRange(ctx, []string{"HEAD"})
		if errors.Is(err, errNoRange) {
			err = errors.New("the repository has no commits yet: run trace init, work with your agent, and commit")
		}
		return r, err
	}
	r := Range{Name: strings.Join(args, " ")}
	unknown := fmt.Errorf("%q %w: give a revision, or two as in main..HEAD", r.Name, errNoRange)
	if len(p.shallowEnds()) > 0 {
		unknown = fmt.Errorf("%q %w, which is a shallow clone: check the names, or run git fetch --unshallow", r.Name, errNoRange)
	}
	for _, arg := range args {
		if arg == "" || strings.HasPrefix(arg, "-") {
			return r, unknown
		}
		_, err := os.Lstat(filepath.Join(w.Root, arg))
		if err == nil {
			unknown = fmt.Errorf("%q %w: where a command takes paths, they come after two dashes, as in -- %s", r.Name, errNoRange, arg)
		}
	}
	out, err := w.Git().Line(ctx, append(append([]string{"rev-parse"}, args...), "--")...)
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Code > 0 {
		return r, unknown
	} else if err != nil {
		return r, err
	}
	r.Revs = strings.Fields(strings.TrimSuffix(out, "--"))
	var peeled strings.Builder
	for _, rev := range r.Revs {
		fmt.Fprintf(&peeled, "%s^{commit}\n", strings.TrimPrefix(rev, "^"))
	}
	var found strings.Builder
	if err := w.Git().Run(ctx, strings.NewReader(peeled.String()), &found, "cat-file", "--batch-check=%(objectname)"); err != nil {
		return r, err
	}
	ids := strings.Fields(found.String())
	if len(ids) != len(r.Revs) {
		return r, unknown // Git adds a word to each name that is no commit.
	}
	for i, id := range ids {
		if strings.HasPrefix(r.Revs[i], "^") {
			id = "^" + id
		} else if r.Tip == "" {
			r.Tip = id
		}
		r.Revs[i] = id
	}
	if r.Tip == "" {
		return r, unknown
	}
	return r, nil
}

var errNoRange = errors.New("is not a range of commits of this repository")

// Base returns the commit that a range starts after, or "" for a whole history.
func (r Range) Base() string {
	for _, rev := range r.Revs {
		if base, ok := strings.CutPrefix(rev, "^"); ok {
			return base
		}
	}
	return ""
}

// Shallow says what is wrong with an answer that reaches the end of a shallow clone.
const Shallow = "This clone is shallow, so older commits are missing: run git fetch --unshallow."

// shallowEnds returns the commits whose parents the clone lacks.
func (p *Project) shallowEnds() []string {
	list, _ := os.ReadFile(filepath.Join(p.Workspace.CommonDir, "shallow")) // A whole clone has no such file.
	return strings.Fields(string(list))
}
