package hookfile

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// node is a value with its place in the text. The zero node is a missing value.
type node struct {
	*hujson.Value
	start int // where its name begins, for a member
}

// items returns the members of an object or the elements of an array.
func (n node) items() []node {
	if n.Value == nil {
		return nil
	}
	var items []node
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			items = append(items, node{&v.Members[i].Value, v.Members[i].Name.StartOffset})
		}
	case *hujson.Array:
		for i := range v.Elements {
			items = append(items, node{&v.Elements[i], v.Elements[i].StartOffset})
		}
	}
	return items
}

func (n node) is(kind hujson.Kind) bool {
	return n.Value != nil && n.Value.Value.Kind() == kind
}

// index finds a member. Of two with one name the agents read the last.
func (n node) index(name string) int {
	if n.is('{') {
		for i, m := range slices.Backward(n.Value.Value.(*hujson.Object).Members) {
			if m.Name.Value.(hujson.Literal).String() == name {
				return i
			}
		}
	}
	return -1
}

func (n node) member(name string) (node, bool) {
	if i := n.index(name); i >= 0 {
		return n.items()[i], true
	}
	return node{}, false
}

func (n node) plain() any {
	if n.Value == nil {
		return nil
	}
	value := n.Clone()
	value.Standardize()
	return plain(json.RawMessage(value.Pack()))
}

// commented reports whether a comment stands just before or after the value.
func (n node) commented() bool {
	return strings.Contains(string(n.BeforeExtra)+string(n.AfterExtra), "/")
}

// comma returns the offset of the comma after item i, or -1.
func (n node) comma(i int) int {
	items := n.items()
	if i == len(items)-1 && items[i].AfterExtra == nil {
		return -1
	}
	return items[i].EndOffset + len(items[i].AfterExtra)
}
