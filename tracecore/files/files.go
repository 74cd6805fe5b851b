// Package files holds the ways in which every module touches the disk:
// private folders, atomic writes, bounded reads and locks.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Modes of everything in the trace directory.
const (
	PrivateDir  fs.FileMode = 0o700
	PrivateFile fs.FileMode = 0o600
)

// TempPrefix starts the name of a file that is still being written, or that a killed writer left.
const TempPrefix = ".tmp-"

// Errors of [ReadLimited].
var (
	ErrTooLarge   = errors.New("file is too large")
	ErrNotRegular = errors.New("not a regular file")
)

// WriteAtomic replaces path with data, so that a reader or a kill sees the old
// content or the new. Missing parent folders are made private.
func WriteAtomic(path string, data []byte, mode fs.FileMode) error {
	temp, err := withParent(path, func() (*os.File, error) {
		return os.CreateTemp(filepath.Dir(path), TempPrefix+"*")
	})
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil && mode != PrivateFile {
		err = temp.Chmod(mode)
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// Append adds data to a private file in one write, which is safe from many processes at once.
func Append(path string, data []byte) error {
	file, err := withParent(path, func() (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, PrivateFile)
	})
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func withParent(path string, open func() (*os.File, error)) (*os.File, error) {
	file, err := open()
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(path), PrivateDir); err != nil {
		return nil, err
	}
	return open()
}

// ReadLimited reads a regular file of at most limit bytes. It never opens a
// pipe or a device, which could block for ever.
func ReadLimited(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: %w", path, ErrNotRegular)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %w: the limit is %d bytes", path, ErrTooLarge, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // It shrank while we read.
	}
	return data[:n], err
}

// Lock takes an exclusive lock on path, waiting until ctx ends. The system
// releases it if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), PrivateDir); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
