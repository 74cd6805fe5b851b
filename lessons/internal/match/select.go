package match

import (
	"maps"

	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/text"
)

// Shown is a lesson as the agent gets it.
type Shown struct {
	Slug string
	Text string
}

// Claims lets one of several parallel calls show a lesson.
type Claims interface {
	Claim(slug string) bool
	Release(slug string)
}

// Limits bound one injection.
type Limits struct {
	Lessons int
	Bytes   int
}

// Selection is the outcome of [Select].
type Selection struct {
	Injected []Shown
	Dropped  []string
	Seen     map[string]bool
}

// Select picks the unseen matches to show. The first goes in whole whatever
// its size; later ones are shortened or dropped to fit.
func Select(matches []manifest.Entry, seen map[string]bool, limits Limits, claims Claims) Selection {
	s := Selection{Injected: []Shown{}, Dropped: []string{}, Seen: map[string]bool{}}
	maps.Copy(s.Seen, seen)
	room := limits.Bytes
	for _, entry := range matches {
		if s.Seen[entry.Slug] || len(s.Injected)+len(s.Dropped) >= limits.Lessons {
			continue
		}
		if !claims.Claim(entry.Slug) {
			s.Dropped = append(s.Dropped, entry.Slug)
			continue
		}
		body := entry.Text()
		if len(s.Injected) > 0 && len(body) > room {
			body = shortForm(entry)
			if entry.Summary == "" || len(body) > room {
				claims.Release(entry.Slug)
				s.Dropped = append(s.Dropped, entry.Slug)
				continue
			}
		}
		room -= len(body)
		s.Injected = append(s.Injected, Shown{Slug: entry.Slug, Text: body})
		s.Seen[entry.Slug] = true
	}
	return s
}

func shortForm(entry manifest.Entry) string {
	short := "**Lesson**: " + entry.Summary
	if entry.Problem != "" {
		short += "\n**Problem**: " + text.First(text.FirstLine(entry.Problem), 200)
	}
	if entry.Solution != "" {
		short += "\n**Solution**: " + text.First(text.FirstLine(entry.Solution), 200)
	}
	return short
}
