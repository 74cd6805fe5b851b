package search

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Hit is a session that has every word, with its best passage.
type Hit struct {
	Session string    `json:"session"`
	Agent   string    `json:"agent"`
	Started time.Time `json:"started_at"`
	Turn    int       `json:"turn"`
	Kind    Kind      `json:"kind"`
	Passage string    `json:"passage"`
	// Matches is the number of passages that have any of the words.
	Matches int `json:"matches"`

	score float64
}

// Sort puts the best hit first, and of equal ones the newest.
func Sort(hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.Started.Compare(a.Started), cmp.Compare(a.Session, b.Session))
	})
}

// Query is the words to find, in any case and order.
type Query struct {
	words  [][]byte
	phrase []byte
}

// Parse gives false for a text without words.
func Parse(text string) (Query, bool) {
	words := bytes.FieldsFunc([]byte(fold(text)), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Query{words: words, phrase: bytes.Join(words, []byte(" "))}, len(words) > 0
}

func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

type match struct {
	passage, matches int
	kind             Kind
	score            float64
}

// best rates the folded passages of one session.
func (q Query) best(folded []byte) (match, bool) {
	for _, word := range q.words {
		if !bytes.Contains(folded, word) {
			return match{}, false
		}
	}
	var best match
	matches := 0
	number := -1
	for line := range bytes.Lines(folded) {
		number++
		rank := min(max(int(line[0]), 1), len(kinds))
		score := q.rate(line[1:])
		if score == 0 {
			continue
		}
		matches++
		score += 2 * float64(rank)
		if score > best.score {
			best = match{passage: number, kind: kinds[rank-1], score: score}
		}
	}
	best.matches = matches
	best.score += min(math.Log10(float64(matches)), 1.5)
	return best, matches > 0
}

// rate prefers more of the words, then whole words, then the words as a phrase, then a short passage.
func (q Query) rate(text []byte) (score float64) {
	for _, word := range q.words {
		if !bytes.Contains(text, word) {
			continue
		}
		score += 100
		if hasWhole(text, word) {
			score += 10
		}
	}
	if score == 0 {
		return 0
	}
	if bytes.Contains(text, q.phrase) {
		score += 5
	}
	return score - math.Log10(float64(len(text)))
}

func hasWhole(text, word []byte) bool {
	for {
		before, after, found := bytes.Cut(text, word)
		if !found {
			return false
		}
		previous, _ := utf8.DecodeLastRune(before)
		next, _ := utf8.DecodeRune(after)
		if !unicode.IsLetter(previous) && !unicode.IsLetter(next) {
			return true
		}
		text = after
	}
}

// excerpt returns the part of a passage round the phrase, or else round the first word that it has.
func (q Query) excerpt(text string) string {
	const lead, size = 60, 200
	folded := []byte(fold(text))
	at := 0
	for _, word := range slices.Concat([][]byte{q.phrase}, q.words) {
		if before, _, found := bytes.Cut(folded, word); found {
			at = utf8.RuneCount(before)
			break
		}
	}
	runes := []rune(norm.NFC.String(text))
	end := min(max(at-lead, 0)+size, len(runes))
	start := max(end-size, 0)
	part := string(runes[start:end])
	if start > 0 {
		part = "…" + part
	}
	if end < len(runes) {
		part += "…"
	}
	return part
}
