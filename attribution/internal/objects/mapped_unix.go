//go:build unix

package objects

import (
	"os"
	"syscall"
)

// mapFile returns a file's content without reading it, or nil. Git never changes a pack in place.
func mapFile(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || int64(int(info.Size())) != info.Size() {
		return nil
	}
	data, _ := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	return data
}

func unmap(data []byte) { _ = syscall.Munmap(data) }
