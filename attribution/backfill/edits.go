package backfill

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/agent"
)

// change is what one call did to one file.
type change struct {
	agent.FileEdit
	Created bool
	Hunks   []agent.Hunk
	// Append means that Content goes to the end of the file.
	Append bool
	// Failed means that its command ended with an error, perhaps in this very change.
	Failed bool
	// Shown is what tools had printed of the file, for a change that hides its old text.
	Shown []string
}

// dated is a change with its call.
type dated struct {
	change
	call
}

// edit is a change that waits on the disk, since the texts of a month's sessions would not fit in memory.
type edit struct {
	call
	// file and movedTo are absolute.
	file, movedTo string
	offset, size  int64
}

// spool keeps changes in a temporary file.
type spool struct {
	file *os.File
	lock sync.Mutex
	end  int64
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "trace-")
	if err != nil {
		return nil, err
	}
	// Where the system allows it, the file has no name, and so cannot outlive a killed run.
	_ = os.Remove(file.Name())
	return &spool{file: file}, nil
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// put stores the changes of a session.
func (s *spool) put(changes []dated) ([]edit, error) {
	var edits []edit
	counts := newTally(changes)
	for _, c := range changes {
		data, err := agent.Marshal(c.change)
		if err != nil {
			return nil, err
		}
		e := edit{call: c.call, file: strings.Clone(c.Path), movedTo: strings.Clone(c.MoveTo), size: int64(len(data))}
		e.tally = counts
		e.offset = s.reserve(e.size)
		if _, err := s.file.WriteAt(data, e.offset); err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func (s *spool) reserve(size int64) int64 {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.end += size
	return s.end - size
}

func (s *spool) get(e edit) (change, error) {
	var c change
	data := make([]byte, e.size)
	if _, err := s.file.ReadAt(data, e.offset); err != nil {
		return c, err
	}
	err := json.Unmarshal(data, &c)
	return c, err
}

// allChanges returns what a session's calls wrote.
func allChanges(session agent.Session, calls []agent.PastCall) []dated {
	var all []dated
	for _, past := range calls {
		owner := record.NewOwner(session.ID, session.Agent, strings.Clone(past.Asker), strings.Clone(past.ID))
		for _, c := range changesOf(past, session.Home) {
			all = append(all, dated{c, call{owner: owner, at: past.Asked}})
		}
	}
	return all
}

// changesOf returns what a call wrote, to files whose place is known.
func changesOf(call agent.PastCall, home string) []change {
	if call.Refused || (call.Failed && call.Kind != agent.ShellCall) {
		return nil
	}
	var changes []change
	if call.Kind == agent.ShellCall {
		changes = shellChanges(call.Command, cmp.Or(call.Dir, home), call.Failed)
	}
	for _, e := range call.Edits {
		changes = append(changes, change{FileEdit: e, Created: call.Created, Hunks: call.Hunks})
	}
	placed := changes[:0]
	for _, c := range changes {
		if filepath.IsAbs(c.Path) {
			placed = append(placed, c)
		}
	}
	return placed
}
