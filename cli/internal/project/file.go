package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/tracecore/files"
)

// File is a file with the owners of its lines.
type File struct {
	attribution.Blame
	// Lines are not redacted. There are as many as the ranges cover.
	Lines []string
	// Working is set when the file was read from the disk.
	Working bool
}

// Blame reads a file at a revision, or for "" as it is on disk. The path starts at the root.
func (p *Project) Blame(ctx context.Context, rev, path string) (File, error) {
	p.owners(ctx)
	progress := p.start("Following lines through history")
	defer progress.Done()
	var file File
	var err error
	if rev == "" {
		file, err = p.workingFile(ctx, path)
	} else {
		file, err = p.committedFile(ctx, rev, path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("%w (git ls-files lists the files, git log the commits)", err)
	}
	ends := p.shallowEnds()
	if slices.ContainsFunc(file.Ranges, func(r attribution.Range) bool { return olderThanClone(r, ends) }) {
		p.warn(Shallow)
	}
	return file, err
}

func (p *Project) workingFile(ctx context.Context, path string) (File, error) {
	blame, err := p.repository.BlameWorkingTree(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		// It may be deleted, or outside a sparse checkout.
		if _, absent := p.repository.Content(ctx, "HEAD", path); absent == nil {
			return p.committedFile(ctx, "HEAD", path)
		}
	}
	if err != nil {
		return File{}, err
	}
	content, err := readOnDisk(filepath.Join(p.Workspace.Root, path))
	return File{Blame: blame, Lines: linesOf(content, blame), Working: true}, err
}

func (p *Project) committedFile(ctx context.Context, rev, path string) (File, error) {
	blame, err := p.repository.Blame(ctx, rev, path)
	if err != nil || len(blame.Ranges) == 0 {
		return File{Blame: blame}, err
	}
	content, err := p.repository.Content(ctx, blame.Commit, path)
	return File{Blame: blame, Lines: linesOf(content, blame)}, err
}

// linesOf gives as many lines as were blamed, since a file on disk may have changed since.
func linesOf(content []byte, blame attribution.Blame) []string {
	if len(blame.Ranges) == 0 {
		return nil
	}
	lines := make([]string, blame.Ranges[len(blame.Ranges)-1].End)
	n := 0
	for line := range strings.Lines(string(files.TrimBOM(content))) {
		if n == len(lines) {
			break
		}
		lines[n] = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		n++
	}
	return lines
}

// readOnDisk reads a file as git does: a link's content is its target.
func readOnDisk(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return os.ReadFile(path)
}

// BlameAll returns the owners of many files at a revision.
func (p *Project) BlameAll(ctx context.Context, rev string, paths []string) ([]attribution.Blame, error) {
	return p.owners(ctx).BlameAll(ctx, rev, paths)
}

// KnownLines returns those lines of some files at a revision whose owner is known.
func (p *Project) KnownLines(ctx context.Context, rev string, paths []string) ([]attribution.Blame, error) {
	return p.owners(ctx).Surviving(ctx, rev, paths, nil)
}

// Content returns a file at a revision. It is not redacted.
func (p *Project) Content(ctx context.Context, rev, path string) ([]byte, error) {
	return p.repository.Content(ctx, rev, path)
}

// olderThanClone reports whether lines were followed to the end of a shallow clone, where git puts all older ones.
func olderThanClone(r attribution.Range, shallowEnds []string) bool {
	return r.Kind == attribution.Unknown && slices.Contains(shallowEnds, r.Commit)
}
