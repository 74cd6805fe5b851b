// Package jsonscan finds secrets in the decoded strings of JSON, and reports
// them as ranges of the encoded text, so that every other byte can stay.
package jsonscan

import (
	"strings"

	"github.com/trace/trace/redact/internal/escape"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	// maxDepth is how deep containers are told apart. Deeper strings are scanned as members of the last one.
	maxDepth = 1000
	// maxMembers is how many values of a container wait for their siblings.
	maxMembers = 256
	// maxLayers is how often JSON within a string is walked as JSON. Below that it is scanned as text.
	maxLayers = 6
)

// Value is a decoded key, string or number, with what surrounds it.
type Value struct {
	Text string
	// Key is the key it stands under. Name is what it is called: its key, or the name that a sibling gives.
	Key, Name string
	// Opaque marks base64 in the place of media or of a model's reasoning.
	Opaque bool
	layer  int
}

// Nested walks a string that is itself a JSON object or array, and reports whether it is one.
func (v Value) Nested(find func(Value) []span.Span) ([]span.Span, bool) {
	if v.layer >= maxLayers || !shape.OneOf(v.Text, 0, "{[") || !strings.Contains(v.Text, `"`) {
		return nil, false
	}
	return Walker{Find: find, layer: v.layer + 1}.Walk(v.Text)
}

// Walker visits the values of JSON texts.
type Walker struct {
	// Find returns the secrets of a value, as ranges of its Text.
	Find func(Value) []span.Span
	// Structural holds the paths to leave alone. With it, pointers to materials are left alone too.
	Structural *Paths
	// Skipped, if set, receives the structural strings, still encoded.
	Skipped func(string)
	// Partial accepts a text that is cut between two tokens, at either end.
	Partial bool
	layer   int
}

type member struct {
	key        string
	start, end int
	number     bool
}

type container struct {
	object bool
	// name is the key that the container stands under, and key the one last read in it.
	name, key string
	paths     *Paths
	// first is where its members start in the walk's list.
	first int
}

type walk struct {
	Walker
	text    string
	stack   []container
	excess  int
	members []member
	found   []span.Span
}

// Walk returns the secrets in text. If text is not made of JSON's tokens, it returns false.
func (w Walker) Walk(text string) ([]span.Span, bool) {
	k := walk{Walker: w, text: text, stack: make([]container, 1, 16), members: make([]member, 0, 32)}
	k.stack[0].paths = w.Structural
	for at := len(text) - len(strings.TrimPrefix(text, "\ufeff")); at < len(text); {
		at = k.token(at)
		if at < 0 {
			return nil, false
		}
	}
	if len(k.stack) > 1 && !w.Partial {
		return nil, false
	}
	for len(k.stack) > 0 {
		k.flush()
		k.stack = k.stack[:len(k.stack)-1]
	}
	return k.found, true
}

// token reads the token at the offset, and returns its end or -1.
func (k *walk) token(at int) int {
	top := &k.stack[len(k.stack)-1]
	switch c := k.text[at]; c {
	case ' ', '\t', '\r', '\n', ':':
	case ',':
		if top.object {
			top.key = ""
		}
	case '{', '[':
		k.open(c == '{')
	case '}', ']':
		if !k.close() {
			return -1
		}
	case '"':
		return k.quoted(at + 1)
	default:
		end := (shape.Name | shape.PlusSlash).End(k.text, at)
		switch word := k.text[at:end]; {
		case word == "true" || word == "false" || word == "null":
		case shape.Digit.Any(word) && strings.Trim(word, "0123456789+-.eE") == "" && len(word) < 32:
			k.add(member{start: at, end: end, number: true})
		default:
			return -1
		}
		return end
	}
	return at + 1
}

// here returns the key and the structural paths of the next value.
func (k *walk) here() (string, *Paths) {
	top := &k.stack[len(k.stack)-1]
	if top.object {
		return top.key, top.paths.below(top.key)
	}
	return top.name, top.paths
}

func (k *walk) open(object bool) {
	if len(k.stack) > maxDepth {
		k.excess++
		return
	}
	name, paths := k.here()
	k.stack = append(k.stack, container{object: object, name: name, paths: paths, first: len(k.members)})
}

func (k *walk) close() bool {
	if k.excess > 0 {
		k.excess--
		return true
	}
	k.flush()
	if len(k.stack) == 1 {
		k.stack[0].object = false
		return k.Partial
	}
	k.stack = k.stack[:len(k.stack)-1]
	return true
}

// quoted reads the key or string whose content starts at the offset.
func (k *walk) quoted(start int) int {
	end := stringEnd(k.text, start)
	if end < 0 || strings.IndexByte(k.text[start:end], '\n') >= 0 {
		return -1
	}
	next := end + 1
	for next < len(k.text) && k.text[next] <= ' ' {
		next++
	}
	if shape.Byte(k.text, next) != ':' {
		k.add(member{start: start, end: end})
		return end + 1
	}
	top := &k.stack[len(k.stack)-1]
	top.object = true
	top.key = decode(k.text[start:end])
	if !top.paths.all() {
		k.visit(member{start: start, end: end}, Value{Text: top.key})
	}
	return end + 1
}

func stringEnd(text string, at int) int {
	for start := at; ; at++ {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		at += i
		slash := at
		for slash > start && text[slash-1] == '\\' {
			slash--
		}
		if (at-slash)%2 == 0 {
			return at
		}
	}
}

func decode(raw string) string { return escape.Scheme(escape.JSON).Decode(raw) }

func (k *walk) add(m member) {
	key, paths := k.here()
	if paths.all() {
		if k.Skipped != nil {
			k.Skipped(k.text[m.start:m.end])
		}
		return
	}
	m.key = key
	k.members = append(k.members, m)
	if len(k.members)-k.stack[len(k.stack)-1].first >= maxMembers {
		k.flush()
	}
}

func (k *walk) visit(m member, v Value) {
	v.layer = k.layer
	found := escape.Scheme(escape.JSON).Locate(k.text[m.start:m.end], k.Find(v))
	for _, f := range span.Shift(found, m.start) {
		if m.number {
			f.Start = m.start
			f.End = m.end
		}
		f.Bare = m.number
		f.Escaped = !m.number
		k.found = append(k.found, f)
	}
}
