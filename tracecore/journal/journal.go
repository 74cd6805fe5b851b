// Package journal is the private record of what agents' calls did to files.
//
// A hook saves contents with [Journal.Save] and appends one [Fact]. Readers
// keep a [Cursor], so that their cost follows what is new. Many processes may
// append at once, and a torn or damaged line harms no other.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"encoding/json"

	"github.com/trace/trace/tracecore/files"
)

// MaxContent is the size above which a file is [Unread] and counts nowhere.
const MaxContent = 4 << 20

// A line is "<version> <CRC-32 of the JSON> <JSON>".
const formatVersion = "1"

// Journal is a folder with one file of facts a day, and the contents that they name.
type Journal struct {
	Dir string
}

// Cursor is how far each file of facts has been read. Nil is the start.
type Cursor map[string]int64

func (j Journal) factsDir() string { return filepath.Join(j.Dir, "facts") }

// Append adds one fact.
func (j Journal) Append(fact Fact) error {
	data, err := json.Marshal(fact)
	if err != nil {
		return err
	}
	days, err := j.days()
	if err != nil {
		return err
	}
	day := fact.Time.UTC().Format("2006-01-02")
	if len(days) > 0 {
		day = max(day, days[len(days)-1]) // Order survives a clock that jumps back.
	}
	// The leading line end closes a line that an earlier writer left torn.
	line := fmt.Appendf(nil, "\n%s %08x %s\n", formatVersion, crc32.ChecksumIEEE(data), data)
	return files.Append(filepath.Join(j.factsDir(), day), line)
}

// Read returns the facts after a cursor, in order, the cursor after them, and
// the number of damaged lines that it skipped.
func (j Journal) Read(after Cursor) (facts []Fact, next Cursor, damaged int, err error) {
	days, err := j.days()
	if err != nil {
		return nil, after, 0, err
	}
	next = Cursor{}
	maps.Copy(next, after)
	for _, day := range days {
		data, start, err := readFrom(filepath.Join(j.factsDir(), day), after[day])
		if err != nil {
			return nil, after, 0, err
		}
		data = data[:bytes.LastIndexByte(data, '\n')+1] // The rest may still be being written.
		next[day] = start + int64(len(data))
		for line := range bytes.Lines(data) {
			line = bytes.TrimSpace(line)
			if len(line) == 0 {
				continue
			}
			if fact, ok := parseLine(line); ok {
				facts = append(facts, fact)
			} else {
				damaged++
			}
		}
	}
	return facts, next, damaged, nil
}

// End returns the cursor after the facts written so far, without reading them.
func (j Journal) End() (Cursor, error) {
	days, err := j.days()
	end := Cursor{}
	for _, day := range days {
		if info, err := os.Stat(filepath.Join(j.factsDir(), day)); err == nil {
			end[day] = info.Size()
		}
	}
	return end, err
}

func (j Journal) days() ([]string, error) {
	entries, err := os.ReadDir(j.factsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var days []string
	for _, entry := range entries {
		if name := entry.Name(); len(name) == len("2006-01-02") && name[4] == '-' {
			days = append(days, name)
		}
	}
	return days, err
}

// readFrom starts again at 0 in a file that was cut short.
func readFrom(path string, offset int64) ([]byte, int64, error) {
	info, err := os.Stat(path)
	if err != nil || info.Size() == offset {
		return nil, offset, err
	}
	if info.Size() < offset {
		offset = 0
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, offset, err
	}
	defer file.Close()
	data := make([]byte, info.Size()-offset)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil // It shrank while we read.
	}
	return data[:n], offset, err
}

func parseLine(line []byte) (Fact, bool) {
	var fact Fact
	parts := bytes.SplitN(line, []byte(" "), 3)
	ok := len(parts) == 3 && string(parts[0]) == formatVersion &&
		string(parts[1]) == fmt.Sprintf("%08x", crc32.ChecksumIEEE(parts[2])) &&
		json.Unmarshal(parts[2], &fact) == nil
	return fact, ok
}
