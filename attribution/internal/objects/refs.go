package objects

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// maxPackedRefs is the size above which git searches the file of packed refs faster than we read it.
const maxPackedRefs = 256 << 10

// resolve follows HEAD or a full ref name to an id, or gives "". Absent is set for a notes ref that surely does not exist.
func (l *Loose) resolve(rev string) (id string, absent bool) {
	if rev == "HEAD" && l.GitDir != "" {
		head, _ := os.ReadFile(filepath.Join(l.GitDir, "HEAD"))
		rev = strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: ")
	}
	isNotes := strings.HasPrefix(rev, "refs/notes/")
	isShared := isNotes || strings.HasPrefix(rev, "refs/heads/")
	isName := !strings.Contains(rev, "..") && !strings.ContainsAny(rev, "~^:@ \n")
	if isShared && isName && l.CommonDir != "" {
		rev, absent = l.readRef(rev)
	}
	if !IsID(rev) {
		return "", absent && isNotes
	}
	return rev, false
}

// readRef looks at a ref's own file first, since git packs a ref before it removes that file.
func (l *Loose) readRef(name string) (value string, absent bool) {
	own, err := os.ReadFile(filepath.Join(l.CommonDir, filepath.FromSlash(name)))
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(own)), false
	}
	// Where git keeps refs in another format, this is no folder.
	if heads, err := os.Stat(filepath.Join(l.CommonDir, "refs", "heads")); err != nil || !heads.IsDir() {
		return "", false
	}
	packed, err := files.ReadLimited(filepath.Join(l.CommonDir, "packed-refs"), maxPackedRefs)
	if err != nil {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	before, _, found := bytes.Cut(packed, []byte(" "+name+"\n"))
	if !found {
		return "", true
	}
	return string(before[bytes.LastIndexByte(before, '\n')+1:]), false
}
