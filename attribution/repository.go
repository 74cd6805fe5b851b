// Package attribution tells who owns each line of a git repository: an AI
// session, a person, or nobody that we know of.
//
// To read, call [Open] for a checkout or [New] for any [History], and then
// [Repository.Blame] or [Repository.Walk]. Reading writes no record. A
// Repository is for one goroutine, and sees the records as they were when it
// first read one.
//
// To record, run [CommitMsg], [PostCommit] and [PrePush] from git's hooks.
package attribution

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// Owner is who wrote a line, and Kind the sort of owner.
type (
	Owner = record.Owner
	Kind  = record.Kind
)

// The kinds of owner.
const (
	AI      = record.AI
	Human   = record.Human
	Unknown = record.Unknown
)

// ErrTooLarge is what a [History] returns for an object above the limit.
var ErrTooLarge = objects.ErrTooLarge

// History is read access to a repository. What does not exist gives fs.ErrNotExist.
type History interface {
	// Resolve returns the full id of the commit that a revision or a ref names.
	Resolve(ctx context.Context, rev string) (string, error)
	// Object returns the content of a commit, tree or blob as git stores it,
	// or [ErrTooLarge] if that is more than limit bytes.
	Object(ctx context.Context, id string, limit int64) ([]byte, error)
}

// Repository answers questions about one repository.
type Repository struct {
	store *objects.Store
	notes *notes
	// batch and clone are nil without the git program.
	batch *objects.Batch
	clone *clone

	resolved map[string]*resolution
	texts    map[string]blobText
	warnings []string
}

type blobText struct {
	text    lines.Text
	leftOut string
}

// New reads the records of a history.
func New(history History) *Repository {
	r := &Repository{store: objects.NewStore(history), resolved: map[string]*resolution{}, texts: map[string]blobText{}}
	r.notes = &notes{repo: r, read: map[string]*note{}}
	return r
}

// Open reads a checkout through the system's git. It also uses the clone's
// journal, for uncommitted lines and for commits that the hooks missed.
// The caller must call Close.
func Open(ws workspace.Workspace) *Repository {
	batch := objects.NewBatch(ws.Git(), objects.Loose{GitDir: ws.GitDir, CommonDir: ws.CommonDir})
	r := New(batch)
	r.batch, r.clone = batch, &clone{repo: r, ws: ws}
	return r
}

// OpenBare reads the repository in a runner's folder, which may be bare, by its records alone.
// The caller must call Close.
func OpenBare(runner git.Runner) *Repository {
	r := Open(workspace.Workspace{Checkout: git.Checkout{Root: runner.Dir}, Env: runner.Env})
	r.clone.sealed = true
	return r
}

// Close ends the git process, if there is one.
func (r *Repository) Close() error {
	if r.batch == nil {
		return nil
	}
	return r.batch.Close()
}

// Warnings lists the damaged records and missing objects that made lines unknown so far.
func (r *Repository) Warnings() []string { return slices.Clone(r.warnings) }

func (r *Repository) warn(format string, args ...any) {
	const most = 100
	if text := fmt.Sprintf(format, args...); len(r.warnings) < most && !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// Content returns a file as it is at a revision.
func (r *Repository) Content(ctx context.Context, rev, path string) ([]byte, error) {
	commit, err := r.commitAt(ctx, rev)
	if err != nil {
		return nil, err
	}
	blob, err := r.fileAt(ctx, commit, rev, path)
	if err != nil {
		return nil, err
	}
	return r.store.Object(ctx, blob, maxShown)
}

// maxShown is the largest file that is read only to show or count its lines.
const maxShown = 256 << 20

func (r *Repository) commitAt(ctx context.Context, rev string) (*objects.Commit, error) {
	commit, err := r.store.CommitAt(ctx, rev)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(fmt.Sprintf("%q is not a commit of this repository", rev))
	}
	return commit, err
}

func (r *Repository) fileAt(ctx context.Context, commit *objects.Commit, rev, path string) (string, error) {
	blob, err := r.store.Blob(ctx, commit.Tree, path)
	if err == nil && blob == "" {
		err = notFound(fmt.Sprintf("there is no file %q at %s", path, rev))
	}
	return blob, err
}

// notFound is fs.ErrNotExist with a message of its own.
type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return fs.ErrNotExist }

// text returns a blob's lines, or why they count nowhere.
func (r *Repository) text(ctx context.Context, blob string) (lines.Text, string) {
	const most = 64
	if known, ok := r.texts[blob]; ok || blob == "" {
		return known.text, known.leftOut
	}
	data, leftOut, err := r.store.Text(ctx, blob)
	if err != nil {
		leftOut = objects.Missing
	}
	if len(r.texts) >= most {
		clear(r.texts)
	}
	r.texts[blob] = blobText{lines.Split(data), leftOut}
	return r.texts[blob].text, leftOut
}

// runGit runs a command that only reads history.
func (r *Repository) runGit(ctx context.Context, args ...string) (string, error) {
	if r.clone == nil {
		return "", errors.New("walking a range of commits needs the git program: use Open")
	}
	// Git would otherwise write each line to the pipe by itself.
	return objects.Offline(r.clone.ws.Git()).With("GIT_FLUSH=0").Line(ctx, args...)
}
