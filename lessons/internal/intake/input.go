package intake

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/tracecore/files"
)

// Item is one lesson of an input, with the reasons to refuse it.
type Item struct {
	Lesson lesson.Lesson
	Faults lesson.Faults
	// Verbatim marks a manifest's entry. It is in use already, so its wording is not judged.
	Verbatim bool
}

// Items reads a lesson, a list of them, JSON Lines, {"lessons": [...]}, or a manifest.
func Items(data []byte) ([]Item, error) {
	values, err := Values(data)
	if err != nil {
		return nil, err
	}
	if len(values) == 1 {
		whole := values[0]
		if wrapper, err := ParseDraft(whole); err == nil && wrapper["lessons"] != nil {
			if bytes.HasPrefix(wrapper["lessons"], []byte("{")) {
				return manifestItems(whole)
			}
			whole = wrapper["lessons"]
		}
		var list []json.RawMessage
		if json.Unmarshal(whole, &list) == nil {
			values = list
		}
	}
	items := make([]Item, len(values))
	for i, value := range values {
		if draft, err := ParseDraft(value); err != nil {
			items[i].Faults = lesson.Faults{err.Error()}
		} else {
			items[i].Lesson, items[i].Faults = draft.Lesson()
		}
	}
	return items, nil
}

func manifestItems(data []byte) ([]Item, error) {
	m, err := manifest.Decode(data)
	var items []Item
	for _, entry := range m.Lessons {
		item := Item{Lesson: entry.Lesson(), Verbatim: true}
		item.Lesson.Source = lesson.FromJSON
		item.Faults = item.Lesson.Broken()
		item.Faults.If(entry.Fault != nil, "%v", entry.Fault)
		items = append(items, item)
	}
	return items, err
}

// Values splits a file into its JSON values. It reads UTF-8, and UTF-16 with a byte-order mark.
func Values(data []byte) ([]json.RawMessage, error) {
	data = files.TrimBOM(fromUTF16(data))
	lineAt := func(offset int) int { return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n")) }
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || (r == utf8.RuneError && size == 1) {
			return nil, fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", lineAt(at))
		}
		at += size
	}
	var values []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		start := int(decoder.InputOffset())
		err := decoder.Decode(&value)
		switch {
		case err == nil:
			values = append(values, value)
			continue
		case errors.Is(err, io.EOF) && len(values) == 0:
			return nil, errors.New("the input is empty: expected JSON")
		case errors.Is(err, io.EOF):
			return values, nil
		}
		// Only Unmarshal tells the offset of a fault.
		fault := &json.SyntaxError{}
		errors.As(json.Unmarshal(data[start:], &value), &fault)
		return nil, fmt.Errorf("line %d is not valid JSON: %w", lineAt(start+int(fault.Offset)-1), err)
	}
}

func fromUTF16(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return data
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
