package objects

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// Loose reads the refs and objects that git keeps in files of their own. What
// a commit hook needs was mostly just written, so this spares it a process.
// Whatever it does not find or understand is left to git.
type Loose struct {
	GitDir, CommonDir string

	file     *bufio.Reader
	inflater io.ReadCloser
}

func (l *Loose) has(id string) bool {
	if l.CommonDir == "" || !IsID(id) {
		return false
	}
	_, err := os.Stat(l.path(id))
	return err == nil
}

func (l *Loose) path(id string) string { return filepath.Join(l.CommonDir, "objects", id[:2], id[2:]) }

// object returns an object's type and content. The type is "" if it cannot.
func (l *Loose) object(id string, limit int64) (kind string, data []byte) {
	if l.CommonDir == "" || !IsID(id) {
		return "", nil
	}
	file, err := os.Open(l.path(id))
	if err != nil {
		return "", nil
	}
	defer file.Close()
	if l.inflater == nil {
		l.file = bufio.NewReader(file)
		l.inflater, err = zlib.NewReader(l.file)
	} else {
		l.file.Reset(file)
		err = l.inflater.(zlib.Resetter).Reset(l.file, nil)
	}
	if err != nil {
		return "", nil
	}
	const longestHeader = 32
	content := bufio.NewReaderSize(l.inflater, longestHeader)
	header, err := content.ReadSlice(0)
	kind, length, _ := strings.Cut(strings.TrimSuffix(string(header), "\x00"), " ")
	size, sizeErr := strconv.ParseInt(length, 10, 64)
	if err != nil || sizeErr != nil || size < 0 || size > limit {
		return "", nil
	}
	data = make([]byte, size)
	if _, err := io.ReadFull(content, data); err != nil {
		return "", nil
	}
	// Only at the end is the checksum compared.
	if _, err := content.ReadByte(); !errors.Is(err, io.EOF) {
		return "", nil
	}
	return kind, data
}
