package objects

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Writer adds loose objects and moves a loose ref, which spares a commit hook a process.
// After its first failure it does nothing, and [Writer.MoveRef] reports that.
type Writer struct {
	store     *Store
	commonDir string
	// like is any id of the repository, which tells its hash function.
	like     string
	deflater *zlib.Writer
	err      error
}

// NewWriter returns a writer for the repository that has the object with the given id.
func NewWriter(store *Store, commonDir, like string) *Writer {
	w := &Writer{store: store, commonDir: commonDir, like: like}
	info, err := os.Stat(filepath.Join(commonDir, "objects"))
	if err == nil && info.Mode()&fs.ModeSetgid != 0 {
		err = errors.New("only git knows the permissions of a shared repository")
	}
	// These objects are small, and git compresses them when it packs.
	w.deflater, _ = zlib.NewWriterLevel(nil, zlib.NoCompression)
	w.err = err
	return w
}

// Put stores an object, and returns its id.
func (w *Writer) Put(kind string, content []byte) string {
	data := append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
	hash := sha1.New()
	if len(w.like) == 2*sha256.Size {
		hash = sha256.New()
	}
	hash.Write(data)
	id := hex.EncodeToString(hash.Sum(nil))
	if w.err == nil {
		w.err = w.writeFile(id, data)
	}
	return id
}

func (w *Writer) writeFile(id string, data []byte) error {
	var deflated bytes.Buffer
	w.deflater.Reset(&deflated)
	_, _ = w.deflater.Write(data) // A buffer takes everything.
	_ = w.deflater.Close()
	dir := filepath.Join(w.commonDir, "objects", id[:2])
	_ = os.Mkdir(dir, 0o777) // Mostly it exists.
	// Git prunes a file of this name if we are killed.
	temp := filepath.Join(dir, fmt.Sprint("tmp_obj_trace", os.Getpid()))
	err := os.WriteFile(temp, deflated.Bytes(), 0o444)
	if err == nil {
		err = os.Rename(temp, filepath.Join(dir, id[2:]))
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// PutAt stores a tree that is another, which may be "", with a blob at a path.
func (w *Writer) PutAt(ctx context.Context, tree, path, blob string) string {
	name, rest, isDir := strings.Cut(path, "/")
	added := entry{mode: []byte("100644"), name: []byte(name)}
	id := blob
	if isDir {
		below, _ := w.store.child(ctx, tree, name, true) // Listing the tree reports a failure.
		added.mode = []byte("40000")
		id = w.PutAt(ctx, below, rest, blob)
	}
	added.id, _ = hex.DecodeString(id)
	list, err := w.store.entries(ctx, tree)
	w.err = errors.Join(w.err, err)
	all := []entry{added}
	for ; list.name != nil; list.next() {
		if string(list.name) != name {
			all = append(all, list.entry)
		}
	}
	slices.SortFunc(all, compareEntries)
	var content []byte
	for _, e := range all {
		content = fmt.Appendf(content, "%s %s\x00%s", e.mode, e.name, e.id)
	}
	return w.Put("tree", content)
}

// MoveRef takes git's own lock on a ref. It fails unless the ref has a file that holds the old id.
func (w *Writer) MoveRef(ref, old, new string) error {
	if w.err != nil {
		return w.err
	}
	path := filepath.Join(w.commonDir, filepath.FromSlash(ref))
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = lock.WriteString(new + "\n")
	err = errors.Join(err, lock.Close())
	if now, _ := os.ReadFile(path); string(now) != old+"\n" {
		err = fmt.Errorf("%s has moved, or is packed", ref)
	}
	if err == nil {
		err = os.Rename(lock.Name(), path)
	}
	if err != nil {
		_ = os.Remove(lock.Name())
	}
	return err
}
