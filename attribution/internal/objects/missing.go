package objects

import (
	"fmt"
	"io/fs"
)

// MissingError is an object that a shallow, partial or damaged clone lacks. It matches fs.ErrNotExist.
type MissingError struct {
	Commit string
	// Path is set if a version of that file is missing, before or after the commit.
	Path string
	// Parents is set if what came before the commit is missing, and not the commit itself.
	Parents bool
}

func (e MissingError) Error() string {
	switch {
	case e.Path != "":
		return fmt.Sprintf("a version of %q is missing from this clone, so some of its lines are unknown", e.Path)
	case e.Parents:
		return fmt.Sprintf("the history before commit %.12s is missing from this clone, so older lines are unknown", e.Commit)
	}
	return fmt.Sprintf("commit %.12s is missing from this clone, so older lines are unknown", e.Commit)
}

func (MissingError) Unwrap() error { return fs.ErrNotExist }
