package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Draft is a commit's record in the making.
type Draft struct {
	history  blame.History
	commit   *objects.Commit
	oldTree  string
	changes  []objects.Change
	files    []*file
	byPath   map[string]*file
	excluded []record.LeftOut
	missing  []objects.MissingError
	// carried is set if the lines of the files are being matched already.
	carried func() []lines.Carried
	// remaining is the owner of the new and removed lines that no source knows.
	remaining record.Owner
	// only, if set, is the one path whose owners are wanted. The other files are only places that lines may have left.
	only string
	// differences has what has been read of the files that it leaves out.
	differences map[objects.Change]objects.Difference
	// searched holds the commits in which lines have been sought.
	searched map[string]bool
	// versions may be shared with other drafts.
	versions *versions
	// descendants says of other commits whether they were built on this one.
	descendants map[string]bool
	// claimed is set once the journal has a line of the commit, and derived once another commit's record has.
	claimed, derived bool
}

// file is one changed file of a draft. Its line numbers start at 0.
type file struct {
	objects.Change
	old, new lines.Text
	// origins says where a parent has each new line, if one has. Their files are indexes into sources.
	origins []lines.Origin
	sources *[]record.Source
	// strict marks the lines that the first release, too, finds in a parent.
	strict []bool
	// owners is filled for the other lines, and unassigned lists those that still wait.
	owners     owners
	unassigned []int
	removed    []int
	removers   owners
	journal    claims.Found
	// doubtful lists unassigned lines that may well have come from another commit, without proof.
	doubtful []int
	// compared holds the blobs in which lines have been sought.
	compared map[string]bool
}

// position is a line of another version.
type position struct {
	source record.Source
	line   int
}

// NewDraft reads the files in which a commit differs from all its parents.
func NewDraft(ctx context.Context, history blame.History, commit *objects.Commit) (*Draft, error) {
	trees, err := parentTrees(ctx, history.Objects, commit)
	if err != nil {
		return nil, err
	}
	changes, err := history.Objects.Diff(ctx, trees[0], commit.Tree)
	if err != nil {
		return nil, err
	}
	for _, tree := range trees[1:] {
		changes = slices.DeleteFunc(changes, func(c objects.Change) bool {
			blob, _ := history.Objects.Blob(ctx, tree, c.Path)
			return blob == c.New
		})
	}
	return draftOf(ctx, history, commit, trees[0], changes), nil
}

// parentTrees gives a root commit the empty tree.
func parentTrees(ctx context.Context, store *objects.Store, commit *objects.Commit) ([]string, error) {
	trees := make([]string, max(1, len(commit.Parents)))
	for n, id := range commit.Parents {
		parent, err := store.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		trees[n] = parent.Tree
	}
	return trees, nil
}

func draftOf(ctx context.Context, history blame.History, commit *objects.Commit, oldTree string, changes []objects.Change) *Draft {
	d := &Draft{history: history, commit: commit, oldTree: oldTree, changes: changes}
	history.Objects.PrefetchBlobs(ctx, changes)
	for _, change := range changes {
		d.addFile(ctx, change)
	}
	return d
}

func (d *Draft) addFile(ctx context.Context, change objects.Change) {
	f, excluded := d.readFile(ctx, change)
	if excluded == "" {
		d.files = append(d.files, f)
		return
	}
	d.excluded = append(d.excluded, record.LeftOut{Path: change.Path, Reason: excluded})
	if excluded == record.Missing {
		d.noteMissing(objects.MissingError{Commit: d.commit.ID, Path: change.Path})
	}
}

// excludedByName says why a path is excluded, or gives "". A deleted file goes by the old tree's rules.
func (d *Draft) excludedByName(ctx context.Context, change objects.Change) string {
	tree := d.commit.Tree
	if change.New == "" {
		tree = d.oldTree
	}
	return d.history.Objects.Excluded(ctx, tree, change.Path)
}

// readFile returns both versions of a file, or why it is excluded.
func (d *Draft) readFile(ctx context.Context, change objects.Change) (*file, string) {
	store := d.history.Objects
	deleted := change.New == ""
	if excluded := d.excludedByName(ctx, change); excluded != "" {
		return nil, excluded
	}
	new, excluded := store.LinesAt(ctx, change.Path, change.New)
	if excluded != "" {
		return nil, excluded
	}
	// A binary or oversized file that becomes text counts as all new.
	old, excluded := store.LinesAt(ctx, change.Path, change.Old)
	if excluded == record.Missing || (deleted && excluded != "") {
		return nil, excluded
	}
	return &file{Change: change, old: old, new: new}, ""
}

func (d *Draft) noteMissing(missing objects.MissingError) {
	d.missing = append(d.missing, missing)
	d.history.Warnings.Add(missing)
}

// Claimed reports whether the journal has a line of the commit.
func (d *Draft) Claimed() bool { return d.claimed }

// fileAt returns the changed file at a path, or nil.
func (d *Draft) fileAt(path string) *file {
	if d.byPath == nil {
		d.byPath = make(map[string]*file, len(d.files))
		for _, f := range d.files {
			d.byPath[f.Path] = f
		}
	}
	return d.byPath[path]
}

func (d *Draft) hasUnassigned() bool {
	return slices.ContainsFunc(d.files, func(f *file) bool { return len(f.unassigned) > 0 })
}

func (f *file) kept(j int) bool { return f.origins[j].File != lines.None }

// from returns where a parent has a kept line.
func (f *file) from(j int) position {
	return position{(*f.sources)[f.origins[j].File], f.origins[j].Line}
}

// keep notes where a parent has a line.
func (f *file) keep(j int, from position) {
	if (*f.sources)[len(*f.sources)-1] != from.source {
		*f.sources = append(*f.sources, from.source)
	}
	f.origins[j] = lines.Origin{File: len(*f.sources) - 1, Line: from.line}
}

// unkeep makes a kept line a new one.
func (f *file) unkeep(j int) { f.origins[j] = lines.Origin{File: lines.None, Line: lines.None} }

// oldLine returns the line of the file's old version that a new one is kept from, if there is one.
func (f *file) oldLine(j int) (int, bool) {
	origin := f.origins[j]
	return origin.Line, f.kept(j) && (*f.sources)[origin.File].Blob == f.Old && origin.Line < len(f.old)
}

func (f *file) assigned(j int) bool { return f.kept(j) || f.owners.has(j) }

func (f *file) dropAssigned() { f.unassigned = slices.DeleteFunc(f.unassigned, f.assigned) }
