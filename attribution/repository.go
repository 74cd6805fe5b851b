// Package attribution tells who owns each line of a git repository: an AI
// session, a person, or nobody that we know of.
//
// To read, call [OpenDir] for a folder or [New] for any [History], and then
// [Repository.Blame] or [Repository.Walk]. Reading writes no record. A
// Repository may be kept, and used by several goroutines: each call sees the
// commits and records that there are when it starts.
//
// To record, run [CommitMsg], [PostCommit] and [PrePush] from git's hooks.
package attribution

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore"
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
	history History
	// close ends the git process. It is nil without one.
	close func() error

	// lock guards the rest, and the use of history.
	lock     sync.Mutex
	reader   reader
	objects  *objects.Store
	view     *view
	warnings warning.List
}

// New reads the records of a history.
func New(history History) *Repository {
	return &Repository{history: history, reader: storedReader{}, objects: objects.NewStore(history)}
}

// OpenDir reads the repository that holds a folder, through the system's git: as
// [Open] does in a checkout, and as [OpenBare] does in a bare repository. Any
// other folder gives [git.ErrNoRepository]. The caller must call Close.
func OpenDir(ctx context.Context, dir string, env tracecore.Env) (*Repository, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := env.LookPath("git"); err != nil {
		return nil, fmt.Errorf("%w: install git, or read the repository with package gogit", err)
	}
	ws, err := workspace.Open(ctx, dir, env)
	if err == nil {
		return Open(ws), nil
	}
	if !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	}
	runner := git.Runner{Dir: dir, Env: git.Detached(env)}
	if bare, _ := runner.Line(ctx, "rev-parse", "--is-bare-repository"); bare != "true" {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return OpenBare(runner), nil
}

// Open reads a checkout through the system's git. It also uses the clone's
// journal, for uncommitted lines and for commits that the hooks missed.
// The caller must call Close.
func Open(ws workspace.Workspace) *Repository {
	batch := objects.NewBatch(ws.Git(), objects.Loose{GitDir: ws.GitDir, CommonDir: ws.CommonDir})
	return &Repository{history: batch, close: batch.Close, reader: cloneReader{ws}, objects: objects.NewStore(batch)}
}

// OpenBare reads the repository in a runner's folder, which may be bare, by its records alone.
// The caller must call Close.
func OpenBare(runner git.Runner) *Repository {
	runner.Env = git.Detached(runner.Env)
	batch := objects.NewBatch(runner, objects.Loose{})
	return &Repository{history: batch, close: batch.Close, reader: storedReader{}, objects: objects.NewStore(batch)}
}

// Close ends the git process, if there is one.
func (r *Repository) Close() error {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.view != nil && r.view.clone != nil {
		r.view.clone.SaveCache()
	}
	if r.close == nil {
		return nil
	}
	return r.close()
}

// Trust makes the repository use these records and nothing else: not the notes
// ref, and not the journal. It skips those that do not parse, and returns their errors.
func (r *Repository) Trust(trusted [][]byte) error {
	var list trustedReader
	var errs error
	for n, data := range trusted {
		parsed, err := record.Parse(data)
		if err != nil {
			errs = errors.Join(errs, fmt.Errorf("record %d: %w", n+1, err))
			continue
		}
		list = append(list, notes.Note{Data: data, Record: &parsed})
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.reader = list
	r.view = nil
	return errs
}

// Warnings lists the first damaged records and missing objects that made lines
// unknown so far. They are for people: a program reads [Commit.Missing] and [Blame.Missing].
func (r *Repository) Warnings() []string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.warnings.Texts()
}

// Note returns the stored record of a commit, given its full id, or fs.ErrNotExist. The commit itself may be gone.
func (r *Repository) Note(ctx context.Context, commit string) ([]byte, error) {
	return answer(ctx, r, func(v *view) ([]byte, error) {
		note := v.Notes.Of(ctx, commit)
		if note == nil || note.Data == nil {
			return nil, notFound(fmt.Sprintf("commit %.12s has no record", commit))
		}
		return note.Data, nil
	})
}

// Content returns a file as it is at a revision.
func (r *Repository) Content(ctx context.Context, rev, path string) ([]byte, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	defer r.forgetFailure(ctx, r.warnings.Len())
	commit, err := commitAt(ctx, r.objects, rev)
	if err != nil {
		return nil, err
	}
	blob, err := fileAt(ctx, r.objects, commit, rev, path)
	if err != nil {
		return nil, err
	}
	data, err := r.objects.Object(ctx, blob, maxShown)
	return bytes.Clone(data), err
}

// maxShown is the largest file that is read only to show or count its lines.
const maxShown = 256 << 20

// Check returns an error unless a record belongs to a commit: it must name that
// commit, its tree and all its changed blobs, and may call a line kept only if a parent has it.
func (r *Repository) Check(ctx context.Context, rev string, claimed record.Record) error {
	return r.read(ctx, func(v *view) error {
		commit, err := commitAt(ctx, v.Objects, rev)
		if err != nil {
			return err
		}
		return assign.Check(ctx, v.History, commit, claimed)
	})
}
