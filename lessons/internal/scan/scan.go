package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/mistake"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/talk"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

const maxDepth = 5

// The values of [Options.Only].
const (
	OnlyTags      = "tier1"
	OnlyHeuristic = "tier2"
)

// Options steer one scan.
type Options struct {
	Full   bool
	DryRun bool
	Only   string
	// Dir is the project of a session that names none.
	Dir string
	Now time.Time
}

// Session is a conversation that can only be read whole.
type Session struct {
	ID  string
	Dir string
	// Revision changes whenever the session does. With "", it is always read.
	Revision string
	Read     func(emit func(agent.Entry) error) error
}

// Scan gathers candidates from any number of sources, until [Scan.Finish] stores them.
type Scan struct {
	Options
	// Read names the sources that had something new, and Skipped counts the others.
	Read    []string
	Skipped int

	dataDir   string
	statePath string
	state     state
	found     []mine.Candidate
	miners    map[string][]*mine.Miner // by session, for cancels of what an earlier scan stored
	history   *History
	// talks holds the conversations that were read, and unread a way to read the others, by source.
	talks  map[string][]*talk.Conversation
	unread map[string]func() ([]*talk.Conversation, error)
}

// New starts a scan. The caller holds the lock on scanning.
func New(dataDir string, options Options) *Scan {
	path := settings.Under(dataDir, "scan-state.json")
	return &Scan{
		Options: options, dataDir: dataDir, statePath: path, state: loadState(path),
		miners: map[string][]*mine.Miner{}, history: LoadHistory(dataDir),
		talks: map[string][]*talk.Conversation{}, unread: map[string]func() ([]*talk.Conversation, error){},
	}
}

func (s *Scan) resume(key string) progress {
	if p := s.state.Files[key]; !s.Full && (p.Only == "" || p.Only == s.Only) {
		return p
	}
	return progress{}
}

// Path scans a file, or the *.jsonl files in a folder. It goes on after a file that it cannot read.
func (s *Scan) Path(ctx context.Context, root string) error {
	root = files.Resolve(root)
	var problems []error
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		rel, _ := files.Within(root, path)
		switch {
		case err != nil:
			problems = append(problems, err)
		case entry.IsDir() && strings.Count(rel, "/") >= maxDepth:
			return fs.SkipDir
		case entry.Type().IsRegular() && (path == root || filepath.Ext(path) == ".jsonl"):
			if err := s.file(path); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", path, err))
			}
		case path == root && !entry.IsDir():
			problems = append(problems, fmt.Errorf("%s: %w: pipe it into `scan -`", path, files.ErrNotRegular))
		}
		return ctx.Err()
	})
	return errors.Join(append(problems, err)...)
}

// Rewrites offers a person's changes to an agent's lines. The function lists
// those made after a revision, or all for "", and returns the new revision.
func (s *Scan) Rewrites(list func(since string) ([]mine.Rewrite, string, error)) error {
	key := "rewrites:" + s.Dir
	rewrites, revision, err := list(s.resume(key).Revision)
	if err != nil {
		return fmt.Errorf("looking for rewritten lines: %w", err)
	}
	for _, rewrite := range rewrites {
		if !isForgotten(s.dataDir, rewrite.Session) {
			s.found = append(s.found, rewrite.Candidate())
		}
	}
	s.state.Files[key] = progress{Revision: revision, LastScanAt: s.Now}
	return nil
}

func (s *Scan) file(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	p := s.resume(path)
	if info.Size() == p.FileSize && s.knows(path) {
		s.skip(path, func(r *reading) error { return r.file(path) })
		return nil
	}
	r := s.newReading()
	if info.Size() >= p.FileSize {
		r.taggedUpTo = p.Offset
	}
	if err := r.file(path); err != nil {
		return err
	}
	s.take(path, r)
	s.state.Files[path] = progress{Offset: r.offset, FileSize: info.Size(), Only: s.Only, LastScanAt: s.Now}
	return nil
}

// Reader scans a session stream or a transcript that has no name to resume by.
func (s *Scan) Reader(in io.Reader) error {
	r := s.newReading()
	if err := r.any(in, "", s.Dir); err != nil {
		return err
	}
	name := "standard input"
	if talks := r.conversations(); len(talks) > 0 && talks[0].Session != "" {
		name = "session:" + talks[0].Session
	}
	s.take(name, r)
	return nil
}

// Session scans a recorded session, unless it is unchanged.
func (s *Scan) Session(session Session) error {
	key := "session:" + session.ID
	if session.Revision != "" && s.resume(key).Revision == session.Revision && s.knows(key) {
		s.skip(key, func(r *reading) error { return r.session(session) })
		return nil
	}
	r := s.newReading()
	if err := r.session(session); err != nil {
		return fmt.Errorf("session %s: %w", session.ID, err)
	}
	s.take(key, r)
	s.state.Files[key] = progress{Revision: session.Revision, Only: s.Only, LastScanAt: s.Now}
	return nil
}

// knows reports whether a source's mistakes are in the history, as far as this scan wants them.
func (s *Scan) knows(name string) bool {
	known := s.history.Sources[name]
	return s.Only == OnlyTags || (known != nil && known.Finder == mistake.Revision)
}

func (s *Scan) newReading() *reading {
	return &reading{dir: s.Dir, tags: s.Only != OnlyHeuristic, steps: s.Only != OnlyTags, threads: map[string]*thread{}}
}

// skip notes an unchanged source. It is read only if a new trigger has to be tried on it.
func (s *Scan) skip(name string, read func(*reading) error) {
	s.Skipped++
	s.unread[name] = func() ([]*talk.Conversation, error) {
		r := s.newReading()
		r.tags = false
		err := read(r)
		s.dropForgotten(r)
		return r.conversations(), err
	}
}

func (s *Scan) dropForgotten(r *reading) {
	maps.DeleteFunc(r.threads, func(_ string, t *thread) bool { return isForgotten(s.dataDir, t.Session) })
}

// take keeps what a source holds.
func (s *Scan) take(name string, r *reading) {
	s.Read = append(s.Read, name)
	s.dropForgotten(r)
	for _, stream := range slices.Sorted(maps.Keys(r.threads)) {
		t := r.threads[stream]
		s.found = append(s.found, t.miner.Flush()...)
		s.miners[t.Session] = append(s.miners[t.Session], t.miner)
	}
	if !r.steps {
		return
	}
	source := &source{Finder: mistake.Revision}
	for _, c := range r.conversations() {
		for _, found := range mistake.Find(c) {
			source.Sightings = append(source.Sightings, sighting{Sighting: found, Session: c.Session, Project: project(c.Dir)})
		}
		for _, step := range c.Steps {
			step.Output = "" // Trying triggers needs only the calls.
		}
	}
	s.history.Sources[name] = source
	s.talks[name] = r.conversations()
}
