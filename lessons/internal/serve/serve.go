// Package serve answers one hook event with the lessons that apply to it.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/briefing"
	"github.com/trace/trace/lessons/internal/index"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/lessons/internal/seen"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

const (
	defaultLimit = 9500
	// frame is what the header and the closing comment of hints may take.
	frame = 600
	// patience bounds a lookup, whatever patterns a repository has committed.
	patience = 2 * time.Second
)

// Request is one event and its surroundings. The exported lessons.Request describes the fields.
type Request struct {
	Event         agent.Event
	Agent         agent.Info
	Used          int
	Root, Primary string
	Env           tracecore.Env
	StateDir      string
	Read          func(emit func(agent.Entry) error) error
	Scan          []string
}

// Answer is a reply, and the lessons in it.
type Answer struct {
	Reply agent.Reply
	Shown []match.Shown
	// Seen lists, with commas, all that the conversation has been shown. It is set with hints.
	Seen string
}

type server struct {
	Request
	paths settings.Paths
	state seen.State
	room  int
}

// Event answers an event. The answer is valid also with an error.
func Event(ctx context.Context, request Request) (Answer, error) {
	s := server{Request: request, paths: settings.Locate(request.Env, "")}
	s.StateDir = cmp.Or(s.StateDir, settings.Under(s.paths.Data, "state"))
	if s.StateDir == "" && s.paths.Manifest != "" {
		s.StateDir = s.paths.Manifest + ".state" // with no home folder, no other place is known to be the person's
	}
	s.state = seen.Open(s.StateDir, s.Event.Session, s.Event.Subagent)
	s.room = max(0, cmp.Or(s.Agent.ContextLimit, defaultLimit)-s.Used)
	switch s.Event.Kind {
	case agent.SessionStart:
		return s.sessionStart(ctx)
	case agent.SubagentStart:
		standing, err := s.standing(ctx)
		return Answer{Reply: agent.Reply{Context: briefing.Subagent(standing, s.room)}}, err
	case agent.BeforeCompact:
		return Answer{}, s.beforeCompact(ctx)
	case agent.BeforeTool:
		return s.call(ctx)
	case agent.AfterTool:
		// The reply to an echo reaches no model, and would use up the hint.
		if s.Agent.LateContext && !s.Event.Call.Echo {
			return s.call(ctx)
		}
	}
	return Answer{}, nil
}

// lookUp loads the lessons that pass a filter and narrows them, or gives up.
func (s server) lookUp(ctx context.Context, keep index.Filter, narrow func([]manifest.Entry, []string) []manifest.Entry) (index.Lessons, error) {
	type outcome struct {
		lessons index.Lessons
		err     error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			// The caller cannot recover from a panic on this goroutine, and a hook must not die.
			if cause := recover(); cause != nil {
				o = outcome{err: fmt.Errorf("looking up lessons: %v", cause)}
			}
			done <- o
		}()
		sources := index.Sources{Paths: s.paths, Team: store.Team(s.Root, s.Primary), Root: s.Root, Env: s.Env}
		o.lessons, o.err = index.Load(sources, s.StateDir, keep)
		o.lessons.Entries = narrow(o.lessons.Entries, Projects(s.Event.Cwd, s.Root, s.Primary))
	}()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case o := <-done:
		return o.lessons, o.err
	case <-ctx.Done():
		return index.Lessons{}, fmt.Errorf("lessons were skipped, as matching took too long: simplify their patterns: %w", ctx.Err())
	}
}

func (s server) standing(ctx context.Context) ([]manifest.Entry, error) {
	found, err := s.lookUp(ctx, index.Standing, func(entries []manifest.Entry, projects []string) []manifest.Entry {
		return slices.DeleteFunc(entries, func(e manifest.Entry) bool { return !match.Serves(e, projects) })
	})
	return found.Entries, err
}

func (s server) sessionStart(ctx context.Context) (Answer, error) {
	var err error
	switch s.Event.Start {
	case agent.Compact:
		handoff := s.state.TakeHandoff()
		return Answer{Reply: agent.Reply{Context: s.join(briefing.Session(nil, s.room), handoff)}}, s.state.Reset()
	case agent.Clear:
		err = s.state.Reset()
	case agent.Startup:
		seen.Expire(s.StateDir, time.Now())
		err = s.startScan()
	}
	standing, loadErr := s.standing(ctx)
	return Answer{Reply: agent.Reply{Context: briefing.Session(standing, s.room)}}, errors.Join(err, loadErr)
}

func (s server) join(first, second string) string {
	return text.Fit(strings.Trim(first+"\n\n"+second, "\n"), s.room)
}

func (s server) call(ctx context.Context) (Answer, error) {
	actions := s.actions()
	found, err := s.lookUp(ctx, index.For(actions), func(entries []manifest.Entry, projects []string) []manifest.Entry {
		return match.Lessons(entries, actions, projects)
	})
	var answer Answer
	before := s.Event.Kind == agent.BeforeTool
	if guard, ok := match.Blocker(found.Entries, cmp.Or(actions[0].Command, actions[0].Path)); ok && before {
		guard.Text = text.Fit(guard.Text, cmp.Or(s.Agent.ContextLimit, defaultLimit))
		answer = Answer{Reply: agent.Reply{Deny: guard.Text}, Shown: []match.Shown{guard}}
	} else if before != s.Agent.LateContext && s.room > frame {
		answer = s.hints(actions[0], found)
	}
	for _, shown := range answer.Shown {
		seen.Tally{DataDir: s.paths.Data}.Add(shown.Slug)
	}
	return answer, err
}

// hints also carries a handoff, for an agent that announces no new start after compacting.
func (s server) hints(action *match.Action, found index.Lessons) Answer {
	var answer Answer
	if hints := slices.DeleteFunc(found.Entries, func(e manifest.Entry) bool { return e.Type != lesson.Hint }); len(hints) > 0 {
		config := found.Config.WithEnv(s.Env)
		limits := match.Limits{Lessons: config.MaxLessons, Bytes: min(config.BudgetBytes, s.room-frame)}
		selection := match.Select(hints, s.state.Load(s.Env.Get("LESSONS_SEEN")), limits, s.state)
		if len(selection.Injected) > 0 {
			answer = Answer{Shown: selection.Injected, Seen: s.state.Persist(selection.Seen)}
			answer.Reply.Context = briefing.Hints(action, selection, s.room)
			return answer
		}
	}
	answer.Reply.Context = s.join("", s.state.TakeHandoff())
	return answer
}
