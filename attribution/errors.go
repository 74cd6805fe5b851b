package attribution

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/trace/trace/attribution/internal/objects"
)

// ErrTooLarge is what a [History] returns for an object above the limit.
var ErrTooLarge = objects.ErrTooLarge

// ErrNoWorkingTree means that a question needs a checkout, and a path within it.
var ErrNoWorkingTree = errors.New("not in a working tree")

// MissingError is an object that a shallow, partial or damaged clone lacks. It
// names a Commit and, for a file's content, its Path. It matches fs.ErrNotExist.
type MissingError = objects.MissingError

// RangeError means that its Revs select no commits of the repository. It matches fs.ErrNotExist.
type RangeError = objects.RangeError

// notFound is fs.ErrNotExist with a message of its own.
type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return fs.ErrNotExist }

func commitAt(ctx context.Context, store *objects.Store, rev string) (*objects.Commit, error) {
	commit, err := store.CommitAt(ctx, rev)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(fmt.Sprintf("%q is not a commit of this repository", rev))
	}
	return commit, err
}

func fileAt(ctx context.Context, store *objects.Store, commit *objects.Commit, rev, path string) (string, error) {
	blob, err := store.Blob(ctx, commit.Tree, path)
	if err == nil && blob == "" {
		return "", notFound(fmt.Sprintf("there is no file %q at %s", path, rev))
	}
	return blob, err
}

// contentMissing is a file that was asked for by name. Its path exists, so it does not match fs.ErrNotExist.
type contentMissing struct {
	missing MissingError
	rev     string
}

func (e contentMissing) Error() string {
	return fmt.Sprintf("the content of %q at %s is missing from this clone: fetch it, for example with git show", e.missing.Path, e.rev)
}

// As gives errors.As the [MissingError].
func (e contentMissing) As(target any) bool {
	missing, ok := target.(*MissingError)
	if ok {
		*missing = e.missing
	}
	return ok
}
