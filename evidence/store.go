package evidence

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/evidence/internal/document"
	"github.com/trace/trace/evidence/internal/setdir"
	"github.com/trace/trace/tracecore/files"
)

// materialFolder adds files to a set's materials, and can take them back.
type materialFolder struct {
	dir    string
	wanted []string
	added  []string
}

// store writes the materials, then the statement that lists them, and only then removes the old ones.
func (a *assembly) store(ctx context.Context, dir string) (err error) {
	folder := &materialFolder{dir: filepath.Join(dir, setdir.Materials)}
	_, missing := os.Stat(dir)
	if err := os.MkdirAll(dir, files.PrivateDir); err != nil {
		return err
	}
	defer func() {
		if err != nil && missing != nil {
			_ = os.Remove(dir)
		}
	}()
	unlock, err := setdir.Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	statement, err := a.writeMaterials(folder)
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = replaceStatement(dir, statement)
	}
	if err != nil {
		folder.undo()
		return err
	}
	return folder.removeOthers()
}

func (a *assembly) writeMaterials(folder *materialFolder) (statement []byte, err error) {
	if err := os.MkdirAll(folder.dir, files.PrivateDir); err != nil {
		return nil, err
	}
	for _, m := range a.materials {
		_, err := folder.add(func(w io.Writer) error {
			_, err := io.Copy(w, m.in(a.spool.file))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	session, err := folder.add(func(w io.Writer) error {
		if a.earlier != nil {
			defer a.earlier.Close() // Windows neither replaces nor removes an open file.
		}
		return document.WriteParts(w, a.document, a.writeEntries)
	})
	if err != nil {
		return nil, err
	}
	a.digest = session.Digest
	session.Kind = document.Kind
	session.Name = workflow + "-" + a.shortID()
	session.File = session.Name + ".json"
	return a.statement(session)
}

// replaceStatement keeps a signature only while it is one of this very statement.
func replaceStatement(dir string, statement []byte) error {
	path := filepath.Join(dir, setdir.Statement)
	if old, err := files.ReadLimited(path, maxStatement); err == nil && bytes.Equal(old, statement) {
		return nil
	}
	if err := os.Remove(filepath.Join(dir, setdir.Envelope)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return files.WriteAtomic(path, statement, files.PrivateFile)
}

func (f *materialFolder) add(write func(io.Writer) error) (Material, error) {
	temp, err := os.CreateTemp(f.dir, files.TempPrefix+"*")
	if err != nil {
		return Material{}, err
	}
	defer os.Remove(temp.Name())
	hash := sha256.New()
	err = write(io.MultiWriter(temp, hash))
	size, seekErr := temp.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, seekErr, temp.Close()); err != nil {
		return Material{}, err
	}
	name := fmt.Sprintf("%s%x", setdir.MaterialPrefix, hash.Sum(nil))
	if _, err := os.Lstat(filepath.Join(f.dir, name)); err != nil {
		f.added = append(f.added, name)
	}
	f.wanted = append(f.wanted, name)
	return Material{Digest: fmt.Sprintf("sha256:%x", hash.Sum(nil)), Size: size}, os.Rename(temp.Name(), filepath.Join(f.dir, name))
}

func (f *materialFolder) undo() {
	for _, name := range f.added {
		_ = os.Remove(filepath.Join(f.dir, name))
	}
	if info, err := os.Lstat(f.dir); err == nil && info.IsDir() {
		_ = os.Remove(f.dir) // It fails unless the folder is empty.
	}
}

// removeOthers deletes superseded materials, which may hold what a later redaction took out.
func (f *materialFolder) removeOthers() error {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		name := entry.Name()
		if ours := strings.HasPrefix(name, setdir.MaterialPrefix) || strings.HasPrefix(name, files.TempPrefix); ours && !slices.Contains(f.wanted, name) {
			err = errors.Join(err, os.Remove(filepath.Join(f.dir, name)))
		}
	}
	return err
}
