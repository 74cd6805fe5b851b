package native

import (
	"context"
	"io"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/tidwall/gjson"
)

// Span is the place of a record in a file. An index of spans lets a provider
// reorder records without holding them in memory.
type Span struct {
	File       io.ReaderAt
	Start, End int64
}

// Read returns the record.
func (s Span) Read() (gjson.Result, error) {
	data := make([]byte, s.End-s.Start)
	if n, err := s.File.ReadAt(data, s.Start); n < len(data) {
		return gjson.Result{}, err
	}
	return Parse(data)
}

// Index is [Scan] for a reader that will come back to some of the records.
func Index(ctx context.Context, file io.ReaderAt, name string, summary *agent.Summary, visit func(Span, gjson.Result)) error {
	lines := files.NewLines(io.NewSectionReader(file, 0, 1<<62))
	return scan(ctx, lines, name, summary, func(_ []byte, record gjson.Result) error {
		start, end := lines.Span()
		visit(Span{File: file, Start: start, End: end}, record)
		return nil
	}, parseLine)
}

// OneLine returns valid JSON without line breaks.
func OneLine(raw string) string {
	if !strings.ContainsAny(raw, "\r\n") {
		return raw
	}
	return gjson.Get(raw, "@ugly").Raw
}
