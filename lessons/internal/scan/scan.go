package scan

import (
	"bufio"
	"bytes"
	"cmp"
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

	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
)

const (
	maxDepth = 5
	// replayLines covers the detector's window and the calls of the results in it.
	replayLines = 40
)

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

	statePath string
	state     state
	found     []mine.Candidate
	miners    map[string][]*mine.Miner // by session, for cancels of what an earlier scan stored
}

// New starts a scan. The caller holds the lock on scanning.
func New(dataDir string, options Options) *Scan {
	path := settings.Under(dataDir, "scan-state.json")
	return &Scan{Options: options, statePath: path, state: loadState(path), miners: map[string][]*mine.Miner{}}
}

func (s *Scan) resume(key string) progress {
	if p := s.state.Files[key]; !s.Full && (p.Only == "" || p.Only == s.Only) {
		return p
	}
	return progress{}
}

func (s *Scan) newMiner() *mine.Miner {
	return &mine.Miner{NoTags: s.Only == OnlyHeuristic, NoHeuristic: s.Only == OnlyTags}
}

// feed gives a line to a miner, and reports whether it held any turn.
func (s *Scan) feed(miner *mine.Miner, line []byte, origin func(mine.Origin) mine.Origin) bool {
	if s.Only == OnlyTags && !bytes.Contains(line, []byte("#lesson")) {
		return false
	}
	turns := mine.Turns(files.TrimBOM(line))
	for _, turn := range turns {
		turn.Origin = origin(turn.Origin)
		miner.Add(turn)
		if strings.Contains(turn.Text, "#lesson:cancel") && !slices.Contains(s.miners[turn.Session], miner) {
			s.miners[turn.Session] = append(s.miners[turn.Session], miner)
		}
	}
	return len(turns) > 0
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

func (s *Scan) file(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	p := s.resume(path)
	if info.Size() == p.FileSize {
		s.Skipped++
		return nil
	}
	start := make([]byte, sniffSize)
	n, _ := file.ReadAt(start, 0)
	if info.Size() < p.FileSize || isStream(start[:n]) {
		p = progress{}
	}
	unread := io.NewSectionReader(file, p.WindowOffset, info.Size()-p.WindowOffset)
	if isStream(start[:n]) {
		err = s.stream(unread)
	} else {
		p, err = s.transcript(unread, p, strings.TrimSuffix(filepath.Base(path), ".jsonl"), filepath.Base(filepath.Dir(path)))
	}
	if err == nil {
		p.FileSize = info.Size()
		p.Only = s.Only
		p.LastScanAt = s.Now
		s.state.Files[path] = p
		s.Read = append(s.Read, path)
	}
	return err
}

const sniffSize = 128

func isStream(start []byte) bool { return bytes.Contains(start, []byte(`"trace-session-stream"`)) }

// Reader scans a session stream or a transcript that has no name to resume by.
func (s *Scan) Reader(r io.Reader) error {
	s.Read = append(s.Read, "standard input")
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(sniffSize)
	if isStream(start) || len(start) == 0 {
		return s.stream(buffered)
	}
	_, err := s.transcript(buffered, progress{}, "", s.Dir)
	return err
}

// transcript reads from p.WindowOffset. What it finds before p.Offset was found last time.
func (s *Scan) transcript(r io.Reader, p progress, session, dir string) (progress, error) {
	miner := s.newMiner()
	reader := bufio.NewReaderSize(r, 256<<10)
	origin := func(o mine.Origin) mine.Origin {
		o.Session = cmp.Or(o.Session, session)
		o.Dir = cmp.Or(o.Dir, dir)
		return o
	}
	starts := []int64{p.WindowOffset}
	for offset := p.WindowOffset; ; {
		line, err := reader.ReadBytes('\n')
		if s.feed(miner, line, origin) {
			starts = append(starts[max(0, len(starts)-replayLines):], offset)
		}
		if offset < p.Offset {
			miner.Flush()
		}
		if errors.Is(err, io.EOF) {
			// A last line without its end is read again next time.
			s.found = append(s.found, miner.Flush()...)
			return progress{Offset: offset, WindowOffset: starts[0]}, nil
		} else if err != nil {
			return p, err
		}
		offset += int64(len(line))
	}
}

func (s *Scan) stream(r io.Reader) error {
	reader, err := stream.NewReader(r)
	if err != nil {
		return err
	}
	return s.conversation(Session{ID: reader.Header.Session, Read: func(emit func(agent.Entry) error) error {
		for {
			record, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if record.Type != stream.EntryType {
				continue
			}
			entry, err := record.Entry()
			if err = errors.Join(err, emit(agent.Entry{Stream: entry.Stream, JSON: entry.Entry})); err != nil {
				return err
			}
		}
	}})
}

// Session scans a recorded session, unless it is unchanged.
func (s *Scan) Session(session Session) error {
	key := "session:" + session.ID
	if session.Revision != "" && s.resume(key).Revision == session.Revision {
		s.Skipped++
		return nil
	}
	if err := s.conversation(session); err != nil {
		return fmt.Errorf("session %s: %w", session.ID, err)
	}
	s.state.Files[key] = progress{Revision: session.Revision, Only: s.Only, LastScanAt: s.Now}
	s.Read = append(s.Read, key)
	return nil
}

func (s *Scan) conversation(session Session) error {
	miners := map[string]*mine.Miner{}
	origin := func(o mine.Origin) mine.Origin {
		o.Session = session.ID
		o.Dir = cmp.Or(session.Dir, o.Dir, s.Dir)
		return o
	}
	err := session.Read(func(entry agent.Entry) error {
		if miners[entry.Stream] == nil {
			miners[entry.Stream] = s.newMiner()
		}
		s.feed(miners[entry.Stream], entry.JSON, origin)
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(miners)) {
		s.found = append(s.found, miners[name].Flush()...)
	}
	return nil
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
		s.found = append(s.found, rewrite.Candidate())
	}
	s.state.Files[key] = progress{Revision: revision, LastScanAt: s.Now}
	return nil
}
