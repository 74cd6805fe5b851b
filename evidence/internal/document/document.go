// Package document writes and reads Chainloop's session document in bounded
// memory. Its head is all that the data member holds besides the conversation.
package document

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
)

// Kind is the material type of a session document.
const Kind = "CHAINLOOP_AI_CODING_SESSION"

const (
	opening = `{"chainloop.material.evidence.id":"` + Kind +
		`","schema":"https://schemas.chainloop.dev/aicodingsession/0.1/ai-coding-session.schema.json","data":`
	conversationKey = "raw_session"
)

// Entries passes a conversation to emit, with the entries of each stream together.
type Entries func(emit func(stream.Entry) error) error

// Write writes a document, with the conversation last.
func Write(w io.Writer, head any, entries Entries) error {
	return WriteParts(w, head, func(next Next) error {
		return entries(func(entry stream.Entry) error {
			_, err := next(entry.Stream).Write(entry.Entry)
			return err
		})
	})
}

// Separator stands between two entries of a stream.
const Separator = ",\n"

// Next begins a part of a stream, and returns where to write it: one entry, or several with [Separator] between them.
type Next func(stream string) io.Writer

// WriteParts is [Write] for a caller that has many entries in one piece.
func WriteParts(w io.Writer, head any, parts func(Next) error) error {
	fields, err := agent.Marshal(head)
	if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error, which Flush reports.
	out := bufio.NewWriterSize(w, 256<<10)
	_, _ = fmt.Fprintf(out, `%s%s,%q:{`, opening, fields[:len(fields)-1], conversationKey)
	var current, closer string
	hasMain := false
	err = parts(func(name string) io.Writer {
		if closer == "" || name != current {
			quoted, _ := agent.Marshal(name)
			_, _ = fmt.Fprintf(out, "%s%s:[\n", closer, quoted)
			current = name
			closer = "],"
			hasMain = hasMain || name == agent.MainStream
		} else {
			_, _ = out.WriteString(Separator)
		}
		return out
	})
	if !hasMain {
		_, _ = fmt.Fprintf(out, "%s%q:[", closer, agent.MainStream)
	}
	_, _ = out.WriteString("]}}}\n")
	return errors.Join(err, out.Flush())
}

// ErrStop, returned by emit, ends [Read] without an error.
var ErrStop = errors.New("stop reading")

// Read passes each entry to emit, and returns the head as a JSON object.
func Read(r io.Reader, emit func(stream.Entry) error) ([]byte, error) {
	p := parser{budget: &io.LimitedReader{R: r, N: files.MaxLine}}
	p.Decoder = json.NewDecoder(p.budget)
	head := map[string]json.RawMessage{}
	size := 0
	err := p.members(func(key string) error {
		if key != "data" {
			_, err := p.value()
			return err
		}
		return p.members(func(key string) (err error) {
			if key == conversationKey {
				return p.members(func(name string) error { return p.entries(name, emit) })
			}
			head[key], err = p.value()
			size += len(key) + len(head[key]) + 64
			if size > files.MaxLine {
				return files.ErrTooLarge
			}
			return err
		})
	})
	if err != nil && !errors.Is(err, ErrStop) {
		return nil, err
	}
	return json.Marshal(head)
}

// parser gives each value a budget, so that a hostile document cannot fill the memory.
type parser struct {
	*json.Decoder
	budget *io.LimitedReader
}

func (p parser) value() (value json.RawMessage, err error) {
	p.budget.N = files.MaxLine
	err = p.Decode(&value)
	return value, err
}

func (p parser) inside(open json.Delim, each func() error) error {
	if token, err := p.Token(); err != nil || token != open {
		return errors.Join(fmt.Errorf("%v is missing at byte %d", open, p.InputOffset()), err)
	}
	for p.More() {
		if err := each(); err != nil {
			return err
		}
	}
	_, err := p.Token()
	return err
}

func (p parser) members(each func(key string) error) error {
	return p.inside('{', func() error {
		token, err := p.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return each(key)
	})
}

func (p parser) entries(name string, emit func(stream.Entry) error) error {
	return p.inside('[', func() error {
		entry, err := p.value()
		if err != nil {
			return err
		}
		return emit(stream.Entry{Stream: name, Entry: entry})
	})
}
