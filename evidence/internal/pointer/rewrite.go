package pointer

import (
	"bytes"
	"slices"
	"strings"
)

const (
	name           = "chainloop.replaced"
	unresolvedHead = `{"type":"` + name + `","material":"`
	resolvedHead   = `{"type":"` + name + `","digest":"`
	tail           = `"}`
)

// Resolve gives each pointer in entry the digest of the material that it names.
// Quotes inside a JSON string are escaped, so no text can pass for a pointer.
func Resolve(entry []byte, digests map[string]string) []byte {
	if !bytes.Contains(entry, []byte(unresolvedHead)) {
		return entry
	}
	parts := bytes.Split(entry, []byte(unresolvedHead))
	out := slices.Clone(parts[0])
	for _, part := range parts[1:] {
		id, rest, closed := bytes.Cut(part, []byte(tail))
		if digest, known := digests[string(id)]; known && closed {
			out = append(append(out, resolvedHead+digest+tail...), rest...)
		} else {
			out = append(append(out, unresolvedHead...), part...)
		}
	}
	return out
}

type edit struct {
	start, end int
	text       string
}

// member is a key and its value, by their offsets.
type member struct {
	key               string
	start, value, end int
}

// walker goes through valid JSON and collects edits, so that every other byte stays as it is.
type walker struct {
	data  []byte
	at    int
	found map[int]string // material ids by the offset of their copy
	edits []edit
}

func rewrite(entry []byte, found map[int]string) []byte {
	w := &walker{data: entry, found: found}
	w.value(false)
	slices.SortFunc(w.edits, func(a, b edit) int { return a.start - b.start })
	var out []byte
	offset := 0
	for _, change := range w.edits {
		out = append(append(out, entry[offset:change.start]...), change.text...)
		offset = change.end
	}
	return append(out, entry[offset:]...)
}

func (w *walker) skipSeparators() {
	for w.at < len(w.data) && strings.IndexByte(" \t\r\n,:", w.data[w.at]) >= 0 {
		w.at++
	}
}

// value reads one value, and returns its offset.
func (w *walker) value(nested bool) int {
	w.skipSeparators()
	start := w.at
	switch w.data[start] {
	case '"':
		w.at = stringEnd(w.data, start)
	case '{':
		w.object(nested)
	case '[':
		for w.at++; w.more(); {
			if element := w.value(true); w.found[element] != "" {
				w.edits = append(w.edits, edit{element, w.at, w.pointer(element)})
			}
		}
	default:
		for w.at < len(w.data) && strings.IndexByte(" \t\r\n,]}", w.data[w.at]) < 0 {
			w.at++
		}
	}
	return start
}

// more steps over the end of a list or an object, if that is next.
func (w *walker) more() bool {
	w.skipSeparators()
	if b := w.data[w.at]; b == ']' || b == '}' {
		w.at++
		return false
	}
	return true
}

func (w *walker) pointer(offset int) string { return unresolvedHead + w.found[offset] + tail }

// object replaces the copies among an object's own members, in the forms that Chainloop's viewer knows.
func (w *walker) object(nested bool) {
	start := w.at
	var copies []member
	var blockType string
	members, hasRole, keyTaken := 0, false, false
	for w.at++; w.more(); members++ {
		m := member{start: w.value(true)}
		m.key = string(w.data[m.start+1 : w.at-1])
		m.value = w.value(true)
		m.end = w.at
		switch {
		case m.key == "type" && w.data[m.value] == '"':
			blockType = string(w.data[m.value+1 : m.end-1])
		case m.key == "role":
			hasRole = true
		case m.key == name:
			keyTaken = true
		case w.found[m.value] != "":
			copies = append(copies, m)
		}
	}
	for _, m := range copies {
		pointer := w.pointer(m.value)
		isSource := m.key == "data" && blockType == "base64" && members <= 3
		isTextBlock := m.key == "text" && blockType == "text" && members == 2
		switch {
		case nested && (isSource || isTextBlock):
			w.edits = slices.DeleteFunc(w.edits, func(inner edit) bool { return inner.start > start })
			w.edits = append(w.edits, edit{start, w.at, pointer})
			return
		case m.key == "content" && (blockType == "tool_result" || hasRole):
			w.edits = append(w.edits, edit{m.value, m.end, "[" + pointer + "]"})
		case keyTaken:
			w.edits = append(w.edits, edit{m.start, m.end, `"` + name + "." + m.key + `":` + pointer})
		default:
			keyTaken = true
			w.edits = append(w.edits, edit{m.start, m.end, `"` + name + `":` + pointer})
		}
	}
}
