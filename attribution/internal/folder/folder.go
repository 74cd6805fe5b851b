// Package folder lists and prunes the small folders in which state is kept.
package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// LatestFirst returns the paths in a folder, by the time of their last write. A missing folder has none.
func LatestFirst(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var paths []string
	for _, info := range infos {
		paths = append(paths, filepath.Join(dir, info.Name()))
	}
	return paths
}

// KeepLatest deletes all but some of a folder's files. A failure only costs room.
func KeepLatest(dir string, count int) {
	paths := LatestFirst(dir)
	for _, path := range paths[min(len(paths), count):] {
		_ = os.Remove(path)
	}
}
