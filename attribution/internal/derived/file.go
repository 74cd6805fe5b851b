package derived

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

const (
	// maxFileSize is where a file starts again.
	maxFileSize = 64 << 20
	// headerSize has room for the lengths of a key and its value, and the checksum of both.
	headerSize = 12
	// unusedAge is when the file of another program goes.
	unusedAge = 24 * time.Hour
)

// file is a list of keys and values. Many processes may append to it at once.
type file struct {
	dir, variant string
	path         string
	// values is nil until the file has been read.
	values    map[string][]byte
	unwritten []byte
}

func (f *file) get(key string) []byte {
	if f.values == nil {
		f.read()
	}
	return f.values[key]
}

func (f *file) read() {
	f.values = map[string][]byte{}
	build, known := thisBuild()
	if !known {
		return
	}
	f.path = filepath.Join(f.dir, fmt.Sprintf("derived-1-%08x", crc32.ChecksumIEEE([]byte(build+f.variant))))
	data, err := files.ReadLimited(f.path, maxFileSize)
	if err != nil || !f.parse(data) {
		_ = os.Remove(f.path) // Nothing could be read after the damage.
		f.removeUnused()
	}
}

// thisBuild tells this program from any other. Two builds may differ in their rules and still share a version.
func thisBuild() (string, bool) {
	program, err := os.Executable()
	if err != nil {
		return "", false
	}
	info, err := os.Stat(program)
	if err != nil {
		return "", false
	}
	return fmt.Sprint(tracecore.Version(), info.Size(), info.ModTime().UnixNano()), true
}

// parse takes the entries up to any damage, and reports whether there was none.
func (f *file) parse(data []byte) bool {
	for len(data) >= headerSize {
		keySize := uint64(binary.LittleEndian.Uint32(data))
		size := keySize + uint64(binary.LittleEndian.Uint32(data[4:]))
		sum := binary.LittleEndian.Uint32(data[8:])
		data = data[headerSize:]
		if size > uint64(len(data)) || crc32.ChecksumIEEE(data[:size]) != sum {
			return false
		}
		f.values[string(data[:keySize])] = data[keySize:size]
		data = data[size:]
	}
	return len(data) == 0
}

func (f *file) removeUnused() {
	entries, _ := os.ReadDir(f.dir) // There may be no folder yet.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedAge {
			_ = os.Remove(filepath.Join(f.dir, entry.Name()))
		}
	}
}

func (f *file) add(key string, value []byte) {
	const worthAWrite = 128 << 10
	f.unwritten = binary.LittleEndian.AppendUint32(f.unwritten, uint32(len(key)))
	f.unwritten = binary.LittleEndian.AppendUint32(f.unwritten, uint32(len(value)))
	sum := crc32.Update(crc32.ChecksumIEEE([]byte(key)), crc32.IEEETable, value)
	f.unwritten = binary.LittleEndian.AppendUint32(f.unwritten, sum)
	f.unwritten = append(append(f.unwritten, key...), value...)
	if len(f.unwritten) > worthAWrite {
		f.flush()
	}
}

func (f *file) flush() {
	if len(f.unwritten) > 0 && f.path != "" {
		_ = files.Append(f.path, f.unwritten)
	}
	f.unwritten = f.unwritten[:0]
}
