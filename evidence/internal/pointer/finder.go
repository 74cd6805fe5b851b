// Package pointer replaces the copies of a stored material in a conversation
// with a reference to it. In a stream the reference names the material's id;
// [Resolve] turns that into the digest of the stored bytes.
package pointer

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
)

// minText keeps a tiny source from matching the words that give an entry its shape.
const minText = 16

// Finder knows the contents to look for. Its zero value is ready.
type Finder struct {
	// Unwrap, if set, takes an agent's decoration off a text that it read.
	Unwrap func(string) (string, bool)

	ids    map[[sha256.Size]byte]string
	shapes []shape
}

// shape rules out nearly all strings before they are decoded.
type shape struct {
	shortest, longest int    // of the encoded string
	needle            []byte // a part that no encoder escapes
}

// AddText looks for text from now on.
func (f *Finder) AddText(id, text string) {
	// A byte may be escaped as six, a line may get a number, and the whole an envelope.
	if len(text) >= minText {
		f.add(id, []byte(text), 6*len(text)+16*strings.Count(text, "\n")+4096)
	}
}

// AddBinary looks for data in base64, bare or as a data URL.
func (f *Finder) AddBinary(id string, data []byte) {
	if encoded := base64.StdEncoding.AppendEncode(nil, data); len(data) > 0 {
		f.add(id, encoded, len(encoded)+bytes.Count(encoded, []byte("/"))+5*bytes.Count(encoded, []byte("+"))+256)
	}
}

// Knows reports whether the text, or base64 data, was added.
func (f *Finder) Knows(text []byte) bool { return f.ids[sha256.Sum256(text)] != "" }

func (f *Finder) add(id string, text []byte, longest int) {
	if f.Knows(text) {
		return
	}
	if f.ids == nil {
		f.ids = map[[sha256.Size]byte]string{}
	}
	f.ids[sha256.Sum256(text)] = id
	f.shapes = append(f.shapes, shape{shortest: max(len(text)-1, minText), longest: longest, needle: plainRun(text)})
}

// plainRun returns a long run of letters, digits and spaces, preferring the middle, where files differ most.
func plainRun(text []byte) []byte {
	const enough = 24
	var best []byte
	for _, part := range [][]byte{text[len(text)/2:], text} {
		start := 0
		for i := 0; i < len(part) && len(best) < enough; i++ {
			b := part[i]
			if plain := b == ' ' || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z'); !plain {
				start = i + 1
			} else if i+1-start > len(best) {
				best = part[start : i+1]
			}
		}
	}
	return bytes.Clone(bytes.TrimSpace(best))
}

// Replace returns entry, which is valid JSON, with a pointer in place of every
// string that is a known content. An entry without one is returned as it is.
func (f *Finder) Replace(entry []byte) []byte {
	if len(f.shapes) == 0 {
		return entry
	}
	var found map[int]string
	for offset := 0; ; {
		next := bytes.IndexByte(entry[offset:], '"')
		if next < 0 {
			break
		}
		start := offset + next
		offset = stringEnd(entry, start)
		if id := f.match(entry[start:offset]); id != "" {
			if found == nil {
				found = map[int]string{}
			}
			found[start] = id
		}
	}
	if found == nil || !json.Valid(entry) {
		return entry
	}
	return rewrite(entry, found)
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(data []byte, start int) int {
	for offset := start + 1; ; {
		next := bytes.IndexByte(data[offset:], '"')
		if next < 0 {
			return len(data)
		}
		quote := offset + next
		slashes := 0
		for data[quote-1-slashes] == '\\' {
			slashes++
		}
		offset = quote + 1
		if slashes%2 == 0 {
			return offset
		}
	}
}

func (f *Finder) match(literal []byte) string {
	if size := len(literal) - 2; size >= minText {
		for _, s := range f.shapes {
			if s.shortest <= size && size <= s.longest && bytes.Contains(literal, s.needle) {
				return f.lookUp(literal)
			}
		}
	}
	return ""
}

func (f *Finder) lookUp(literal []byte) string {
	var text string
	if json.Unmarshal(literal, &text) != nil {
		return ""
	}
	candidates := []string{text, text + "\n"} // Some agents keep a copy without its last line end.
	if strings.HasPrefix(text, "data:") {
		if _, data, ok := strings.Cut(text, ";base64,"); ok {
			candidates = append(candidates, data)
		}
	}
	if f.Unwrap != nil {
		// A numbered listing does not show whether its last line was ended.
		if inner, ok := f.Unwrap(text); ok {
			candidates = append(candidates, inner, inner+"\n", strings.TrimSuffix(inner, "\n"))
		}
	}
	for _, candidate := range candidates {
		if id := f.ids[sha256.Sum256([]byte(candidate))]; id != "" {
			return id
		}
	}
	return ""
}
