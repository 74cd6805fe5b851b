package stats

import (
	"bytes"
	"encoding/gob"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/checked"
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
	err := gob.NewDecoder(bytes.NewReader(checked.Read(path))).Decode(&c)
	c.History.work = c.Work
	return &c.History, err == nil
}

func writeCached(path string, history *History) {
	var content bytes.Buffer
	err := gob.NewEncoder(&content).Encode(cached{*history, history.work})
	if err == nil && checked.Write(path, content.Bytes()) {
		folder.KeepLatest(filepath.Dir(path), mostCached)
	}
}
