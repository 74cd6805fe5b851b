package derived

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"os"

	"github.com/trace/trace/tracecore/files"
)

// ReadValue fills a value from a file of [WriteValue], and reports whether that was whole.
func ReadValue(path string, value any) bool {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < crc32.Size {
		return false
	}
	content := data[crc32.Size:]
	if binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(content) {
		return false
	}
	return gob.NewDecoder(bytes.NewReader(content)).Decode(value) == nil
}

// WriteValue stores a value after its checksum. It ignores a failure, which only costs time.
func WriteValue(path string, value any) {
	content := bytes.NewBuffer(make([]byte, crc32.Size))
	if gob.NewEncoder(content).Encode(value) != nil {
		return
	}
	data := content.Bytes()
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	_ = files.WriteAtomic(path, data, files.PrivateFile)
}
