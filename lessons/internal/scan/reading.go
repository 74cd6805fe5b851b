package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/talk"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
	"github.com/tidwall/gjson"
)

const sniffSize = 128

func isStream(start []byte) bool { return bytes.Contains(start, []byte(`"trace-session-stream"`)) }

// reading is one source on its way in.
type reading struct {
	// dir is the project of a session that names none.
	dir string
	// tags and steps say whether #lesson blocks and mistakes are sought.
	tags, steps bool
	threads     map[string]*thread
	// offset is the end of a transcript's last whole line. An earlier scan has had the blocks before taggedUpTo.
	offset, taggedUpTo int64
}

// thread is a main conversation or a subagent's.
type thread struct {
	talk.Conversation
	miner *mine.Miner
}

func (r *reading) conversations() []*talk.Conversation {
	var all []*talk.Conversation
	for _, name := range slices.Sorted(maps.Keys(r.threads)) {
		all = append(all, &r.threads[name].Conversation)
	}
	return all
}

func (r *reading) thread(name string) *thread {
	if r.threads[name] == nil {
		r.threads[name] = &thread{miner: &mine.Miner{NoHeuristic: true}}
	}
	return r.threads[name]
}

func (r *reading) add(name string, entry []byte) {
	t := r.thread(name)
	if r.steps {
		t.Add(name, entry)
	}
	if !r.tags || r.offset < r.taggedUpTo || !bytes.Contains(entry, []byte("#lesson")) {
		return
	}
	for _, turn := range mine.Turns(entry) {
		turn.Session = t.Session
		turn.Dir = t.Dir
		t.miner.Add(turn)
	}
}

func (r *reading) file(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.any(file, strings.TrimSuffix(filepath.Base(path), ".jsonl"), filepath.Base(filepath.Dir(path)))
}

// any reads a session stream or a transcript. The session and the folder serve where a transcript names none.
func (r *reading) any(in io.Reader, session, dir string) error {
	buffered := bufio.NewReaderSize(in, 256<<10)
	start, _ := buffered.Peek(sniffSize)
	if isStream(start) || (len(start) == 0 && session == "") {
		r.taggedUpTo = 0
		return r.stream(buffered)
	}
	t := r.thread(agent.MainStream)
	t.Session = session
	t.Dir = dir
	for named := false; ; {
		line, err := buffered.ReadBytes('\n')
		entry := files.TrimBOM(line)
		if !named {
			id := gjson.GetBytes(entry, "sessionId").Str
			cwd := gjson.GetBytes(entry, "cwd").Str
			t.Session = cmp.Or(id, t.Session)
			t.Dir = cmp.Or(cwd, t.Dir)
			named = cwd != ""
		}
		r.add(agent.MainStream, entry)
		if errors.Is(err, io.EOF) {
			return nil // A last line without its end is read again next time.
		}
		if err != nil {
			return err
		}
		r.offset += int64(len(line))
	}
}

func (r *reading) stream(in io.Reader) error {
	reader, err := stream.NewReader(in)
	if err != nil {
		return err
	}
	return r.session(Session{ID: reader.Header.Session, Read: func(emit func(agent.Entry) error) error {
		for {
			record, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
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

func (r *reading) session(session Session) error {
	return session.Read(func(entry agent.Entry) error {
		name := cmp.Or(entry.Stream, agent.MainStream)
		t := r.thread(name)
		t.Session = session.ID
		if t.Dir == "" || (t.Dir == r.dir && session.Dir == "") {
			t.Dir = cmp.Or(session.Dir, gjson.GetBytes(entry.JSON, "cwd").Str, r.dir)
		}
		r.add(name, entry.JSON)
		return nil
	})
}
