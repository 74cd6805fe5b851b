package stats

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/folder"
	"github.com/trace/trace/tracecore/files"
)

// mostCached is how many ranges are kept.
const mostCached = 8

// cached is a file's content, after its checksum. It needs no version, since only the program that wrote it finds it.
type cached struct {
	History History
	Work    map[string][]rowWork
}

func readCached(path string) (*History, bool) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < crc32.Size {
		return nil, false
	}
	if binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return nil, false
	}
	c := cached{History: History{Generated: map[string]int{}, Usage: map[string]Usage{}}, Work: map[string][]rowWork{}}
	err = gob.NewDecoder(bytes.NewReader(data[crc32.Size:])).Decode(&c)
	c.History.work = c.Work
	return &c.History, err == nil
}

// writeCached ignores a failure, which only costs time.
func writeCached(path string, history *History) {
	var content bytes.Buffer
	if gob.NewEncoder(&content).Encode(cached{*history, history.work}) != nil {
		return
	}
	sum := binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(content.Bytes()))
	_ = files.WriteAtomic(path, append(sum, content.Bytes()...), files.PrivateFile)
	removeOldest(filepath.Dir(path))
}

func removeOldest(dir string) {
	paths := folder.LatestFirst(dir)
	for _, path := range paths[min(len(paths), mostCached):] {
		_ = os.Remove(path)
	}
}
