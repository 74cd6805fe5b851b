// Package claims replays the journal into known versions of each file, with a
// mark on every line of a call that no commit has taken yet.
//
// [Open] replays each new fact: lines keep their marks where they stay or move,
// and each new line is judged by the rules of proof. [Ledger.Find] then reads a
// file that is being committed against those versions, and [Found.Consume]
// clears the marks that the commit's record has taken.
//
// The result is a cache, with one file a path and a cursor into the journal,
// so the cost of using it follows what is new.
package claims

import (
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	cacheVersion = 1
	// maxTextBytes bounds the texts that are held in memory.
	maxTextBytes = 16 << 20
)

// Git is what a ledger needs from the repository.
type Git interface {
	// Blob returns the text of a blob.
	Blob(id string) (lines.Text, bool)
	// Brought returns a path's text in each commit, and false if one is missing.
	Brought(commits []string, path string) ([]lines.Text, bool)
	// Gone returns the texts of a commit's files that HEAD lacks, which may have been renamed.
	Gone(commit string) []lines.Text
	// Excluded returns the paths whose lines are excluded, and those that git ignores.
	Excluded(paths []string) map[string]bool
	// Current returns a path's text in the working tree, or nil.
	Current(path string) lines.Text
}

// Ledger is the replayed journal. It changes nothing on disk before Save.
type Ledger struct {
	dir     string
	journal journal.Journal
	git     Git
	head    head
	changed bool
	// broken means that a file of the cache did not parse, so that the head must stay away.
	broken    bool
	paths     map[string]*pathState
	totals    map[string]*total
	waiting   *waitingLines
	openCalls []opencall.State
	texts     map[journal.Content]lines.Text
	textBytes int
	// excluded holds the paths of the facts being replayed that add to no total.
	excluded map[string]bool
	// Damaged counts the facts and contents that could not be read. A lost fact counts until [Ledger.Reported].
	Damaged int
}

type total struct {
	Version int `json:"version"`
	Facts   int `json:"facts"`
	record.Counts
	dirty bool
}

// Open reads the cache in dir and replays what the journal has gained since.
func Open(ctx context.Context, dir string, j journal.Journal, git Git, open []opencall.State) (*Ledger, error) {
	l := &Ledger{
		dir: dir, journal: j, git: git, openCalls: open,
		paths: map[string]*pathState{}, totals: map[string]*total{}, texts: map[journal.Content]lines.Text{},
	}
	l.head = readHead(l.headPath())
	l.waiting = newWaitingLines(l.head.Waiting)
	facts, next, damaged, err := j.Read(l.head.Cursor)
	if err != nil {
		return nil, err
	}
	l.head.Lost += damaged
	l.Damaged = l.head.Lost
	l.changed = len(facts)+damaged > 0
	touched := map[string]bool{}
	for _, fact := range facts {
		for _, change := range fact.Changes {
			touched[change.Path] = true
		}
	}
	l.excluded = git.Excluded(slices.Sorted(maps.Keys(touched)))
	for _, fact := range facts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l.head.Facts++
		l.replay(fact)
	}
	l.head.Version = cacheVersion
	l.head.Cursor = next
	return l, nil
}

// Save writes the cache. The caller holds the lock.
func (l *Ledger) Save() error {
	var err error
	for path, state := range l.paths {
		if state.dirty {
			state.Version = cacheVersion
			state.dirty = false
			l.changed = true
			err = errors.Join(err, workspace.WriteJSON(l.statePath("paths", path), state))
		}
	}
	for session, t := range l.totals {
		if t.dirty {
			t.Version = cacheVersion
			t.dirty = false
			err = errors.Join(err, workspace.WriteJSON(l.statePath("sessions", session), t))
		}
	}
	if err != nil || !l.changed || l.broken {
		return err
	}
	l.changed = false
	l.updateWaiting()
	l.head.Waiting = l.waiting.list()
	return l.head.write(l.headPath())
}

// Reported notes that a commit's record has allowed for the lost facts.
func (l *Ledger) Reported() {
	l.changed = l.changed || l.head.Lost > 0
	l.head.Lost = 0
}

// Generated returns all that a session's calls added and removed.
func (l *Ledger) Generated(session string) record.Counts { return l.total(session).Counts }

func (l *Ledger) headPath() string { return filepath.Join(l.dir, "head.json") }

func (l *Ledger) statePath(kind, name string) string {
	return filepath.Join(l.dir, kind, hex.EncodeToString([]byte(lines.Sum(name)+lines.Sum(name, kind))))
}

// read leaves v alone before there is a head, since every fact is then replayed.
func (l *Ledger) read(path string, v any) bool {
	if l.head.Version == 0 {
		return false
	}
	err := workspace.ReadJSON(path, cacheVersion, v)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// Without its head, the next run builds the whole cache again.
		_ = os.Remove(l.headPath())
		l.broken = true
		l.Damaged++
	}
	return err == nil
}

func (l *Ledger) pathState(path string) *pathState {
	state, ok := l.paths[path]
	if !ok {
		state = new(pathState)
		if !l.read(l.statePath("paths", path), state) {
			*state = pathState{}
		}
		state.path = path
		state.waiting = l.waiting
		l.paths[path] = state
	}
	return state
}

func (l *Ledger) total(session string) *total {
	t, ok := l.totals[session]
	if !ok {
		t = new(total)
		if !l.read(l.statePath("sessions", session), t) {
			*t = total{}
		}
		l.totals[session] = t
	}
	return t
}

func (l *Ledger) text(content journal.Content) (lines.Text, bool) {
	if text, ok := l.texts[content]; ok || content == "" {
		return text, true
	}
	if blob, ok := content.Blob(); ok {
		return l.git.Blob(blob)
	}
	data, err := l.journal.Load(content)
	if err != nil && content != journal.Unread {
		l.Damaged++
	}
	if err != nil || objects.IsBinary(data) {
		return nil, false
	}
	l.textBytes += len(data)
	if l.textBytes > maxTextBytes {
		clear(l.texts)
		l.textBytes = len(data)
	}
	l.texts[content] = lines.Split(data)
	return l.texts[content], true
}
