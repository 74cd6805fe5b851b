// Package gogit lets package attribution read a go-git repository, which may
// be bare or in memory, with no git program.
package gogit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	git "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/trace/trace/attribution"
)

// History returns what [attribution.New] needs.
func History(repository *git.Repository) attribution.History { return history{repository} }

type history struct{ repository *git.Repository }

func (h history) Resolve(_ context.Context, rev string) (string, error) {
	hash, err := h.repository.ResolveRevision(plumbing.Revision(rev))
	if err != nil {
		// go-git has many errors for a name that leads nowhere.
		return "", fmt.Errorf("%w: %w", err, fs.ErrNotExist)
	}
	return hash.String(), nil
}

func (h history) Object(ctx context.Context, id string, limit int64) ([]byte, error) {
	object, err := h.repository.Storer.EncodedObject(plumbing.AnyObject, plumbing.NewHash(id))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, plumbing.ErrObjectNotFound):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, err
	case object.Size() > limit:
		return nil, attribution.ErrTooLarge
	}
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}
