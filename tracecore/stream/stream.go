// Package stream reads and writes the session stream, which the tools pass to
// each other: JSON Lines, one typed record a line, from a header to an end
// record. Entries, which are most of the bytes, pass through without decoding.
package stream

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

const (
	format      = "trace-session-stream"
	version     = 1
	entryPrefix = `{"type":"entry","stream":"`
	entryInfix  = `","entry":`
)

// ErrCut means that the input ended before the end record.
var ErrCut = errors.New("the session stream has no end record: an earlier tool in the pipe failed")

// Record is one line. Its bytes are valid until the reader's next call.
type Record struct {
	Type string
	Line []byte
}

// Decode fills v, the struct for the record's type.
func (r Record) Decode(v any) error {
	if err := json.Unmarshal(r.Line, v); err != nil {
		return fmt.Errorf("bad %s record in the session stream: %w", r.Type, err)
	}
	return nil
}

// Entry returns an entry record, whose JSON is checked and shares the record's bytes.
func (r Record) Entry() (Entry, error) {
	if entry, ok := r.UncheckedEntry(); ok && json.Valid(entry.Entry) {
		return entry, nil
	}
	var entry Entry
	err := r.Decode(&entry)
	return entry, err
}

// UncheckedEntry splits an entry record in the form that [Writer.Entry] gives it, without reading its JSON.
func (r Record) UncheckedEntry() (Entry, bool) {
	rest, ok := bytes.CutPrefix(r.Line, []byte(entryPrefix))
	if !ok {
		return Entry{}, false
	}
	name, body, _ := bytes.Cut(rest, []byte(entryInfix))
	body, closed := bytes.CutSuffix(body, []byte("}"))
	return Entry{Stream: string(name), Entry: body}, closed && !bytes.ContainsAny(name, `"\`)
}

// Reader reads a stream in bounded memory.
type Reader struct {
	lines *files.Lines
	ended bool
	// Header is the stream's header. Next returns it again, as the first record.
	Header Header
	first  *Record
}

// NewReader reads the header.
func NewReader(r io.Reader) (*Reader, error) {
	reader := &Reader{lines: files.NewLines(r)}
	record, err := reader.Next()
	if errors.Is(err, ErrCut) {
		return nil, errors.New("the input is empty: pipe in the output of `trace-hook session`")
	}
	if err != nil || record.Type != HeaderType || record.Decode(&reader.Header) != nil || reader.Header.Format != format {
		return nil, errors.Join(errors.New("the input is not a session stream: pipe in the output of `trace-hook session`"), err)
	}
	if reader.Header.Version != version {
		return nil, fmt.Errorf("the session stream has version %d, and this tool reads %d: use tools of one release", reader.Header.Version, version)
	}
	reader.first = &record
	return reader, nil
}

// Next returns the next record, io.EOF after the end record, and [ErrCut] if there is none.
func (r *Reader) Next() (Record, error) {
	if first := r.first; first != nil {
		r.first = nil
		return *first, nil
	}
	line, err := r.lines.Next()
	switch {
	case errors.Is(err, io.EOF) && r.ended:
		return Record{}, io.EOF
	case errors.Is(err, io.EOF):
		return Record{}, ErrCut
	case err != nil:
		return Record{}, err
	case r.ended:
		return Record{}, fmt.Errorf("line %d of the session stream follows its end record", r.lines.Number())
	case bytes.HasPrefix(line, []byte(entryPrefix)):
		return Record{Type: EntryType, Line: line}, nil
	}
	var typed struct {
		Type string `json:"type"`
	}
	if json.Unmarshal(line, &typed) != nil || typed.Type == "" {
		return Record{}, fmt.Errorf("line %d of the session stream is not a JSON object with a type", r.lines.Number())
	}
	r.ended = typed.Type == EndType
	return Record{Type: typed.Type, Line: line}, nil
}

// Writer writes a stream. The end record flushes it.
type Writer struct {
	out *bufio.Writer
	// entryStart is what an entry record of lastStream begins with.
	lastStream string
	entryStart string
}

// NewWriter returns a writer. Start with Header, or with Copy of another stream's header.
func NewWriter(w io.Writer) *Writer {
	return &Writer{out: bufio.NewWriterSize(w, 256<<10)}
}

// Header starts a new stream.
func (w *Writer) Header(agentName, session string) error {
	return w.Write(HeaderType, Header{Format: format, Version: version, Agent: agentName, Session: session, Structural: structuralFields()})
}

// Write adds a record whose fields are those of the struct v.
func (w *Writer) Write(recordType string, v any) error {
	fields, err := agent.Marshal(v)
	if err != nil {
		return err
	}
	line := fmt.Appendf(nil, `{"type":%q`, recordType)
	if len(fields) > len("{}") {
		line = append(line, ',')
	}
	return w.Copy(Record{Type: recordType, Line: append(line, fields[1:]...)})
}

// Entry adds an entry, which must be valid JSON on one line.
func (w *Writer) Entry(streamName string, entry []byte) error {
	if w.entryStart == "" || streamName != w.lastStream {
		name, err := agent.Marshal(streamName)
		if err != nil {
			return err
		}
		w.lastStream = streamName
		w.entryStart = entryPrefix + string(name[1:len(name)-1]) + entryInfix
	}
	// A bufio.Writer keeps its first error, so the last call reports any.
	_, _ = w.out.WriteString(w.entryStart)
	_, _ = w.out.Write(entry)
	_, err := w.out.WriteString("}\n")
	return err
}

// Copy passes a record on as it is.
func (w *Writer) Copy(record Record) error {
	_, _ = w.out.Write(record.Line)
	if err := w.out.WriteByte('\n'); err != nil || record.Type != EndType {
		return err
	}
	return w.out.Flush()
}

// PlaceholderStart begins what the redacting stage of a pipe puts in the place of a secret.
const PlaceholderStart = "[CHAINLOOP_TRACE_REDACTED:"
