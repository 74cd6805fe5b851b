// Package past reads the sessions that agents keep on this machine, with or without our hooks.
//
// [Find] lists them. [Session.Open] gives the files of one, for [Calls] or [Requests].
package past

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

// Session is a session of some agent.
type Session struct {
	agent.Session
	Provider agent.Provider

	// sources and revision are known only from an [agent.StoreLister].
	sources  []agent.Source
	revision string
}

// Find lists the sessions of those providers that can tell. It returns what it found also with an error about the rest.
func Find(ctx context.Context, providers []agent.Provider, env tracecore.Env) ([]Session, error) {
	var found []Session
	var failures error
	for _, provider := range providers {
		sessions, err := list(ctx, provider, env)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("the sessions of %s cannot be listed: %w", provider.Info().Title, err))
		}
		found = append(found, sessions...)
	}
	slices.SortStableFunc(found, func(a, b Session) int { return cmp.Compare(a.ID, b.ID) })
	return found, failures
}

func list(ctx context.Context, provider agent.Provider, env tracecore.Env) ([]Session, error) {
	var found []Session
	switch lister := provider.(type) {
	case agent.StoreLister:
		stored, err := lister.Stored(ctx, env)
		for _, s := range stored {
			found = append(found, Session{Session: s.Session, Provider: provider, sources: s.Sources, revision: s.Revision})
		}
		return found, err
	case agent.SessionLister:
		sessions, err := lister.Sessions(ctx, env)
		for _, s := range sessions {
			found = append(found, Session{Session: s, Provider: provider})
		}
		return found, err
	}
	return nil, nil
}

func (s Session) locate(env tracecore.Env) ([]agent.Source, error) {
	if len(s.sources) > 0 {
		return s.sources, nil
	}
	return s.Provider.Locate(s.Session, env)
}

// Fingerprint changes whenever the session does. It is "" where that cannot be told.
func (s Session) Fingerprint(env tracecore.Env) string {
	if s.revision != "" {
		return s.revision
	}
	sources, _ := s.locate(env) // Open reports a failure.
	state := ""
	for _, source := range sources {
		if info, err := os.Stat(source.Path); err == nil {
			state += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

// Open finds the session's files, or has its agent export them. The caller must call done, also after an error.
func (s Session) Open(ctx context.Context, env tracecore.Env) (transcript agent.Transcript, done func(), err error) {
	transcript.Session = s.Session
	transcript.Sources, err = s.locate(env)
	exporter, exports := s.Provider.(agent.Exporter)
	if err != nil || len(transcript.Sources) > 0 || !exports {
		return transcript, func() {}, err
	}
	dir, err := os.MkdirTemp(env.Get("TMPDIR"), "trace-")
	if err != nil {
		return transcript, func() {}, err
	}
	err = exporter.Export(ctx, transcript, env, dir)
	walkErr := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			name, _ := files.Within(dir, path)
			transcript.Sources = append(transcript.Sources, agent.Source{Name: name, Path: path})
		}
		return err
	})
	return transcript, func() { _ = os.RemoveAll(dir) }, errors.Join(err, walkErr)
}

// Each calls work with the index of each of some sessions, several at a time, until the context ends.
func Each(ctx context.Context, count int, work func(n int)) {
	const mostAtOnce = 4 // Each holds a session in memory.
	next := make(chan int)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostAtOnce) {
		workers.Go(func() {
			for n := range next {
				work(n)
			}
		})
	}
	for n := 0; n < count && ctx.Err() == nil; n++ {
		next <- n
	}
	close(next)
	workers.Wait()
}
