package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/workspace"
)

// sessions keeps the conversations behind open documents, since reading one
// takes far longer than a hover may. It is safe for several goroutines.
type sessions struct {
	life    context.Context
	console console.Console
	// preloading lets only one session be read ahead at a time.
	preloading sync.Mutex

	lock sync.Mutex
	byID map[string]*kept
}

type kept struct {
	read sync.Once
	// whole is nil for a session that the clone lacks.
	whole *session.Session
	// version is guarded by the lock of the sessions.
	version string
}

func newSessions(life context.Context, c console.Console) *sessions {
	return &sessions{life: life, console: c, byID: map[string]*kept{}}
}

func (s *sessions) get(w workspace.Workspace, id string) *session.Session {
	s.lock.Lock()
	if s.byID[id] == nil {
		s.byID[id] = &kept{}
	}
	k := s.byID[id]
	s.lock.Unlock()
	k.read.Do(func() {
		source := project.Open(w, project.Options{Now: s.console.Now}) // A project is for one goroutine.
		defer source.Close()
		version := source.SessionVersion(s.life, id)
		s.lock.Lock()
		k.version = version
		s.lock.Unlock()
		whole, err := source.Session(s.life, id)
		if err != nil && !errors.Is(err, session.ErrUnknown) && s.life.Err() == nil {
			s.console.Say("warning: %v", err)
		}
		k.whole = whole
	})
	return k.whole
}

// preload reads the first sessions of a file before anyone asks.
func (s *sessions) preload(w workspace.Workspace, ids []string) {
	const most = 32
	s.preloading.Lock()
	defer s.preloading.Unlock()
	for _, id := range ids[:min(len(ids), most)] {
		s.get(w, id)
	}
}

func (s *sessions) ids() []string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Collect(maps.Keys(s.byID))
}

// dropChanged reports whether any of the sessions had changed.
func (s *sessions) dropChanged(source *project.Project, ids ...string) (dropped bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, id := range ids {
		if k := s.byID[id]; k != nil && k.version != source.SessionVersion(s.life, id) {
			delete(s.byID, id)
			dropped = true
		}
	}
	return dropped
}

func (s *sessions) keepOnly(ids []string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	maps.DeleteFunc(s.byID, func(id string, _ *kept) bool { return !slices.Contains(ids, id) })
}
