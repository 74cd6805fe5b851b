// Package record is the format of a commit record: the note under
// refs/notes/trace that says who owns the lines that one commit changed.
//
// A record holds no code and no prompt. [Parse] treats it as untrusted.
package record

import (
	"maps"
	"slices"
	"sort"
	"strings"
)

// NotesRef is where a clone keeps its records.
const NotesRef = "refs/notes/trace"

// Kind is the sort of an owner.
type Kind string

// The kinds of owner.
const (
	AI      Kind = "ai"
	Human   Kind = "human"
	Unknown Kind = "unknown"
)

// Owner is who wrote or removed a line. Only an [AI] owner has a session, an agent, a model and a call.
type Owner struct {
	Kind    Kind   `json:"owner"`
	Session string `json:"session,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Model   string `json:"model,omitempty"`
	Call    string `json:"call,omitempty"`
	// Reason and Suspect belong to an [Unknown] owner. Either may be empty.
	Reason  Reason  `json:"reason,omitempty"`
	Suspect Suspect `json:"suspect,omitzero"`
}

// Record describes one commit.
type Record struct {
	Commit string
	Tree   string
	// Time is the commit's time, in Unix seconds.
	Time int64
	// Files are those that differ from every parent, by path.
	Files   []File
	LeftOut []LeftOut
	// Generated holds, for each session of this commit, all that it had written
	// by then, committed or not. The largest figure of any record is the total.
	Generated map[string]Counts
}

// Counts are numbers of lines.
type Counts struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// The reasons for which a file is excluded from every count.
const (
	Binary    = "binary"
	Oversized = "oversized"
	Generated = "generated"
	Lockfile  = "lockfile"
	// Missing means that the clone lacks the file's content.
	Missing = "missing"
)

// LeftOut is a changed file that is excluded from every count.
type LeftOut struct {
	Path string `json:"path"`
	// Reason is [Binary], [Oversized], [Generated], [Lockfile] or [Missing].
	Reason string `json:"reason"`
}

// File is one changed file. Its Kept and Added lines cover the new blob once.
type File struct {
	Path string
	// Old is the blob at Path in the first parent, or "" if the commit creates the file.
	Old string
	// Blob is the new blob, or "" if the commit deletes the file.
	Blob  string
	Lines int
	Kept  []Kept
	Added []Span
	// Removed are positions in Old. A merge has none.
	Removed []Span
	// Sums are digests of the changed lines and their neighbours.
	Sums []Sums
	// RemovedSums has two digests for each line that an agent removed, in order:
	// of the line with the one above it, and with the one below.
	RemovedSums []byte
}

// Span is a run of lines of one owner, 1-based and inclusive.
type Span struct {
	Start, End int
	Owner
}

// Kept is a run of lines that were in a parent already, perhaps in another
// file or layout. They keep the owners that they have there.
type Kept struct {
	Start, End int
	Source     Source
	// From is the line of the source that Start continues.
	From int
	// Loose marks lines that the first release does not recognise as kept, such as those whose quotes changed. It reads them as unknown.
	Loose bool
}

// Source is a file of a parent.
type Source struct {
	// Parent is an index into the commit's parents.
	Parent int
	Path   string
	Blob   string
}

// Sums holds an 8-byte digest of each line from Start on.
type Sums struct {
	Start int    `json:"start"`
	Data  []byte `json:"data"`
}

// Len is the number of lines.
func (s Span) Len() int { return s.End - s.Start + 1 }

// Sessions returns the sorted ids of the sessions that added or removed lines.
func (r Record) Sessions() []string {
	seen := map[string]bool{}
	for _, file := range r.Files {
		for _, span := range slices.Concat(file.Added, file.Removed) {
			if span.Kind == AI {
				seen[span.Session] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// File returns the entry for a path.
func (r Record) File(path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(r.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return File{}, false
	}
	return r.Files[i], true
}

// OwnerAt returns the owner of a 1-based line, if the commit added it.
func (f File) OwnerAt(line int) (Owner, bool) {
	i := sort.Search(len(f.Added), func(i int) bool { return f.Added[i].End >= line })
	if i == len(f.Added) || f.Added[i].Start > line {
		return Owner{}, false
	}
	return f.Added[i].Owner, true
}

// SourceAt returns where a 1-based line was before, if the commit kept it.
func (f File) SourceAt(line int) (source Source, from int, ok bool) {
	i := sort.Search(len(f.Kept), func(i int) bool { return f.Kept[i].End >= line })
	if i == len(f.Kept) || f.Kept[i].Start > line {
		return Source{}, 0, false
	}
	return f.Kept[i].Source, f.Kept[i].From + line - f.Kept[i].Start, true
}
