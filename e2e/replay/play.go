package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

// player plays commits, and keeps the authors that it makes up.
type player struct {
	scratch
	source    source
	random    *rand.Rand
	mate      checkout
	files     map[string][]line
	removed   removals
	sessions  int
	abandoned int
}

func (p *player) play(commits []string) {
	p.dev.trace("init", "--claude", "--local")
	p.dev.commit("Record with Trace")
	p.mate = p.clone("mate", "main")
	previous := ""
	for n, id := range commits {
		changes := p.source.changes(previous, id, p.files)
		previous = id
		p.removed.note(changes, p.files)
		if p.random.IntN(6) == 0 {
			p.abandon(changes)
		}
		subject := fmt.Sprint("Commit ", n)
		if p.random.IntN(6) == 0 {
			p.byTeammate(changes, subject)
		} else {
			p.byPair(changes, subject)
		}
	}
}

// byTeammate makes a commit in a clone that does not record.
func (p *player) byTeammate(changes []change, subject string) {
	p.mate.git("pull", "-q", "--ff-only")
	for _, c := range changes {
		p.apply(c, func(hunk) author { return teammate })
		if c.gone {
			p.mate.remove(c.path)
		} else {
			p.mate.write(c.path, strings.Join(c.new, ""))
		}
	}
	p.mate.commit(subject)
	p.dev.git("pull", "-q", "--ff-only", p.mate.dir, "main")
}

// byPair lets a person and an agent share a commit: by files, and within some files by hunks.
func (p *player) byPair(changes []change, subject string) {
	session := p.newSession()
	pick := func() author { return []author{person, agent}[p.random.IntN(2)] }
	for _, c := range changes {
		who := pick()
		switch {
		case c.gone:
			p.apply(c, func(hunk) author { return person })
			p.dev.remove(c.path)
		case p.files[c.path] != nil && p.random.IntN(3) > 0:
			p.byHunks(c, session, pick)
		case who == agent:
			p.apply(c, func(hunk) author { return agent })
			session.Write(c.path, strings.Join(c.new, ""))
		default:
			p.apply(c, func(hunk) author { return person })
			p.dev.write(c.path, strings.Join(c.new, ""))
		}
	}
	session.Say("Done.")
	p.dev.commit(subject)
}

func (p *player) byHunks(c change, session *fakeclaude.Session, pick func() author) {
	var text []string
	for _, old := range p.files[c.path] {
		text = append(text, old.text)
	}
	p.apply(c, func(h hunk) author {
		start := h.newStart
		end := start + h.oldEnd - h.oldStart
		who := pick()
		if who == agent {
			above, below := uniqueContext(text, start, end)
			old := above + strings.Join(text[start:end], "") + below
			session.Edit(c.path, old, above+strings.Join(c.new[h.newStart:h.newEnd], "")+below)
		}
		text = slices.Replace(text, start, end, c.new[h.newStart:h.newEnd]...)
		if who == person {
			p.dev.write(c.path, strings.Join(text, ""))
		}
		return who
	})
}

// uniqueContext returns as many lines round a range as an Edit call needs to find it.
func uniqueContext(text []string, start, end int) (above, below string) {
	whole := strings.Join(text, "")
	for reach := 1; ; reach *= 2 {
		above = strings.Join(text[max(0, start-reach):start], "")
		below = strings.Join(text[end:min(len(text), end+reach)], "")
		old := above + strings.Join(text[start:end], "") + below
		if strings.Index(whole, old) == strings.LastIndex(whole, old) {
			return above, below
		}
	}
}

var boilerplate = regexp.MustCompile(`^\s*(package |import |from |use |#include|"[^"]*"\s*$|if err != nil|return (nil|err)\s*$|\W*$)|Copyright|Licen[sc]e`)

// abandon has an agent try the next commit on a branch that is never merged. Its try shares only boilerplate with the real one.
func (p *player) abandon(changes []change) {
	const mostFiles = 4
	p.abandoned++
	p.dev.git("checkout", "-qb", fmt.Sprint("abandoned-", p.abandoned))
	session := p.newSession()
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.gone })
	for _, c := range changes[:min(len(changes), mostFiles)] {
		text := slices.Clone(c.new)
		for _, h := range c.hunks {
			for j := h.newStart; j < h.newEnd; j++ {
				if !boilerplate.MatchString(text[j]) {
					text[j] = fmt.Sprintf("attempt%d_%d()\n", p.abandoned, j)
				}
			}
		}
		session.Write(c.path, strings.Join(append(text, fmt.Sprintf("attempt%d()\n", p.abandoned)), ""))
	}
	session.Say("Done.")
	p.dev.commit("An attempt")
	p.dev.git("checkout", "-q", "main")
}

func (p *player) newSession() *fakeclaude.Session {
	p.sessions++
	session := fakeclaude.New(fmt.Sprintf("00000000-0000-4000-8000-%012d", p.sessions), p.dev.dir, p.env, fatalf)
	session.Fire("SessionStart", fakeclaude.Fields{"source": "startup"})
	session.Prompt("Go on.")
	return session
}

// squashOnServer joins the commits in runs of one to four. It returns a clone that has only the squashes, and the records.
func (p *player) squashOnServer() checkout {
	commits := strings.Fields(p.dev.git("rev-list", "--reverse", "main"))
	tip := commits[0]
	for n := 0; n < len(commits)-1; {
		n = min(n+1+p.random.IntN(4), len(commits)-1)
		tip = strings.TrimSpace(p.dev.git("commit-tree", "-p", tip, "-m", fmt.Sprint("Squash ", n), commits[n]+"^{tree}"))
	}
	p.dev.git("branch", "squashed", tip)
	fresh := p.clone("fresh", "squashed")
	fresh.git("fetch", "-q", "origin", "refs/notes/trace:refs/notes/trace")
	return fresh
}
