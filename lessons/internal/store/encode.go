package store

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trace/trace/lessons/internal/lesson"
)

// encode returns a file that reads back under a name, and that keeps the
// comments and the order of its previous text. The YAML library spoils some
// texts that start with white space, and JSON, which is YAML too, then stands in.
func encode(l lesson.Lesson, previous []byte, name string) ([]byte, error) {
	l.Team = false
	l.File = ""
	want, _ := json.MarshalIndent(l, "", "  ")
	for _, value := range []any{revised(previous, l, name), l} {
		var out bytes.Buffer
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if value == nil || encoder.Encode(value) != nil {
			continue
		}
		read, err := decode(out.Bytes(), name)
		if got, _ := json.MarshalIndent(read, "", "  "); err == nil && bytes.Equal(got, want) {
			return out.Bytes(), nil
		}
	}
	_, err := decode(want, name)
	return want, err
}

// revised returns the previous document with only the keys that differ changed, or nil.
func revised(previous []byte, l lesson.Lesson, name string) any {
	var document, was, is yaml.Node
	old, err := decode(previous, name)
	if err != nil || yaml.Unmarshal(previous, &document) != nil || was.Encode(old) != nil || is.Encode(l) != nil {
		return nil
	}
	top := document.Content[0]
	var pairs []*yaml.Node
	for pair := range slices.Chunk(top.Content, 2) {
		key := pair[0]
		value := pair[1]
		switch next := member(&is, key.Value); {
		case equal(member(&was, key.Value), next):
			pairs = append(pairs, key, value)
		case next != nil:
			pairs = append(pairs, key, inherit(next, value))
		default:
			document.FootComment = strings.TrimSpace(strings.Join([]string{key.HeadComment, key.FootComment, document.FootComment}, "\n"))
		}
	}
	for pair := range slices.Chunk(is.Content, 2) {
		if key := pair[0].Value; member(top, key) == nil && !equal(member(&was, key), pair[1]) {
			pairs = append(pairs, pair...)
		}
	}
	top.Content = pairs
	return &document
}

func member(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func equal(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	var first, second any
	return a.Decode(&first) == nil && b.Decode(&second) == nil && reflect.DeepEqual(first, second)
}

// inherit gives a value the comments of the one that it replaces. An item of a
// list takes those of an equal item, or else of one that is gone from its place.
func inherit(next, old *yaml.Node) *yaml.Node {
	next.HeadComment = old.HeadComment
	next.LineComment = old.LineComment
	next.FootComment = old.FootComment
	if next.Kind != yaml.SequenceNode || old.Kind != yaml.SequenceNode {
		return next
	}
	next.Style = old.Style
	index := func(list, item *yaml.Node) int {
		return slices.IndexFunc(list.Content, func(other *yaml.Node) bool { return equal(item, other) })
	}
	for i, item := range next.Content {
		if at := index(old, item); at >= 0 {
			next.Content[i] = old.Content[at]
		} else if i < len(old.Content) && index(next, old.Content[i]) < 0 {
			inherit(item, old.Content[i])
		}
	}
	return next
}
