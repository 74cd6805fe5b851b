package match

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/lessons/internal/manifest"
)

type claims struct {
	lost            string
	asked, released []string
}

func (c *claims) Claim(slug string) bool {
	c.asked = append(c.asked, slug)
	return slug != c.lost
}

func (c *claims) Release(slug string) { c.released = append(c.released, slug) }

func TestSelect(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 100)
	small := func(slug string) manifest.Entry { return manifest.Entry{Slug: slug, Message: slug} }
	a, b, c, d := small("a"), small("b"), small("c"), small("d")
	type list = []manifest.Entry
	for name, test := range map[string]struct {
		matches                            list
		seen, lost                         string
		injected, dropped, asked, released string
	}{
		"one match":            {matches: list{a}, injected: "a", asked: "a"},
		"already seen":         {matches: list{a, b}, seen: "a", injected: "b", asked: "b"},
		"at most three":        {matches: list{a, b, c, d}, injected: "a,b,c", asked: "a,b,c"},
		"second fits":          {matches: list{a, b}, injected: "a,b", asked: "a,b"},
		"summary in its place": {matches: list{a, {Slug: "b", Message: long, Summary: "s"}}, injected: "a,**Lesson**: s", asked: "a,b"},
		"short form in full": {
			matches:  list{a, {Slug: "b", Message: long, Summary: "s", Problem: "p\nmore", Solution: "f"}},
			injected: "a,**Lesson**: s\n**Problem**: p\n**Solution**: f", asked: "a,b",
		},
		"summary too large": {matches: list{a, {Slug: "b", Message: long, Summary: long}}, injected: "a", dropped: "b", asked: "a,b", released: "b"},
		"first over budget": {matches: list{{Slug: "a", Message: long}}, injected: long, asked: "a"},
		"claim lost":        {matches: list{a, b, c, d}, lost: "a", injected: "b,c", dropped: "a", asked: "a,b,c"},
		"no matches":        {seen: "a"},
	} {
		seen, claimed := map[string]bool{test.seen: true}, &claims{lost: test.lost}
		got := Select(test.matches, seen, Limits{Lessons: 3, Bytes: 50}, claimed)
		var texts []string
		wantSeen := map[string]bool{test.seen: true}
		for _, shown := range got.Injected {
			texts, wantSeen[shown.Slug] = append(texts, shown.Text), true
		}
		assert.Equal(t, test.injected, strings.Join(texts, ","), name)
		assert.Equal(t, test.dropped, strings.Join(got.Dropped, ","), name)
		assert.Equal(t, test.asked, strings.Join(claimed.asked, ","), name)
		assert.Equal(t, test.released, strings.Join(claimed.released, ","), name)
		assert.Equal(t, wantSeen, got.Seen, name)
		assert.Len(t, seen, 1, "%s: the input is left alone", name)
	}
}
