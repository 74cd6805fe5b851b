package stats

import (
	"os"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/derived"
	"github.com/trace/trace/attribution/internal/folder"
)

// mostCached is how many ranges are kept.
const mostCached = 8

// cached is a file's content. It needs no version, since only the program that wrote it finds it.
type cached struct {
	History History
	Work    map[string][]rowWork
}

func readCached(path string) (*History, bool) {
	c := cached{History: History{Generated: map[string]int{}, Usage: map[string]Usage{}}, Work: map[string][]rowWork{}}
	found := derived.ReadValue(path, &c)
	c.History.work = c.Work
	return &c.History, found
}

func writeCached(path string, history *History) {
	derived.WriteValue(path, cached{*history, history.work})
	removeOldest(filepath.Dir(path))
}

func removeOldest(dir string) {
	paths := folder.LatestFirst(dir)
	for _, path := range paths[min(len(paths), mostCached):] {
		_ = os.Remove(path)
	}
}
