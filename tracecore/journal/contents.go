package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// A large content is stored in pieces, which its other versions share. Its
// list of pieces has this header, and then one hash a line.
const (
	listSuffix = ".pieces"
	listHeader = "pieces 1\n"

	// maxWhole is the largest content that is stored in one file.
	maxWhole = 32 << 10
	// Larger pieces keep down the number of files for a content above largeContent.
	smallPiece   = 4 << 10
	largePiece   = 32 << 10
	largeContent = 1 << 20
)

// Hash returns the name that Save gives to data.
func Hash(data []byte) Content {
	sum := sha256.Sum256(data)
	return Content(hex.EncodeToString(sum[:]))
}

// Blob returns the id of content that git holds.
func (c Content) Blob() (string, bool) { return strings.CutPrefix(string(c), "git:") }

// Save stores data under its hash. A new version of a large file costs only the pieces that changed.
func (j Journal) Save(data []byte) (Content, error) {
	name := Hash(data)
	if len(data) <= maxWhole {
		return name, j.saveWhole(name, data)
	}
	if _, err := os.Stat(j.contentPath(name) + listSuffix); err == nil {
		return name, nil
	}
	list := []byte(listHeader)
	for _, piece := range pieces(data) {
		pieceName := Hash(piece)
		if err := j.saveWhole(pieceName, piece); err != nil {
			return name, err
		}
		list = fmt.Appendln(list, pieceName)
	}
	return name, files.WriteAtomic(j.contentPath(name)+listSuffix, list, files.PrivateFile)
}

func (j Journal) saveWhole(name Content, data []byte) error {
	path := j.contentPath(name)
	// No fact names a content before it is whole, so a new one needs no temporary file.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, files.PrivateFile)
	if err == nil {
		_, err = file.Write(data)
		return errors.Join(err, file.Close())
	}
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(data)) {
		return nil
	}
	return files.WriteAtomic(path, data, files.PrivateFile)
}

// pieces cuts after lines that are chosen by their own text, so that an edit moves no cut far from it.
func pieces(data []byte) [][]byte {
	least := smallPiece
	if len(data) > largeContent {
		least = largePiece
	}
	var all [][]byte
	size := 0
	for line := range bytes.Lines(data) {
		size += len(line)
		chosen := crc32.ChecksumIEEE(line)%uint32(least) < uint32(len(line))
		if (size >= least && chosen) || size >= 8*least {
			all = append(all, data[:size])
			data = data[size:]
			size = 0
		}
	}
	if len(data) > 0 {
		all = append(all, data)
	}
	return all
}

// Load returns saved content, after checking its hash.
func (j Journal) Load(name Content) ([]byte, error) {
	data, err := j.readWhole(name)
	if errors.Is(err, fs.ErrNotExist) && name.isHash() {
		data, err = j.readPieces(name)
	}
	if err == nil && Hash(data) != name {
		return nil, fmt.Errorf("journal content %s is damaged", name)
	}
	return data, err
}

func (c Content) isHash() bool {
	_, err := hex.DecodeString(string(c))
	return err == nil && len(c) == 2*sha256.Size
}

func (j Journal) readWhole(name Content) ([]byte, error) {
	if !name.isHash() {
		return nil, fmt.Errorf("journal content %q: %w", name, fs.ErrNotExist)
	}
	return os.ReadFile(j.contentPath(name))
}

func (j Journal) readPieces(name Content) ([]byte, error) {
	names, err := j.pieceNames(name)
	var all [][]byte
	for _, pieceName := range names {
		piece, err := j.readWhole(pieceName)
		if err != nil {
			return nil, err
		}
		all = append(all, piece)
	}
	return bytes.Join(all, nil), err
}

func (j Journal) pieceNames(name Content) ([]Content, error) {
	list, err := os.ReadFile(j.contentPath(name) + listSuffix)
	var names []Content
	for field := range strings.FieldsSeq(strings.TrimPrefix(string(list), listHeader)) {
		names = append(names, Content(field))
	}
	return names, err
}

func (j Journal) contentPath(name Content) string {
	return filepath.Join(j.Dir, "contents", string(name))
}
