package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/lessons/internal/talk"
)

// trial is how one lesson's trigger fared on the calls of one source.
type trial struct {
	Fired int `json:"fired,omitempty"`
	// Rightly counts the firings at calls that made the mistake.
	Rightly int `json:"rightly,omitempty"`
	// Before and Since count the sessions that made the mistake, either side of the lesson's start.
	Before int `json:"before,omitempty"`
	Since  int `json:"since,omitempty"`
	// Shown counts the sessions that got the lesson, and Followed those that did not make the mistake afterwards.
	Shown    int `json:"shown,omitempty"`
	Followed int `json:"followed,omitempty"`
}

// Effect is what the scanned sessions say of a lesson.
type Effect struct {
	trial
	// Wasted estimates the tokens that its mistake has cost.
	Wasted int `json:"wastedTokens,omitempty"`
	// Evidence has a line for each of a few sightings.
	Evidence []string `json:"evidence,omitempty"`
}

// Effects sums up the history, by lesson id.
func (h *History) Effects() map[string]Effect {
	const mostShown = 2
	effects := map[string]Effect{}
	for _, source := range h.Sources {
		for id, t := range source.Trials {
			e := effects[id]
			e.Fired += t.Fired
			e.Rightly += t.Rightly
			e.Before += t.Before
			e.Since += t.Since
			e.Shown += t.Shown
			e.Followed += t.Followed
			effects[id] = e
		}
	}
	for _, g := range h.groups() {
		id, ok := h.Lessons[g.key]
		if !ok {
			continue
		}
		e := effects[id]
		e.Wasted += g.wasted
		for _, s := range g.sightings[max(0, len(g.sightings)-mostShown):] {
			e.Evidence = append(e.Evidence, s.Session+" "+s.Evidence)
		}
		effects[id] = e
	}
	return effects
}

// Try runs the trigger of each candidate and active lesson over the recorded calls. It reads
// an unchanged source again only if the triggers have changed. Call it after [Scan.Finish].
func (s *Scan) Try(library *store.Library) (*History, error) {
	if s.Only == OnlyTags {
		return s.history, nil
	}
	lessons := library.With(lesson.Candidate, lesson.Active)
	var triggers []string
	for _, l := range lessons {
		triggers = append(triggers, fmt.Sprint(l.ID, l.Hash(), l.PathPatterns, l.ToolNames, startOf(l)))
	}
	slices.Sort(triggers)
	tried := digest(triggers...)
	compiled := match.Compiled{}
	var unread error
	for name, source := range s.history.Sources {
		talks, read := s.talks[name]
		if source.Tried == tried || (!read && s.unread[name] == nil) {
			continue
		}
		if !read && len(lessons) > 0 {
			var err error
			talks, err = s.unread[name]()
			unread = errors.Join(unread, err)
		}
		source.Tried = tried
		source.Trials = map[string]trial{}
		calls := callsOf(talks, compiled)
		for _, l := range lessons {
			if t := s.history.try(l, source, talks, calls); t != (trial{}) {
				source.Trials[l.ID] = t
			}
		}
	}
	if s.DryRun {
		return s.history, unread
	}
	return s.history, errors.Join(unread, s.history.save())
}

// startOf is when a lesson began to be served. It is zero for a candidate.
func startOf(l *lesson.Lesson) time.Time {
	if l.Status == lesson.Candidate {
		return time.Time{}
	}
	return cmp.Or(l.ReviewedAt, l.CreatedAt)
}

// call is a recorded call as a trigger sees it.
type call struct {
	*talk.Step
	actions []*match.Action
}

func callsOf(talks []*talk.Conversation, compiled match.Compiled) []call {
	var calls []call
	for _, c := range talks {
		for _, step := range c.Steps {
			next := call{Step: step}
			tools := []string{step.Tool}
			for _, file := range step.Files {
				next.actions = append(next.actions, &match.Action{Tools: tools, Path: file.Path, Content: file.Written, Compiled: compiled})
			}
			if len(step.Files) == 0 {
				next.actions = []*match.Action{{Tools: tools, Command: step.Command, Compiled: compiled}}
			}
			calls = append(calls, next)
		}
	}
	return calls
}

func (h *History) try(l *lesson.Lesson, source *source, talks []*talk.Conversation, calls []call) trial {
	elsewhere := func(c *talk.Conversation) bool { return l.Scope != "" && project(c.Dir) != l.Scope }
	if len(talks) == 0 || elsewhere(talks[0]) {
		return trial{}
	}
	var mistakes []time.Time
	var culprits []string
	for _, s := range source.Sightings {
		if h.Lessons[s.Key] == l.ID {
			mistakes = append(mistakes, s.Time)
			culprits = append(culprits, s.Calls...)
		}
	}
	var t trial
	entry := manifest.EntryOf(*l)
	for _, c := range calls {
		if !slices.ContainsFunc(c.actions, func(a *match.Action) bool { return a.Matches(entry) }) {
			continue
		}
		t.Fired++
		// A failure counts only where no scan knows the mistake: it may have had any cause.
		if slices.Contains(culprits, c.Call) || (c.Failed && l.Source != lesson.FromMistakes) {
			t.Rightly++
		}
		// Where no scan knows the mistake, it is the command that the lesson warns of.
		if l.Source != lesson.FromMistakes && len(l.CommandPatterns) > 0 {
			mistakes = append(mistakes, c.Time)
		}
	}
	t.countSessions(startOf(l), shownAt(l, talks), mistakes)
	return t
}

// shownAt returns when the agent first got a lesson, or the zero time.
func shownAt(l *lesson.Lesson, talks []*talk.Conversation) time.Time {
	for _, c := range talks {
		if i := slices.IndexFunc(c.Shown, func(s talk.Shown) bool { return s.Summary == l.Summary }); i >= 0 {
			return c.Shown[i].Time
		}
	}
	return time.Time{}
}

// countSessions gives each count 0 or 1. A hint comes with the call that brings it up, which was decided before.
func (t *trial) countSessions(start, shown time.Time, mistakes []time.Time) {
	repeated := false
	for _, at := range mistakes {
		if start.IsZero() || at.Before(start) {
			t.Before = 1
		} else {
			t.Since = 1
		}
		repeated = repeated || at.After(shown)
	}
	if !shown.IsZero() {
		t.Shown = 1
	}
	if !shown.IsZero() && !repeated {
		t.Followed = 1
	}
}
