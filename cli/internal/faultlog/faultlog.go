// Package faultlog keeps the failures of hooks, which must not show them to
// the agent or to git, until a person can be told.
package faultlog

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	maxSize    = 256 << 10
	maxMessage = 2000
	// Recent is how long a failure is worth mentioning.
	Recent = 7 * 24 * time.Hour
)

// Fault is one logged failure.
type Fault struct {
	Time    time.Time
	Message string
}

// Path is the log's file. It is under .git, so it works when the trace directory does not.
func Path(w workspace.Workspace) string { return w.ClonePath("faults.log") }

func toldPath(w workspace.Workspace) string { return Path(w) + ".told" }

// Add logs a failure. A full log becomes the one older file that is kept.
func Add(w workspace.Workspace, now time.Time, source string, cause error) {
	path := Path(w)
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		_ = os.Rename(path, path+".old")
		_ = os.Remove(toldPath(w))
	}
	message := strings.Join(strings.Fields(fmt.Sprintf("%s: %v", source, cause)), " ")
	message = strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
	// With a full or read-only disk there is nowhere left to report to; doctor tests for that.
	_ = files.Append(path, fmt.Appendf(nil, "%s %s\n", now.UTC().Format(time.RFC3339), message))
}

// Since returns the failures after a time, oldest first.
func Since(w workspace.Workspace, since time.Time) []Fault {
	old, _ := os.ReadFile(Path(w) + ".old")
	current, _ := os.ReadFile(Path(w))
	return parse(string(old)+string(current), since)
}

// Untold returns the recent failures that no earlier call has returned.
func Untold(w workspace.Workspace, now time.Time) []Fault {
	data, err := os.ReadFile(Path(w))
	if err != nil {
		return nil
	}
	var told int
	if mark, err := os.ReadFile(toldPath(w)); err == nil {
		_, _ = fmt.Sscan(string(mark), &told)
	}
	if told == len(data) {
		return nil
	}
	if told < 0 || told > len(data) {
		told = 0
	}
	_ = files.WriteAtomic(toldPath(w), fmt.Append(nil, len(data)), files.PrivateFile)
	return parse(string(data[told:]), now.Add(-Recent))
}

func parse(log string, since time.Time) []Fault {
	var faults []Fault
	for line := range strings.Lines(log) {
		stamp, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		if at, err := time.Parse(time.RFC3339, stamp); err == nil && at.After(since) {
			faults = append(faults, Fault{Time: at, Message: message})
		}
	}
	return faults
}
