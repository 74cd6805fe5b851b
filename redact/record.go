package redact

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/span"
)

const (
	streamFormat  = "trace-session-stream"
	streamVersion = 1
	entryType     = "entry"
	endType       = "end"
)

// ErrCut means that a session stream has no end record. Nothing is written then.
var ErrCut = errors.New("the session stream has no end record: an earlier tool in the pipe failed")

type header struct {
	Type       string              `json:"type"`
	Format     string              `json:"format"`
	Version    json.RawMessage     `json:"version"`
	Session    string              `json:"session"`
	Structural map[string][]string `json:"structural"`
}

// parseHeader reports whether a line claims to be a stream's header.
func parseHeader(line string) (header, bool) {
	var h header
	if !strings.Contains(line, streamFormat) {
		return h, false
	}
	// A field of the wrong type stays empty, which only means that more is scanned.
	_ = json.Unmarshal([]byte(line), &h)
	return h, h.Type == "header" && h.Format == streamFormat
}

func readHeader(line string) (header, error) {
	h, ok := parseHeader(line)
	switch {
	case line == "":
		return h, fmt.Errorf("the input is empty: %w", ErrCut)
	case !ok:
		return h, errors.New("the input is not a session stream: pipe in the output of `trace-hook session`, or choose another format")
	case string(h.Version) != fmt.Sprint(streamVersion):
		return h, fmt.Errorf("the session stream has version %.20q, and this tool reads %d: use tools of one release", h.Version, streamVersion)
	}
	return h, nil
}

// recordType returns the type of a line, or nothing if it has none.
func recordType(line string) string {
	if strings.HasPrefix(line, `{"type":"entry",`) {
		return entryType
	}
	var record struct {
		Type string `json:"type"`
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(line, byteOrder)), &record) != nil {
		return ""
	}
	return record.Type
}

// stamp returns the end record with a summary. An earlier stamp is added to, so a second pass changes nothing.
func stamp(end string, summary Summary) (string, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(strings.TrimPrefix(end, byteOrder)), &fields); err != nil {
		return "", fmt.Errorf("bad end record: %w", err)
	}
	total := Summary{Count: summary.Count, Rules: append([]string{}, summary.Rules...)}
	var earlier Summary
	if json.Unmarshal(fields["redaction"], &earlier) == nil {
		total.Count += max(earlier.Count, 0)
		for _, id := range earlier.Rules {
			total.addRule(span.CleanRule(id))
		}
	}
	delete(fields, "type")
	delete(fields, "redaction")
	encoded, _ := json.Marshal(total) // a number and strings always encode
	line := fmt.Sprintf(`{"type":"end","redaction":%s`, encoded)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		encoded, _ = json.Marshal(key)
		line += fmt.Sprintf(",%s:%s", encoded, fields[key])
	}
	return line + "}\n", nil
}
