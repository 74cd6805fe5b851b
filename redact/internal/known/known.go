// Package known finds further copies of the secrets that a session gave away once.
package known

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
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
	maxLayers = 3
	// maxShort is how many short parts are searched for one by one.
	maxShort = 16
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
	filter  *filter
	size    int
	// escapable says that some secret has a byte that JSON may spell differently.
	escapable bool
	// short holds the longest plain part of each secret that has none of MinLength bytes.
	short []string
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
		s.secrets = map[string]origin{}
		s.lengths = map[string][]int32{}
		s.filter = new(filter)
	}
	if old, ok := s.secrets[secret]; ok {
		if from.rank < old.rank {
			s.secrets[secret] = from
		}
		return
	}
	s.secrets[secret] = from
	s.size += len(secret) + overhead
	tail := secret[len(secret)-MinLength:]
	if length := int32(len(secret)); !slices.Contains(s.lengths[tail], length) {
		s.lengths[tail] = append(s.lengths[tail], length)
	}
	s.filter.add(tail)
	if plain := longestPlain(secret); plain != secret {
		s.escapable = true
		s.addPlainPart(plain)
	}
}

// addPlainPart notes the part of a secret that stays as it is under any escapes.
func (s *Set) addPlainPart(plain string) {
	if len(plain) < MinLength {
		if len(s.short) <= maxShort && !slices.Contains(s.short, plain) {
			s.short = append(s.short, plain)
		}
		return
	}
	tail := plain[len(plain)-MinLength:]
	if _, ok := s.lengths[tail]; !ok {
		s.lengths[tail] = nil
		s.filter.add(tail)
	}
}

// isEscapable reports whether a common JSON encoder escapes the character.
func isEscapable(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("\"\\/<>&'+=`", r) }

func longestPlain(secret string) string {
	longest := ""
	for part := range strings.FieldsFuncSeq(secret, isEscapable) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// MayBeIn reports whether JSON can hold a copy. It is much faster than decoding it.
func (s *Set) MayBeIn(encoded string) bool {
	if s.Empty() {
		return false
	}
	for range s.tails(encoded) {
		return true
	}
	if len(s.short) > maxShort || escapesPlain(encoded) {
		return len(s.findBelow(encoded, maxLayers+1)) > 0
	}
	return slices.ContainsFunc(s.short, func(plain string) bool { return strings.Contains(encoded, plain) })
}

// escapesPlain reports whether JSON spells a character with an escape that it does not need.
func escapesPlain(encoded string) bool {
	for {
		_, rest, ok := strings.Cut(encoded, "u00")
		if !ok || len(rest) < 2 {
			return false
		}
		if code, err := strconv.ParseUint(rest[:2], 16, 8); err == nil && !isEscapable(rune(code)) {
			return true
		}
		encoded = rest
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

// Digest identifies the secrets, with the rules that found them.
func (s *Set) Digest() []byte {
	hash := sha256.New()
	for _, secret := range slices.Sorted(maps.Keys(s.secrets)) {
		_, _ = fmt.Fprintf(hash, "%q%q", secret, s.secrets[secret].rule) // a hash takes every write
	}
	return hash.Sum(nil)
}

// Empty reports whether there is nothing to look for.
func (s *Set) Empty() bool { return len(s.secrets) == 0 }

// Guessed reports whether a secret of the set may as well be an identifier.
func (s *Set) Guessed(secret string) bool {
	return s.secrets[secret].rule == genericRule || shape.UUID(secret)
}

// Find returns every copy of a secret in text, also under further layers of JSON escapes.
func (s *Set) Find(text string) []span.Span {
	switch {
	case s.Empty():
		return nil
	case s.escapable:
		return s.findBelow(text, maxLayers)
	}
	return s.findLiteral(text)
}

func (s *Set) findBelow(text string, layers int) []span.Span {
	found := s.findLiteral(text)
	scheme := escape.Scheme(escape.JSON)
	if layers == 0 {
		return found
	}
	if decoded := scheme.Decode(text); len(decoded) < len(text) {
		found = append(found, scheme.Locate(text, s.findBelow(decoded, layers-1))...)
	}
	return found
}

func (s *Set) findLiteral(text string) []span.Span {
	var found []span.Span
	for end, lengths := range s.tails(text) {
		for _, length := range lengths {
			start := end - int(length)
			if from, ok := s.secrets[text[max(start, 0):end]]; ok && start >= 0 {
				found = append(found, span.Span{Start: start, End: end, Rule: from.rule, Rank: span.Copy})
			}
		}
	}
	return found
}

// tails yields each offset where text has the last bytes of a secret, with the lengths of such secrets.
func (s *Set) tails(text string) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		for probe := s.filter.next(text, 0); probe >= 0; probe = s.filter.next(text, probe+stride) {
			for end := max(probe+gram, MinLength); end <= min(probe+MinLength, len(text)); end++ {
				if lengths, ok := s.lengths[text[end-MinLength:end]]; ok && !yield(end, lengths) {
					return
				}
			}
		}
	}
}
