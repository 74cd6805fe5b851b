package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/workspace"
)

// Store is one kind of place that holds sessions.
type Store interface {
	// ids may return some ids with an error about others.
	ids(ctx context.Context) ([]string, error)
	// find gives [ErrUnknown] for a session that is not there.
	find(ctx context.Context, id string) (holder, error)
}

// holder is one copy of a session.
type holder interface {
	// fingerprint changes whenever the summary may, and is cheap.
	fingerprint() string
	summary(context.Context, Redactor) (Summary, error)
	read(context.Context, Redactor, func(conversation.Message) error) (*Session, error)
}

// RecordedIn is the store of the sessions that a workspace's hooks saw. Provider finds an agent by its name.
func RecordedIn(w workspace.Workspace, provider func(name string) (agent.Provider, error)) Store {
	return recordedStore{w, provider}
}

type recordedStore struct {
	w        workspace.Workspace
	provider func(name string) (agent.Provider, error)
}

func (s recordedStore) ids(context.Context) ([]string, error) {
	states, err := s.w.Sessions()
	var ids []string
	for _, state := range states {
		if s.w.Withheld(state.ID) != workspace.Forgotten {
			ids = append(ids, state.ID)
		}
	}
	return ids, err
}

func (s recordedStore) find(_ context.Context, id string) (holder, error) {
	state, err := s.w.Session(id)
	if errors.Is(err, fs.ErrNotExist) || s.w.Withheld(id) == workspace.Forgotten {
		return nil, ErrUnknown
	}
	if err != nil {
		return nil, err
	}
	provider, err := s.provider(state.Agent)
	return recorded{collect.Session{Workspace: s.w, Provider: provider, State: state}}, err
}

// StoredIn is the store of the evidence sets in a workspace's trace directory.
func StoredIn(w workspace.Workspace) Store { return folderStore{w} }

type folderStore struct{ w workspace.Workspace }

// ids gives the name of each set's folder, which is its id if that is a file name.
func (s folderStore) ids(context.Context) ([]string, error) {
	folders, _ := os.ReadDir(s.w.EvidenceRoot()) // It is absent until the first push.
	var ids []string
	for _, folder := range folders {
		if folder.IsDir() {
			ids = append(ids, folder.Name())
		}
	}
	return ids, nil
}

func (s folderStore) find(_ context.Context, id string) (holder, error) {
	folder := os.DirFS(s.w.EvidenceDir(id))
	statement, err := fs.ReadFile(folder, evidence.StatementFile)
	if err != nil {
		return nil, ErrUnknown
	}
	open := func() (*evidence.Set, error) { return evidence.Open(folder) }
	return stored{open: open, source: Stored, state: fmt.Sprintf("%x", sha256.Sum256(statement))}, nil
}

// Sets is a store of other people's evidence sets, which only claim to be redacted.
type Sets struct {
	// List names the present version of each set, by session. It is called for every lookup.
	List func(ctx context.Context) (map[string]string, error)
	Open func(ctx context.Context, version string) (*evidence.Set, error)
}

func (s Sets) ids(ctx context.Context) ([]string, error) {
	versions, err := s.List(ctx)
	if err != nil {
		err = fmt.Errorf("the shared sessions cannot be listed: %w", err)
	}
	return slices.Sorted(maps.Keys(versions)), err
}

func (s Sets) find(ctx context.Context, id string) (holder, error) {
	versions, err := s.List(ctx)
	version := versions[id]
	if version == "" {
		return nil, cmp.Or(err, ErrUnknown)
	}
	open := func() (*evidence.Set, error) {
		set, err := s.Open(ctx, version)
		if err == nil && set.Document.Session.ID != id {
			return nil, errors.New("its shared set belongs to another session")
		}
		return set, err
	}
	return stored{open: open, source: Shared, state: version}, nil
}
