package sessions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/publish"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/share"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrUnknown means that this clone holds nothing of a session, though a commit record may name it.
var ErrUnknown = errors.New("no such session here")

// holder is one place that holds a session.
type holder interface {
	// fingerprint changes whenever the summary may, and is cheap.
	fingerprint() string
	summary(context.Context, *redact.Redactor) (Summary, error)
	load(context.Context, *redact.Redactor) (*Session, error)
}

// Store finds the sessions of one workspace. It is not safe for concurrent use.
type Store struct {
	// Progress, if set, is told how many sessions have been summarised.
	Progress func(sessions int)

	w        workspace.Workspace
	redactor func() (*redact.Redactor, error)
	cache    func() *cache
	shared   map[string]string // the commit of each fetched set
	objects  *attribution.Repository
	warnings []string
}

// Open returns the store of a workspace. It reads nothing yet. The caller must call Close.
func Open(w workspace.Workspace) *Store {
	return &Store{
		w:        w,
		objects:  attribution.Open(w),
		redactor: sync.OnceValues(func() (*redact.Redactor, error) { return publish.Redactor(w) }),
		cache:    sync.OnceValue(func() *cache { return openCache(w) }),
	}
}

// Close ends the git process that reads shared sets, if there is one.
func (s *Store) Close() error { return s.objects.Close() }

// Redactor returns the redactor that the sessions go through.
func (s *Store) Redactor() (*redact.Redactor, error) { return s.redactor() }

// Warnings names the sessions that could not be read, and why.
func (s *Store) Warnings() []string { return s.warnings }

func (s *Store) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, text) {
		s.warnings = append(s.warnings, text)
	}
}

// List returns every session, newest first.
func (s *Store) List(ctx context.Context) ([]Summary, error) {
	if _, err := s.redactor(); err != nil {
		return nil, err
	}
	names := s.names(ctx)
	s.cache().keepOnly(names)
	return slices.SortedFunc(maps.Values(s.Summaries(ctx, names)), func(a, b Summary) int {
		return cmp.Or(b.Session.StartedAt.Compare(a.Session.StartedAt), cmp.Compare(a.Session.ID, b.Session.ID))
	}), ctx.Err()
}

// Summaries describes those of the sessions that this clone holds. It reads only the ones that changed since it last did.
func (s *Store) Summaries(ctx context.Context, ids []string) map[string]Summary {
	found := map[string]Summary{}
	for i, id := range ids {
		for place := range s.holders(ctx, id) {
			summary, err := s.summary(ctx, id, place)
			if err == nil {
				found[id] = summary
				break
			}
			s.warn("session %s: %v", id, err)
		}
		if s.Progress != nil {
			s.Progress(i + 1)
		}
	}
	if len(ids) > 0 {
		s.cache().save()
	}
	return found
}

func (s *Store) summary(ctx context.Context, id string, place holder) (Summary, error) {
	state := place.fingerprint()
	if summary, ok := s.cache().get(id, state); ok {
		return summary, nil
	}
	redactor, err := s.redactor()
	if err != nil {
		return Summary{}, err
	}
	summary, err := place.summary(ctx, redactor)
	if err == nil {
		s.cache().put(id, state, summary)
	}
	return summary, err
}

// Resolve returns the id that starts with a prefix, if only one does.
func (s *Store) Resolve(ctx context.Context, prefix string) (string, error) {
	for range s.holders(ctx, prefix) {
		return prefix, nil
	}
	matches := slices.DeleteFunc(s.names(ctx), func(name string) bool { return prefix == "" || !strings.HasPrefix(name, prefix) })
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("%w: %q (trace sessions lists them)", ErrUnknown, prefix)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%d sessions start with %q: give more of the id (trace sessions lists them)", len(matches), prefix)
}

// Load reads a whole session from the first place that has it in good order.
func (s *Store) Load(ctx context.Context, id string) (*Session, error) {
	var failure error
	for place := range s.holders(ctx, id) {
		redactor, err := s.redactor()
		if err != nil {
			return nil, err
		}
		session, err := place.load(ctx, redactor)
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("session %s: %w", id, err))
			continue
		}
		session.FirstPrompt = headline(firstPrompt(session.Messages, session.Session.StartedAt))
		return session, nil
	}
	return nil, cmp.Or(failure, fmt.Errorf("%w: %q (trace sessions lists them)", ErrUnknown, id))
}

// holders yields the places that have a session, the freshest first.
func (s *Store) holders(ctx context.Context, id string) iter.Seq[holder] {
	return func(yield func(holder) bool) {
		if ctx.Err() != nil {
			return
		}
		session, err := recording.Session(s.w, id)
		if err == nil && !yield(recorded{session}) {
			return
		}
		if err != nil && !errors.Is(err, recording.ErrUnknownSession) {
			s.warn("session %s: %v", id, err)
		}
		files := os.DirFS(s.w.EvidenceDir(id))
		if statement, err := fs.ReadFile(files, "statement.json"); err == nil {
			open := func() (*evidence.Set, error) { return evidence.Open(files) }
			if !yield(stored{open, Stored, fmt.Sprintf("%x", sha256.Sum256(statement))}) {
				return
			}
		}
		if commit := s.sharedSets(ctx)[id]; commit != "" {
			yield(stored{func() (*evidence.Set, error) { return s.openShared(ctx, id, commit) }, Shared, commit})
		}
	}
}

func (s *Store) sharedSets(ctx context.Context) map[string]string {
	if s.shared == nil && s.w.InGit() {
		var err error
		s.shared, err = share.Sets(ctx, s.w)
		if err != nil {
			s.warn("the shared sessions cannot be listed: %v", err)
		}
	}
	return s.shared
}

func (s *Store) openShared(ctx context.Context, id, commit string) (*evidence.Set, error) {
	set, err := share.OpenSet(ctx, s.objects, commit)
	if err == nil && set.Document.Session.ID != id {
		return nil, errors.New("its shared set belongs to another session")
	}
	return set, err
}

// names returns the sorted ids of the sessions. A stored set goes by the name of its folder, which is its id if that is a file name.
func (s *Store) names(ctx context.Context) []string {
	var names []string
	taken := map[string]bool{}
	add := func(name string) {
		if folder := workspace.SafeName(name); !taken[folder] {
			taken[folder] = true
			names = append(names, name)
		}
	}
	states, err := s.w.Sessions()
	if err != nil {
		s.warn("%v", err)
	}
	for _, state := range states {
		add(state.ID)
	}
	folders, _ := os.ReadDir(s.w.EvidenceRoot()) // It is absent until the first push.
	for _, folder := range folders {
		if folder.IsDir() {
			add(folder.Name())
		}
	}
	for id := range s.sharedSets(ctx) {
		add(id)
	}
	slices.Sort(names)
	return names
}
