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
	changes  []objects.Change
	files    []*file
	byPath   map[string]*file
	room     *room
	excluded []record.LeftOut
	missing  []objects.MissingError
	// only, if set, is the one path whose owners are wanted. The other files are only places that lines may have left.
	only string
	// searched holds the commits in which lines have been sought.
	searched map[string]bool
	// records holds the other commits' records that have been looked up, by path.
	records map[string][]*record.Record
	// descendants says of other commits whether they were built on this one.
	descendants map[string]bool
	// claimed is set once the journal has a line of the commit, and derived once another commit's record has.
	claimed, derived bool
}

// file is one changed file of a draft. Its line numbers start at 0.
type file struct {
	objects.Change
	old, new lines.Text
	// from is where a parent has each new line, if one has.
	from []position
	// strict marks the lines that the first release, too, finds in a parent.
	strict []bool
	// owners is filled for the other lines, and unassigned lists those that still wait.
	owners     claims.Marks
	unassigned []int
	removed    []int
	removers   claims.Marks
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
	d := &Draft{history: history, commit: commit, changes: changes}
	history.Objects.PrefetchBlobs(ctx, changes)
	for _, change := range changes {
		f, excluded := d.readFile(ctx, oldTree, change)
		if excluded == "" {
			d.files = append(d.files, f)
			continue
		}
		d.excluded = append(d.excluded, record.LeftOut{Path: change.Path, Reason: excluded})
		if excluded == record.Missing {
			d.noteMissing(objects.MissingError{Commit: commit.ID, Path: change.Path})
		}
	}
	return d
}

// readFile returns both versions of a file, or why it is excluded.
func (d *Draft) readFile(ctx context.Context, oldTree string, change objects.Change) (*file, string) {
	store := d.history.Objects
	deleted := change.New == ""
	tree := d.commit.Tree
	if deleted {
		tree = oldTree
	}
	if excluded := store.Excluded(ctx, tree, change.Path); excluded != "" {
		return nil, excluded
	}
	new, excluded := store.LinesLike(ctx, change.New, change.Old)
	if excluded != "" {
		return nil, excluded
	}
	// A binary or oversized file that becomes text counts as all new.
	old, excluded := store.LinesLike(ctx, change.Old, change.New)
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

func (f *file) kept(j int) bool { return f.from[j].source.Blob != "" }

func (f *file) assigned(j int) bool { return f.kept(j) || f.owners[j].Kind != "" }

func (f *file) dropAssigned() { f.unassigned = slices.DeleteFunc(f.unassigned, f.assigned) }
