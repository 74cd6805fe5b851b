package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/trace/trace/evidence/internal/document"
	"github.com/trace/trace/evidence/internal/setdir"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
)

const (
	reusedType = "reused"
	// maxReusable bounds the index. Entries past it take the usual way.
	maxReusable = 400_000
)

// Earlier is the session document of an earlier set. An entry that it holds
// byte for byte has passed redaction unchanged, and can go round it now.
//
// That holds only while redaction has the same rules and knows the same
// secrets. The caller must check this, and else fail the stream.
type Earlier struct {
	file    *os.File
	seed    maphash.Seed
	offsets map[entryKey]int64

	mutex sync.Mutex
	runs  []run
}

type entryKey struct {
	hash uint64
	size int
}

// run is a series of one stream's entries that follow each other in the document.
type run struct {
	stream string
	section
}

type reusedRecord struct {
	Run int `json:"run"`
}

// OpenEarlier reads the session document with that digest, of the set in dir. It serves one [Assemble].
func OpenEarlier(dir, digest string) (*Earlier, error) {
	name := setdir.MaterialPrefix + filepath.Base(strings.TrimPrefix(digest, "sha256:"))
	file, err := os.Open(filepath.Join(dir, setdir.Materials, name))
	if err != nil {
		return nil, err
	}
	e := &Earlier{file: file, seed: maphash.MakeSeed(), offsets: map[entryKey]int64{}}
	for lines := files.NewLines(file); len(e.offsets) < maxReusable; {
		line, err := lines.Next()
		if err != nil {
			break
		}
		start, end := lines.Span()
		if entry, ok := bytes.CutSuffix(line, []byte(",")); ok && end-start == int64(len(entry)+len(document.Separator)) {
			e.offsets[e.key(entry)] = start
		}
	}
	return e, nil
}

// Close frees the document, unless [Assemble] has done so.
func (e *Earlier) Close() error { return e.file.Close() }

func (e *Earlier) key(entry []byte) entryKey {
	// Bytes hashes in small steps, at a third of the speed. Nothing keeps the string.
	text := unsafe.String(unsafe.SliceData(entry), len(entry))
	return entryKey{maphash.Comparable(e.seed, text), len(entry)}
}

// Shorten copies a stream, with references in place of the entries that the
// document holds. Only an [Assemble] that is given e can read the result.
func (e *Earlier) Shorten(in io.Reader, out io.Writer) error {
	reader, err := stream.NewReader(in)
	if err != nil {
		return err
	}
	writer := stream.NewWriter(out)
	var current run
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		next, held := e.find(record)
		if held && next.stream == current.stream && next.start == current.end+int64(len(document.Separator)) {
			current.end = next.end
			continue
		}
		if current != (run{}) {
			err = writer.Write(reusedType, e.refer(current))
		}
		current = next
		if !held && err == nil {
			err = writer.Copy(record)
		}
		if err != nil {
			return err
		}
	}
}

func (e *Earlier) find(record stream.Record) (run, bool) {
	if entry, ok := record.UncheckedEntry(); ok && entry.Stream != "" {
		if start, held := e.offsets[e.key(entry.Entry)]; held {
			return run{entry.Stream, section{start: start, end: start + int64(len(entry.Entry)), earlier: true}}, true
		}
	}
	return run{}, false
}

func (e *Earlier) refer(r run) reusedRecord {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.runs = append(e.runs, r)
	return reusedRecord{Run: len(e.runs) - 1}
}

func (e *Earlier) resolve(record stream.Record) (run, error) {
	var reference reusedRecord
	if err := record.Decode(&reference); err != nil {
		return run{}, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if reference.Run < 0 || reference.Run >= len(e.runs) {
		return run{}, fmt.Errorf("the session stream refers to run %d of the earlier set, which has none", reference.Run)
	}
	return e.runs[reference.Run], nil
}
