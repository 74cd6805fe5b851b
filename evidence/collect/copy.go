package collect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

// Folders of a session's private state.
const (
	copyDir    = "transcript"
	earlierDir = "earlier" // copies that a shorter, different transcript replaced
	scratchDir = "scratch" // used under the session's lock only
)

// comparison is how much of a copy is checked against its source before it is extended.
type comparison bool

const (
	compareEnds comparison = false
	compareAll  comparison = true
)

const endWindow = 4 << 10

func (s Session) extendCopy(ctx context.Context, depth comparison) error {
	sources, err := s.Provider.Locate(s.State.Session, s.Workspace.Env)
	for _, source := range sources {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if source.Name == agent.KeptSource {
			continue
		}
		if !filepath.IsLocal(source.Name) {
			err = errors.Join(err, fmt.Errorf("the transcript file name %q leaves the session's folder", source.Name))
			continue
		}
		if copyErr := s.follow(source, depth); !errors.Is(copyErr, fs.ErrNotExist) {
			err = errors.Join(err, copyErr)
		}
	}
	return err
}

// follow makes our copy equal to its source. It keeps no offset: a copy that a
// kill cut short is a prefix of the source like any other.
func (s Session) follow(source agent.Source, depth comparison) error {
	theirs, err := os.Stat(source.Path)
	if err != nil {
		return err
	}
	if !theirs.Mode().IsRegular() {
		return fmt.Errorf("%s: %w", source.Path, files.ErrNotRegular)
	}
	file, err := os.Open(source.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	wanted := io.NewSectionReader(file, 0, theirs.Size())
	lines := strings.Contains(source.Name, ".jsonl") && !strings.HasSuffix(source.Name, ".zst")
	if lines {
		wanted = withoutLongLines(file, theirs.Size())
	}
	path := s.path(copyDir, source.Name)
	var held int64
	if ours, err := os.Stat(path); err == nil {
		held = ours.Size()
		if held == wanted.Size() {
			if ours.ModTime().Equal(theirs.ModTime()) && depth == compareEnds {
				return nil
			}
			depth = compareAll // It was written, and did not grow.
		}
	}
	if !lines {
		depth = compareAll // Agents rewrite their other files whole.
	}
	same, err := samePrefix(wanted, path, min(held, wanted.Size()), depth)
	switch {
	case err != nil:
		return err
	case !same:
		return s.replaceCopy(source, wanted, theirs.ModTime(), held)
	case held > wanted.Size():
		return nil // The agent cut its file, and ours is the fuller one.
	}
	return appendAll(path, io.NewSectionReader(wanted, held, wanted.Size()-held), theirs.ModTime())
}

func (s Session) replaceCopy(source agent.Source, theirs *io.SectionReader, modified time.Time, held int64) error {
	scratch, err := s.emptyScratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh := filepath.Join(scratch, "copy")
	path := s.path(copyDir, source.Name)
	if err := appendAll(fresh, theirs, modified); err != nil {
		return err
	}
	// A rewrite of the last records may lose a few bytes. One that loses half has dropped history.
	if theirs.Size() < held/2 && held > endWindow {
		if err := move(path, s.path(earlierDir, fmt.Sprintf("%s.%d", source.Name, held))); err != nil {
			return err
		}
	}
	return move(fresh, path)
}

func samePrefix(first io.ReaderAt, path string, size int64, depth comparison) (bool, error) {
	if size == 0 {
		return true, nil
	}
	second, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer second.Close()
	chunk := min(size, endWindow)
	step := max(size-chunk, 1)
	if depth == compareAll {
		chunk = min(size, 256<<10)
		step = chunk
	}
	x := make([]byte, chunk)
	y := make([]byte, chunk)
	for offset := int64(0); ; offset = min(offset+step, size-chunk) {
		_, errA := first.ReadAt(x, offset)
		_, errB := second.ReadAt(y, offset)
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(x, y) {
			return false, err
		}
		if offset == size-chunk {
			return true, nil
		}
	}
}

// appendRange adds the bytes from start to end of source to a private file, and dates it.
func appendRange(path, source string, start, end int64, modified time.Time) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	return appendAll(path, io.NewSectionReader(in, start, end-start), modified)
}

func appendAll(path string, in io.Reader, modified time.Time) error {
	if err := os.MkdirAll(filepath.Dir(path), files.PrivateDir); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, files.PrivateFile)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, modified)
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), files.PrivateDir); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (s Session) emptyScratch() (string, error) {
	dir := s.path(scratchDir)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, files.PrivateDir)
}

func (s Session) copied() (agent.Transcript, error) {
	sources, err := listSources(s.path(copyDir))
	return agent.Transcript{Session: s.State.Session, Sources: sources}, err
}

func listSources(dir string) ([]agent.Source, error) {
	var sources []agent.Source
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), files.TempPrefix) {
			name, _ := files.Within(dir, path)
			sources = append(sources, agent.Source{Name: name, Path: path})
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return sources, err
}

// export asks an agent that has no transcript file for one. A failure leaves the last export in place.
func (s Session) export(ctx context.Context) error {
	exporter, ok := s.Provider.(agent.Exporter)
	if !ok {
		return nil
	}
	transcript, err := s.copied()
	if err != nil {
		return err
	}
	scratch, err := s.emptyScratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := exporter.Export(ctx, transcript, s.Workspace.Env, scratch); err != nil {
		return err
	}
	exported, err := listSources(scratch)
	for _, source := range exported {
		err = errors.Join(err, os.Chmod(source.Path, files.PrivateFile), move(source.Path, s.path(copyDir, source.Name)))
	}
	return err
}
