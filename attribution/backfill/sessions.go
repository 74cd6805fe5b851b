package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/workspace"
)

const stateVersion = 1

// state lets a later run do only what is new. Losing it costs only time.
type state struct {
	Version int `json:"version"`
	// Sessions go by a digest of their transcript's path and id, as most belong to other repositories.
	Sessions  map[string]sessionState `json:"sessions"`
	Examined  []string                `json:"examined"`
	Checkouts []string                `json:"checkouts"`
}

type sessionState struct {
	Fingerprint string    `json:"fingerprint"`
	Ours        bool      `json:"ours,omitempty"`
	First       time.Time `json:"first,omitzero"`
	Last        time.Time `json:"last,omitzero"`
	// Names holds a digest of the name of each file that it edited.
	Names []uint32 `json:"names,omitempty"`
}

func nameOf(file string) uint32 { return crc32.ChecksumIEEE([]byte(path.Base(filepath.ToSlash(file)))) }

// session is one of this machine's, as far as this run has read it.
type session struct {
	past.Session
	sessionState
	key           string
	changed, read bool
	edits         []edit
}

// replay reads the sessions that changed, and those that share a file with them or with a new commit.
func (r *run) replay(ctx context.Context) error {
	var saved state
	if err := workspace.ReadJSON(dir(r.ws, "state.json"), stateVersion, &saved); errors.Is(err, workspace.ErrNewer) {
		return err
	}
	spool, err := newSpool(r.ws.Env.Get("TMPDIR"))
	if err != nil {
		return err
	}
	defer spool.close()
	p := &replayer{
		run: r, spool: spool, folders: newCheckouts(ctx, r.ws),
		texts: map[string]text{}, states: map[string]map[string][]lineState{}, found: claims{},
	}
	for _, root := range saved.Checkouts {
		p.folders.roots[root] = true
	}
	sessions := p.list(saved)
	p.read(ctx, sessions, func(s *session) bool { return s.changed })
	if first, _ := span(sessions); !first.IsZero() {
		saved.Examined, err = p.replayAll(ctx, sessions, first, saved.Examined)
	} else {
		p.sort(ctx, sessions)
	}
	if err == nil && !r.DryRun && r.Keep != nil {
		err = r.Keep(r.result.Sessions)
	}
	if err == nil {
		err = r.write(ctx, inferred.Replayed, p.found)
	}
	r.result.Replayed = p.found.count()
	if err != nil || r.DryRun {
		return err
	}
	// The state comes last: what it calls done is stored.
	next := state{Version: stateVersion, Sessions: map[string]sessionState{}, Examined: saved.Examined, Checkouts: slices.Sorted(maps.Keys(p.folders.roots))}
	for _, s := range sessions {
		next.Sessions[s.key] = s.sessionState
	}
	return workspace.WriteJSON(dir(r.ws, "state.json"), next)
}

func (p *replayer) list(saved state) []*session {
	var sessions []*session
	for _, found := range p.Sessions {
		if p.ws.Withheld(found.ID) != "" {
			continue
		}
		s := &session{Session: found, key: digest(found.Transcript + found.ID)}
		s.sessionState = saved.Sessions[s.key]
		now := found.Fingerprint(p.ws.Env)
		s.changed = now == "" || digest(now) != s.sessionState.Fingerprint
		s.sessionState.Fingerprint = digest(now)
		sessions = append(sessions, s)
	}
	return sessions
}

func digest(text string) string { return fmt.Sprintf("%x", lines.Sum(text)) }

// read puts the edits of the wanted sessions into the spool. One that cannot be read costs a warning.
func (p *replayer) read(ctx context.Context, sessions []*session, wanted func(*session) bool) {
	unread := slices.DeleteFunc(slices.Clone(sessions), func(s *session) bool { return s.read || !wanted(s) })
	var lock sync.Mutex
	done := 0
	past.Each(ctx, len(unread), func(n int) {
		s := unread[n]
		err := p.readOne(ctx, s)
		lock.Lock()
		defer lock.Unlock()
		if err != nil && ctx.Err() == nil {
			s.sessionState.Fingerprint = ""
			p.warnings.Add(fmt.Errorf("session %s of %s is left out: %w", s.ID, s.Agent, err))
		}
		done++
		p.Progress("Reading transcripts", done)
	})
}

func (p *replayer) readOne(ctx context.Context, s *session) error {
	s.read = true
	transcript, done, err := s.Open(ctx, p.ws.Env)
	defer done()
	if err != nil {
		return err
	}
	calls, err := past.Calls(ctx, s.Provider, transcript)
	if err != nil {
		return err
	}
	changes := allChanges(s.Session.Session, calls)
	if err := addShown(ctx, s.Provider, transcript, changes); err != nil {
		return err
	}
	s.edits, err = p.spool.put(changes)
	for _, e := range s.edits {
		s.Names = append(s.Names, nameOf(e.file), nameOf(cmp.Or(e.movedTo, e.file)))
		s.First = earliest(s.First, e.at)
		if e.at.After(s.Last) {
			s.Last = e.at
		}
	}
	slices.Sort(s.Names)
	s.Names = slices.Compact(s.Names)
	return err
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// span returns the times of the first and the last edit.
func span(sessions []*session) (first, last time.Time) {
	for _, s := range sessions {
		first = earliest(first, s.First)
		if s.Last.After(last) {
			last = s.Last
		}
	}
	return first, last
}

// sort finds this repository's sessions: those that began in a checkout, or edited a file in one.
func (p *replayer) sort(ctx context.Context, sessions []*session) {
	var ours []*session
	for _, s := range sessions {
		inCheckout := func(e edit) bool { return p.folders.holds(ctx, filepath.Dir(e.file)) }
		s.Ours = s.Ours || p.folders.holds(ctx, s.Home) || slices.ContainsFunc(s.edits, inCheckout)
		if !s.Ours {
			continue
		}
		ours = append(ours, s)
		p.result.Sessions = append(p.result.Sessions, s.Session)
		if s.changed {
			p.result.Fresh++
		}
	}
	p.result.First, p.result.Last = span(ours)
}

// replayAll returns the commits that need no second look until a session changes.
func (p *replayer) replayAll(ctx context.Context, sessions []*session, first time.Time, examined []string) ([]string, error) {
	var err error
	p.history, err = p.readHistory(ctx, first.Add(-maxAge))
	if err != nil {
		return nil, err
	}
	inRange, err := p.inRange(ctx, first)
	if err != nil {
		return nil, err
	}
	mine := slices.DeleteFunc(slices.Clone(inRange), func(c *commit) bool { return !c.mine })
	isNew, stale := staleNames(mine, examined, sessions)
	p.read(ctx, sessions, func(s *session) bool {
		return slices.ContainsFunc(s.Names, func(name uint32) bool { return stale[name] })
	})
	var edits []edit
	for _, s := range sessions {
		edits = append(edits, s.edits...)
	}
	if err := p.discover(ctx, edits); err != nil {
		return nil, err
	}
	p.sort(ctx, sessions)
	p.countAuthors(inRange)
	var ids, all []string
	for _, c := range mine {
		all = append(all, c.id)
		affected := isNew[c.id] || slices.ContainsFunc(c.paths, func(path string) bool { return stale[nameOf(path)] })
		if affected && !p.result.First.IsZero() && c.follows(p.result.First) {
			ids = append(ids, c.id)
		}
	}
	if err := p.readCommits(ctx, ids, isNew); err != nil {
		return nil, err
	}
	sorted := p.byPlace(edits)
	for n, path := range slices.Sorted(maps.Keys(sorted)) {
		if !stale[nameOf(path)] {
			continue
		}
		if err := p.replayPath(ctx, path, sorted[path]); err != nil {
			return nil, err
		}
		p.Progress("Replaying files", n+1)
	}
	return all, nil
}

func (p *replayer) countAuthors(commits []*commit) {
	for _, c := range commits {
		switch {
		case !c.follows(p.result.First):
		case c.mine:
			p.result.Own++
		default:
			p.result.Others++
		}
	}
}

// inRange returns the commits of the range, from a time on.
func (p *replayer) inRange(ctx context.Context, since time.Time) ([]*commit, error) {
	after := fmt.Sprintf("--since=@%d +0000", max(1, since.Add(-maxAge).Unix()))
	listed, err := p.objects.Git(ctx, slices.Concat([]string{"rev-list", after}, p.Revs, []string{"--"})...)
	inRange := map[string]bool{}
	for id := range strings.FieldsSeq(listed) {
		inRange[id] = true
	}
	return slices.DeleteFunc(slices.Clone(p.history.commits), func(c *commit) bool {
		return !inRange[c.id] || !c.follows(since)
	}), err
}

// staleNames returns the commits that are new, and the names of the files that they or the changed sessions touch.
func staleNames(commits []*commit, examined []string, sessions []*session) (isNew map[string]bool, stale map[uint32]bool) {
	isNew = map[string]bool{}
	stale = map[uint32]bool{}
	slices.Sort(examined)
	for _, c := range commits {
		if _, seen := slices.BinarySearch(examined, c.id); seen {
			continue
		}
		isNew[c.id] = true
		for _, path := range c.paths {
			stale[nameOf(path)] = true
		}
	}
	for _, s := range sessions {
		for _, name := range s.Names {
			stale[name] = stale[name] || s.changed
		}
	}
	return isNew, stale
}
