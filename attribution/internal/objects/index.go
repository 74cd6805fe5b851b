package objects

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"os"
)

// IndexTree returns the tree that git has noted in an index file, whose ids are of the given
// length in bytes. It gives "" if none is up to date, or for a format that is best left to git.
func IndexTree(indexFile string, idSize int) string {
	const (
		headerSize   = 12
		statSize     = 40
		extendedFlag = 0x4000
	)
	if idSize == 0 {
		return ""
	}
	data, err := os.ReadFile(indexFile)
	plain := bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x02")) || bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x03"))
	if err != nil || !plain || len(data) < headerSize {
		return ""
	}
	rest := data[headerSize:]
	for range binary.BigEndian.Uint32(data[8:]) {
		nameAt := statSize + idSize + 2
		if len(rest) < nameAt+2 {
			return ""
		}
		if binary.BigEndian.Uint16(rest[nameAt-2:])&extendedFlag != 0 {
			nameAt += 2
		}
		// One to eight zeros end the name, and fill the entry to a multiple of eight.
		size := (nameAt + bytes.IndexByte(rest[nameAt:], 0) + 8) &^ 7
		rest = rest[min(size, len(rest)):]
	}
	// The first extension starts with the root: no name, then "ENTRIES SUBTREES\n" and the id. It is stale with -1 entries.
	if !bytes.HasPrefix(rest, []byte("TREE")) || len(rest) < 10 || rest[8] != 0 || rest[9] == '-' {
		return ""
	}
	_, id, _ := bytes.Cut(rest[9:], []byte("\n"))
	if len(id) < idSize {
		return ""
	}
	return hex.EncodeToString(id[:idSize])
}

// HasTree reports whether a tree can be read.
func (s *Store) HasTree(ctx context.Context, tree string) bool {
	_, err := s.entries(ctx, tree)
	return tree != "" && err == nil
}
