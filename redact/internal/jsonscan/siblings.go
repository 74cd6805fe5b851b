package jsonscan

import (
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/shape"
)

const (
	pointerType = "chainloop.replaced"
	maxLabel    = 256
)

// siblings is what the short members of an object say about the others.
type siblings struct {
	kind, mime, name string
}

func (k *walk) siblingsOf(members []member) (s siblings) {
	for _, m := range members {
		if m.end-m.start > maxLabel {
			continue
		}
		switch raw := k.text[m.start:m.end]; m.key {
		case "type":
			s.kind = decode(raw)
		case "media_type", "mediaType", "mimeType", "mime_type", "mime":
			s.mime = decode(raw)
		case "name", "Name", "key", "Key", "ParameterKey", "header":
			s.name = decode(raw)
		}
	}
	return s
}

// flush visits the waiting members of the innermost container.
func (k *walk) flush() {
	top := k.stack[len(k.stack)-1]
	members := k.members[top.first:]
	k.members = k.members[:top.first]
	s := k.siblingsOf(members)
	previous := ""
	for i, m := range members {
		v := Value{Text: decode(k.text[m.start:m.end]), Key: m.key, Name: m.key}
		switch {
		case !top.object:
			if (strings.HasPrefix(previous, "--") && !strings.HasPrefix(v.Text, "-")) || (i == 1 && len(members) == 2 && namesPair(previous, v.Text)) {
				v.Name = previous
			}
			previous = v.Text
		case k.Structural != nil && s.kind == pointerType && (m.key == "material" || m.key == "id" || m.key == "digest") && len(v.Text) <= maxLabel:
			continue
		case m.key == "value" || m.key == "Value" || m.key == "ParameterValue":
			v.Name = s.name
			if s.name == "" {
				v.Name = top.name
			}
		case listsSecrets(top.name) && shape.KindOf(m.key) == shape.Ordinary && !describesSecret(m.key):
			v.Name = top.name
		default:
			v.Opaque = s.holdsOpaque(m.key) && (shape.Base64 | shape.Equals).All(v.Text)
		}
		k.visit(m, v)
	}
}

// listsSecrets reports whether an object under the key maps names to secrets.
func listsSecrets(key string) bool { return key == "secrets" || key == "passwords" }

// describesSecret reports whether a key is that of a secret's metadata, or of its schema.
func describesSecret(key string) bool {
	return shape.NamesID(key) || slices.ContainsFunc(shape.Words(key), func(word string) bool {
		return slices.Contains([]string{"name", "type", "description", "title", "path", "file", "version", "at", "url", "ref", "from", "source", "target"}, word)
	})
}

// namesPair tells ["Authorization", "Bearer x"] from a list of two names.
func namesPair(name, value string) bool {
	return shape.Name.All(name) && (!shape.Name.All(value) || shape.Digit.Any(value))
}

// holdsOpaque reports whether agents keep media or opaque reasoning under the key.
func (s siblings) holdsOpaque(key string) bool {
	switch key {
	case "signature", "thinkingSignature", "thoughtSignature", "thought_signature", "textSignature",
		"encrypted_content", "encryptedContent", "reasoningEncryptedContent", "redactedData":
		return true
	case "data", "base64", "blob":
		if s.mime != "" {
			return shape.BinaryType(s.mime)
		}
		return s.kind == "base64" || s.kind == "image" || s.kind == "redacted_thinking" || shape.BinaryType(s.kind)
	}
	return false
}

// Paths is a tree of dotted paths. A nil tree holds none.
type Paths struct {
	children map[string]*Paths
	whole    bool
}

// NewPaths builds the tree.
func NewPaths(dotted []string) *Paths {
	root := &Paths{}
	for _, path := range dotted {
		node := root
		for key := range strings.SplitSeq(path, ".") {
			if node.children == nil {
				node.children = map[string]*Paths{}
			}
			if node.children[key] == nil {
				node.children[key] = &Paths{}
			}
			node = node.children[key]
		}
		node.whole = true
	}
	return root
}

func (p *Paths) all() bool { return p != nil && p.whole }

func (p *Paths) below(key string) *Paths {
	if p == nil || p.whole {
		return p
	}
	return p.children[key]
}
