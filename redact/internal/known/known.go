// Package known finds further copies of the secrets that a session gave away once.
package known

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trace/trace/redact/internal/credential"
	"github.com/trace/trace/redact/internal/escape"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	// MinLength is the length of the shortest secret that is looked for elsewhere.
	MinLength = 12
	// A secret is indexed by the grams of its last MinLength bytes, so one probe every stride bytes meets one.
	gram       = 8
	stride     = MinLength - gram + 1
	filterBits = 23
	maxLayers  = 3
	// maxBytes bounds the set; each secret counts with its overhead.
	maxBytes = 48 << 20
	overhead = 160
	// genericRule also takes names from code and identifiers for secrets.
	genericRule = "generic-api-key"
)

// ErrFull means that the set would no longer fit in memory.
var ErrFull = fmt.Errorf("the session holds more than %d MiB of different secrets: check for a rule that matches ordinary text", maxBytes>>20)

// Set is a set of secrets. Once it is filled, it is safe for concurrent searches.
type Set struct {
	secrets map[string]origin
	// lengths lists the lengths of the secrets that end in the same MinLength bytes.
	lengths map[string][]int32
	filter  []uint64
	size    int
	// escapable says that some secret has a byte that JSON within JSON may spell differently.
	escapable bool
}

type origin struct {
	rule string
	rank span.Rank
}

// Add adds a secret that a rule found, in each form that it is likely to recur in.
func (s *Set) Add(secret string, found span.Span) error {
	if _, ok := s.secrets[secret]; ok && s.secrets[secret].rank <= found.Rank {
		return nil
	}
	if found.Rule == genericRule && shape.Identifier(secret) {
		return nil
	}
	forms := []string{secret}
	if found.Rule == credential.PrivateKeyRule {
		forms = slices.DeleteFunc(strings.FieldsFunc(secret, func(r rune) bool { return r <= ' ' }), func(line string) bool {
			return len(line) < 40 || !(shape.Base64 | shape.Equals).All(line)
		})
	} else if !shape.Name.All(secret) {
		if plain, err := url.PathUnescape(secret); err == nil {
			forms = append(forms, plain)
		}
		forms = append(forms, url.QueryEscape(secret))
	}
	for _, form := range forms {
		if utf8.RuneCountInString(form) >= MinLength && !shape.Prose(form) {
			s.add(strings.Clone(form), origin{strings.Clone(found.Rule), found.Rank})
		}
	}
	if s.size > maxBytes {
		return ErrFull
	}
	return nil
}

func (s *Set) add(secret string, from origin) {
	if s.secrets == nil {
		s.secrets, s.lengths, s.filter = map[string]origin{}, map[string][]int32{}, make([]uint64, 1<<filterBits/64)
	}
	if old, ok := s.secrets[secret]; ok {
		if from.rank < old.rank {
			s.secrets[secret] = from
		}
		return
	}
	s.secrets[secret] = from
	s.escapable = s.escapable || !(shape.Name | shape.Equals).All(secret)
	s.size += len(secret) + overhead
	tail := secret[len(secret)-MinLength:]
	if length := int32(len(secret)); !slices.Contains(s.lengths[tail], length) {
		s.lengths[tail] = append(s.lengths[tail], length)
	}
	for i := range stride {
		bit := hash(tail[i:])
		s.filter[bit/64] |= 1 << (bit % 64)
	}
}

// Forget removes the secrets that are public anyway.
func (s *Set) Forget(public func(secret string) bool) {
	for secret := range s.secrets {
		if public(secret) {
			delete(s.secrets, secret)
		}
	}
}

// Empty reports whether there is nothing to look for.
func (s *Set) Empty() bool { return len(s.secrets) == 0 }

// Guessed reports whether a secret of the set may as well be an identifier.
func (s *Set) Guessed(secret string) bool {
	return s.secrets[secret].rule == genericRule || shape.UUID(secret)
}

// Find returns every copy of a secret in text, also under further layers of JSON escapes.
func (s *Set) Find(text string) []span.Span {
	if s.Empty() {
		return nil
	}
	return s.findBelow(text, maxLayers)
}

func (s *Set) findBelow(text string, layers int) []span.Span {
	found, scheme := s.findLiteral(text), escape.Scheme(escape.JSON)
	if !s.escapable || layers == 0 {
		return found
	}
	if decoded := scheme.Decode(text); len(decoded) < len(text) {
		found = append(found, scheme.Locate(text, s.findBelow(decoded, layers-1))...)
	}
	return found
}

func (s *Set) findLiteral(text string) []span.Span {
	var found []span.Span
	for probe := 0; probe+gram <= len(text); probe += stride {
		if bit := hash(text[probe:]); s.filter[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		for end := max(probe+gram, MinLength); end <= min(probe+MinLength, len(text)); end++ {
			for _, length := range s.lengths[text[end-MinLength:end]] {
				start := end - int(length)
				if from, ok := s.secrets[text[max(start, 0):end]]; ok && start >= 0 {
					found = append(found, span.Span{Start: start, End: end, Rule: from.rule, Rank: span.Copy})
				}
			}
		}
	}
	return found
}

func hash(text string) uint64 {
	_ = text[7]
	word := uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	return word * 0x9E3779B97F4A7C15 >> (64 - filterBits)
}
