package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const mostShown = 30

// score counts the lines that hold a letter or a digit.
type score struct {
	// lines and found count those that have one author.
	lines, found map[author]int
	all, wrong   int
	// reasons says why the others were not found.
	reasons map[string]int
}

type blame struct {
	LeftOut string `json:"left_out"`
	Ranges  []struct {
		Start, End    int
		Owner, Reason string
	}
}

// score compares each file's blame with its authors, and prints the result.
func (p *player) score(c checkout, out io.Writer, title string) score {
	s := score{lines: map[author]int{}, found: map[author]int{}, reasons: map[string]int{}}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		var b blame
		check(json.Unmarshal([]byte(c.trace("blame", "--json", "HEAD", "--", path)), &b))
		if b.LeftOut != "" {
			continue
		}
		for _, r := range b.Ranges {
			for n, l := range p.files[path][r.Start-1 : r.End] {
				if !s.add(l, r.Owner, r.Reason) && s.wrong <= mostShown {
					fmt.Fprintf(out, "wrong: %s:%d is called %s: %q\n", path, r.Start+n, r.Owner, strings.TrimSpace(l.text))
				}
			}
		}
	}
	fmt.Fprintf(out, "%s: %d wrong of %d lines; found %s AI lines and %s human lines; %d of the teammate; not found: %v\n",
		title, s.wrong, s.all, s.share(agent), s.share(person), s.lines[teammate], s.reasons)
	return s
}

// add reports false for a wrong owner. A teammate's line has no proof, so it must be unknown.
func (s *score) add(l line, owner, reason string) bool {
	if words(l.text) == "" {
		return true
	}
	s.all++
	s.lines[l.authors]++
	called := map[string]author{"ai": agent, "human": person}[owner]
	switch {
	case called == l.authors:
		s.found[called]++
	case called == 0 && (l.authors == agent || l.authors == person):
		s.reasons[reason]++
	case called != 0 && called&l.authors == 0:
		s.wrong++
		return false
	}
	return true
}

func (s *score) share(who author) string {
	return fmt.Sprintf("%.1f%% of %d", 100*float64(s.found[who])/float64(max(1, s.lines[who])), s.lines[who])
}
