// Package runs remembers when the calls ran that can write any file.
//
// Such a call is watched through git status, which hides some files: ignored and
// assume-unchanged ones, and those of other working trees. If one of them is
// committed later, its time tells whether the call can have written it.
package runs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	// version starts each line. A line of another version is skipped.
	version = "1"
	// maxSize is the size at which the log is set aside. The one before it is still read.
	maxSize = 256 << 10
)

// Run is one call.
type Run struct {
	opencall.Caller
	Root string `json:"root"`
	// Open marks a call whose end was not seen. It may last for hours, and counts only in Root.
	Open bool `json:"open,omitempty"`
	// Compared holds a checksum for each file whose content the call has looked at.
	Compared []uint32 `json:"compared,omitempty"`
}

func logPath(w workspace.Workspace) string { return w.Private("runs.log") }

func checksum(root, path string) uint32 { return crc32.ChecksumIEEE([]byte(filepath.Join(root, path))) }

// Note appends a run that has lasted until now. Each line has the version, the start and end, and then the run.
func Note(w workspace.Workspace, run Run, length time.Duration, compared []string) error {
	for _, path := range compared {
		run.Compared = append(run.Compared, checksum(run.Root, path))
	}
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(logPath(w), os.O_WRONLY|os.O_APPEND|os.O_CREATE, files.PrivateFile)
	if err != nil {
		return err
	}
	defer file.Close()
	// A first write reads the clock of the folder, which stamps the files too and may differ from ours.
	_, writeErr := file.WriteString("\n")
	info, err := file.Stat()
	if err != nil || writeErr != nil {
		return errors.Join(err, writeErr)
	}
	end := info.ModTime()
	_, err = fmt.Fprintf(file, "%s %d %d %s\n", version, end.Add(-length).UnixNano(), end.UnixNano(), data)
	if err == nil && info.Size() > maxSize {
		_ = file.Close()                             // Windows renames no open file.
		_ = os.Rename(logPath(w), logPath(w)+".old") // Another hook may have been first.
	}
	return err
}

// Log is the runs of a clone, oldest first.
type Log []entry

type entry struct {
	start, end int64
	data       []byte
}

// Read leaves out what it cannot read.
func Read(w workspace.Workspace) Log {
	var log Log
	for _, path := range []string{logPath(w) + ".old", logPath(w)} {
		data, _ := os.ReadFile(path)
		for line := range bytes.Lines(data) {
			rest, isOurs := bytes.CutPrefix(line, []byte(version+" "))
			fields := bytes.SplitN(rest, []byte(" "), 3)
			if !isOurs || len(fields) < 3 {
				continue
			}
			start, startErr := strconv.ParseInt(string(fields[0]), 10, 64)
			end, endErr := strconv.ParseInt(string(fields[1]), 10, 64)
			if startErr == nil && endErr == nil {
				log = append(log, entry{start, end, fields[2]})
			}
		}
	}
	return log
}

func (e entry) run() (Run, bool) {
	var run Run
	err := json.Unmarshal(e.data, &run)
	return run, err == nil
}

// During returns a run in which a file was last written, unless a run of that time has looked at the file.
func (l Log) During(root, path string, modified time.Time) (Run, bool) {
	var found Run
	for _, e := range l {
		if modified.UnixNano() < e.start || modified.UnixNano() >= e.end {
			continue
		}
		run, ok := e.run()
		if slices.Contains(run.Compared, checksum(root, path)) {
			return Run{}, false
		}
		if ok && (run.Root == root || !run.Open) {
			found = run
		}
	}
	return found, found.Root != ""
}

// Latest returns the last run in a working tree that began before a time.
func (l Log) Latest(root string, before time.Time) (Run, bool) {
	for _, e := range slices.Backward(l) {
		if e.start >= before.UnixNano() {
			continue
		}
		run, ok := e.run()
		if ok && run.Root == root {
			return run, true
		}
	}
	return Run{}, false
}
