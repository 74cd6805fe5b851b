// Package native holds what providers share when they read an agent's own
// payloads and transcripts and convert them.
//
// Records are [gjson.Result] values: a field costs nothing until it is asked
// for, and one of an unexpected type is simply empty. Every string of a record
// holds the whole line in memory, so use [Keep] for those that outlive it.
package native

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/tidwall/gjson"
)

var errNotObject = errors.New("not a complete JSON object, or nested too deeply")

// Parse reads one JSON object, which may start with byte-order marks. Bytes
// that are not UTF-8 become the replacement character.
func Parse(data []byte) (gjson.Result, error) {
	data = bytes.TrimSpace(files.TrimBOM(data))
	if !bytes.HasPrefix(data, []byte("{")) || !valid(data) {
		return gjson.Result{}, errNotObject
	}
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return gjson.Result{Type: gjson.JSON, Raw: string(data)}, nil
}

// valid uses the fast check, which has no depth limit, only where nesting cannot be deep.
func valid(data []byte) bool {
	const shallow = 5000
	if len(data) > shallow && bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > shallow {
		return json.Valid(data)
	}
	return gjson.ValidBytes(data)
}

// Keep returns a value as a string that does not hold on to its record.
func Keep(value gjson.Result) string {
	return strings.Clone(value.String())
}

// Optional returns a string value, or nil for any other.
func Optional(value gjson.Result) *string {
	if value.Type != gjson.String {
		return nil
	}
	return &value.Str
}

// Time reads an RFC 3339 string or Unix milliseconds. Anything else is the zero time.
func Time(value gjson.Result) time.Time {
	at := value.Time()
	if value.Type == gjson.Number && value.Int() > 0 {
		at = time.UnixMilli(value.Int())
	}
	at = at.UTC()
	if at.Year() < 1 || at.Year() > 9999 {
		return time.Time{}
	}
	return at
}

// Visit receives one record of a file. The line is valid until it returns.
type Visit func(line []byte, record gjson.Result) error

// Each visits the records of a JSON Lines source. A file that is gone, and a
// line that is torn or too long, cost a warning.
func Each(ctx context.Context, source agent.Source, summary *agent.Summary, visit Visit) error {
	return each(ctx, source, summary, visit, parseLine)
}

// lineParser returns a line as valid UTF-8, and its record.
type lineParser func(line []byte) ([]byte, gjson.Result, error)

func parseLine(line []byte) ([]byte, gjson.Result, error) {
	record, err := Parse(line)
	if string(line) != record.Raw {
		line = []byte(record.Raw)
	}
	return line, record, err
}

func each(ctx context.Context, source agent.Source, summary *agent.Summary, visit Visit, parse lineParser) error {
	file, err := os.Open(source.Path)
	if errors.Is(err, fs.ErrNotExist) {
		summary.Warn("%s: the file is gone", source.Name)
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return scan(ctx, files.NewLines(file), source.Name, summary, visit, parse)
}

// Scan is [Each] for an open stream, which warnings call name.
func Scan(ctx context.Context, r io.Reader, name string, summary *agent.Summary, visit Visit) error {
	return scan(ctx, files.NewLines(r), name, summary, visit, parseLine)
}

func scan(ctx context.Context, lines *files.Lines, name string, summary *agent.Summary, visit Visit, parse lineParser) error {
	for ctx.Err() == nil {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, files.ErrLineTooLong):
			summary.Warn("%s: skipped line %d, which is too long", name, lines.Number())
			continue
		case err != nil:
			return err
		}
		line, record, err := parse(line)
		if err != nil {
			summary.Warn("%s: skipped line %d, which is not a complete JSON object", name, lines.Number())
			continue
		}
		if err := visit(line, record); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// First returns the first record of a JSON Lines stream, or an empty one.
func First(r io.Reader) gjson.Result {
	line, _ := files.NewLines(r).Next()
	record, _ := Parse(line)
	return record
}

// Since visits the end of a JSON Lines file, from somewhat before the first
// record whose "timestamp" is at or after since. Its cost follows that part,
// and a missing file has no records.
func Since(path string, since time.Time, visit func(gjson.Result)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Agents write their rows a little out of order.
	cutoff := since.Add(-10 * time.Second)
	var start int64
	for window := int64(64 << 10); !since.IsZero() && window < info.Size(); window *= 4 {
		if startsBefore(io.NewSectionReader(file, info.Size()-window, window), cutoff) {
			start = info.Size() - window
			break
		}
	}
	tail := io.NewSectionReader(file, start, info.Size()-start)
	return Scan(context.Background(), tail, "", &agent.Summary{}, func(_ []byte, record gjson.Result) error {
		visit(record)
		return nil
	})
}

// startsBefore reports whether the first whole record that has a time is older than cutoff.
func startsBefore(r io.Reader, cutoff time.Time) bool {
	lines := files.NewLines(r)
	for {
		line, err := lines.Next()
		if err != nil && !errors.Is(err, files.ErrLineTooLong) {
			return false
		}
		record, _ := Parse(line)
		if at := Time(record.Get("timestamp")); !at.IsZero() {
			return at.Before(cutoff)
		}
	}
}

// Document reads a small file that holds one JSON object. It is empty when the file is missing or broken.
func Document(path string) gjson.Result {
	data, _ := files.ReadLimited(path, 16<<20)
	document, _ := Parse(data)
	return document
}
