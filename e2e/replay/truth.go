package main

import (
	"slices"
	"strings"
	"unicode"
)

// author is a set of those who may have written a line.
type author uint8

const (
	agent author = 1 << iota
	person
	teammate
)

// line has more than one author where the rules let either count: it equals a line that was just removed, or was joined or split from such lines.
type line struct {
	text    string
	authors author
}

// recentCommits is how long a removed line can be put back.
const recentCommits = 6

// removals holds the removed lines of the latest commits, by their words, the current commit last.
type removals []map[string]author

func (r *removals) note(changes []change, files map[string][]line) {
	removed := map[string]author{}
	for _, c := range changes {
		for _, h := range c.hunks {
			for _, old := range files[c.path][h.oldStart:h.oldEnd] {
				removed[words(old.text)] |= old.authors
			}
		}
	}
	*r = append((*r)[max(0, len(*r)-recentCommits):], removed)
}

// apply notes a change's authors. It calls write for each hunk, from the top down.
func (p *player) apply(c change, write func(hunk) author) {
	old := p.files[c.path]
	var new []line
	next := 0
	for _, h := range c.hunks {
		new = append(new, old[next:h.oldStart]...)
		next = h.oldEnd
		who := write(h)
		relaid := relaidFrom(old[h.oldStart:h.oldEnd], c.new[h.newStart:h.newEnd])
		for n, text := range c.new[h.newStart:h.newEnd] {
			authors := who | relaid[n]
			for _, removed := range p.removed {
				authors |= removed[words(text)]
			}
			new = append(new, line{text, authors})
		}
	}
	p.files[c.path] = append(new, old[next:]...)
	for _, h := range c.hunks {
		shareWithEqualNeighbours(p.files[c.path], h)
	}
	if c.gone {
		delete(p.files, c.path)
	}
}

// relaidFrom gives each new line the authors of the old lines that it was split from or joined from.
func relaidFrom(old []line, new []string) []author {
	var joined strings.Builder
	var authors []author
	for _, l := range old {
		joined.WriteString(words(l.text))
		authors = append(authors, slices.Repeat([]author{l.authors}, len(words(l.text)))...)
	}
	found := make([]author, len(new))
	for n, text := range new {
		at := strings.Index(joined.String(), words(text))
		for k := at; at >= 0 && k < at+len(words(text)); k++ {
			found[n] |= authors[k]
		}
	}
	return found
}

// shareWithEqualNeighbours allows for a hunk that a diff could as well put some lines higher or lower.
func shareWithEqualNeighbours(lines []line, h hunk) {
	share := func(inside, outside int) bool {
		if outside < 0 || outside >= len(lines) || inside == outside || words(lines[inside].text) != words(lines[outside].text) {
			return false
		}
		lines[inside].authors |= lines[outside].authors
		lines[outside].authors = lines[inside].authors
		return true
	}
	length := h.newEnd - h.newStart
	for j := h.newStart; j < len(lines) && share(j, j+length); {
		j++
	}
	for j := h.newEnd - 1; j >= 0 && share(j, j-length); {
		j--
	}
}

// words returns the letters and digits of a line.
func words(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
