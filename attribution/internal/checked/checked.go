// Package checked keeps a cache in a file with a checksum, so that damage costs time and changes no answer.
package checked

import (
	"encoding/binary"
	"hash/crc32"
	"os"

	"github.com/trace/trace/tracecore/files"
)

// Read returns the content of a file, or nil unless that is whole.
func Read(path string) []byte {
	data, err := os.ReadFile(path)
	end := len(data) - crc32.Size
	if err != nil || end < 0 || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	return data[:end]
}

// Write replaces a file, and reports whether it could.
func Write(path string, content []byte) bool {
	data := binary.BigEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
	return files.WriteAtomic(path, data, files.PrivateFile) == nil
}
