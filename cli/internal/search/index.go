package search

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const indexVersion = 1

var errStale = errors.New("the index is out of date")

// Index is a cache with one file for each session. A file has a header, the
// passages in lower case, which is all that a search reads, and then as they were written.
type Index struct {
	// Dir is "" where nothing may be kept.
	Dir string
}

type header struct {
	Version int `json:"version"`
	// Key changes with the session, and with the rules of redaction.
	Key     string    `json:"key"`
	Session string    `json:"session"`
	Agent   string    `json:"agent"`
	Started time.Time `json:"started"`
	// Folded and Written are the sizes of the two parts.
	Folded  int `json:"folded"`
	Written int `json:"written"`
}

// Find looks in one session, and gives false unless it has every word. It calls load only if the key is new.
func (x Index) Find(query Query, id, key string, load func() (*session.Session, error)) (Hit, bool, error) {
	path := filepath.Join(x.Dir, workspace.SafeName(id))
	if x.Dir != "" {
		if hit, found, err := findInFile(query, path, key); err == nil {
			return hit, found, nil
		}
	}
	whole, err := load()
	if err != nil {
		return Hit{}, false, err
	}
	data, err := encode(whole, key)
	if err != nil {
		return Hit{}, false, err
	}
	if x.Dir != "" {
		_ = files.WriteAtomic(path, data, 0o600) // Without it, the next search is only slower.
	}
	return findIn(query, bytes.NewReader(data), int64(len(data)), key)
}

// KeepOnly deletes what it has of other sessions.
func (x Index) KeepOnly(ids []string) {
	kept := map[string]bool{}
	for _, id := range ids {
		kept[workspace.SafeName(id)] = true
	}
	entries, _ := os.ReadDir(x.Dir) // It is absent until the first search.
	for _, entry := range entries {
		if !kept[entry.Name()] {
			_ = os.Remove(filepath.Join(x.Dir, entry.Name())) // The next search tries again.
		}
	}
}

func encode(whole *session.Session, key string) ([]byte, error) {
	var folded, written []byte
	for _, p := range passagesOf(whole) {
		// A control character stands for the kind, since no word can match one.
		folded = fmt.Appendf(folded, "%c%s\n", slices.Index(kinds, p.kind)+1, fold(p.text))
		written = fmt.Appendf(written, "%d %s\n", p.turn, p.text)
	}
	h := header{
		Version: indexVersion, Key: key, Session: whole.Session.ID, Agent: whole.Agent.Name, Started: whole.Session.StartedAt,
		Folded: len(folded), Written: len(written),
	}
	line, err := json.Marshal(h)
	return slices.Concat(line, []byte("\n"), folded, written), err
}

func findInFile(query Query, path, key string) (Hit, bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return Hit{}, false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Hit{}, false, err
	}
	return findIn(query, file, info.Size(), key)
}

func findIn(query Query, index io.Reader, size int64, key string) (Hit, bool, error) {
	in := bufio.NewReader(index)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return Hit{}, false, err
	}
	var h header
	if err := json.Unmarshal(line, &h); err != nil {
		return Hit{}, false, err
	}
	isWhole := h.Folded >= 0 && h.Written >= 0 && int64(len(line)+h.Folded+h.Written) == size
	if h.Version != indexVersion || h.Key != key || !isWhole {
		return Hit{}, false, errStale
	}
	folded := make([]byte, h.Folded)
	if _, err := io.ReadFull(in, folded); err != nil {
		return Hit{}, false, err
	}
	best, found := query.best(folded)
	if !found {
		return Hit{}, false, nil
	}
	var text string
	for range best.passage + 1 {
		text, err = in.ReadString('\n')
		if err != nil {
			return Hit{}, false, err
		}
	}
	number, text, _ := strings.Cut(strings.TrimSuffix(text, "\n"), " ")
	turn, err := strconv.Atoi(number)
	return Hit{
		Session: h.Session, Agent: h.Agent, Started: h.Started, Turn: turn, Kind: best.kind,
		Passage: query.excerpt(text), Matches: best.matches, score: best.score,
	}, true, err
}
