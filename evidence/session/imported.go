package session

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/prices"
	"github.com/trace/trace/tracecore/workspace"
)

// Imported is the source of a session that no hook saw, and that was copied from its agent's transcript.
const Imported Source = "imported"

const (
	importedVersion = 1
	// The files of an imported session. Its state is written last, and so says that the stream is whole.
	importedStream = "stream.jsonl"
	importedState  = "session.json"
)

// importState describes an imported session. It holds no text of the conversation.
type importState struct {
	Version     int    `json:"version"`
	ID          string `json:"id"`
	Home        string `json:"home,omitempty"`
	Fingerprint string `json:"fingerprint"`
	Spending
}

func importedPath(w workspace.Workspace, id string, elem ...string) string {
	return w.Private(append([]string{"imported", "sessions", workspace.SafeName(id)}, elem...)...)
}

// Import keeps a redacted copy of a session, unless the one that is there is up to date. The copy is never shared.
func Import(ctx context.Context, w workspace.Workspace, from past.Session, redactor Redactor) error {
	var kept importState
	err := workspace.ReadJSON(importedPath(w, from.ID, importedState), importedVersion, &kept)
	fingerprint := from.Fingerprint(w.Env)
	switch {
	case errors.Is(err, workspace.ErrNewer):
		return err
	case w.Withheld(from.ID) != "" || (fingerprint != "" && kept.Fingerprint == fingerprint):
		return nil
	}
	transcript, done, err := from.Open(ctx, w.Env)
	defer done()
	if err != nil || len(transcript.Sources) == 0 {
		return err
	}
	state := importState{Version: importedVersion, ID: from.ID, Home: from.Home, Fingerprint: fingerprint}
	state.Spending, err = spendingOf(ctx, from.Provider, transcript)
	if err != nil {
		return err
	}
	raw := produce(func(out io.Writer) error { return collect.WritePast(ctx, out, from.Provider, transcript, w.Env) })
	defer raw.Close()
	if err := writeRedacted(importedPath(w, from.ID), raw, redactor); err != nil {
		return err
	}
	return workspace.WriteJSON(importedPath(w, from.ID, importedState), state)
}

// writeRedacted replaces the stream in a folder, in one step.
func writeRedacted(dir string, raw io.Reader, redactor Redactor) error {
	scratch := filepath.Join(dir, "scratch")
	if err := os.MkdirAll(scratch, files.PrivateDir); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	file, err := os.OpenFile(filepath.Join(scratch, importedStream), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, files.PrivateFile)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err := errors.Join(redactor.Stream(out, raw, scratch), out.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, importedStream))
}

// ImportedIn is the store of the sessions that [Import] kept.
func ImportedIn(w workspace.Workspace) Store { return importedStore{w} }

type importedStore struct{ w workspace.Workspace }

func (s importedStore) ids(context.Context) ([]string, error) {
	states, _ := fs.Glob(os.DirFS(s.w.Private("imported", "sessions")), "*/"+importedState) // It is absent until the first import.
	var ids []string
	for _, state := range states {
		if id := filepath.Dir(state); s.w.Withheld(id) != workspace.Forgotten {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (s importedStore) find(_ context.Context, id string) (holder, error) {
	if fileState(importedPath(s.w, id, importedState)) == "" || s.w.Withheld(id) == workspace.Forgotten {
		return nil, ErrUnknown
	}
	return imported{s.w, id}, nil
}

type imported struct {
	w  workspace.Workspace
	id string
}

func (i imported) fingerprint() string { return fileState(importedPath(i.w, i.id, importedState)) }

func (i imported) state() (importState, error) {
	var state importState
	err := workspace.ReadJSON(importedPath(i.w, i.id, importedState), importedVersion, &state)
	return state, err
}

func (i imported) spending(context.Context) (Spending, error) {
	state, err := i.state()
	return state.Spending, err
}

func (i imported) summary(_ context.Context, redactor Redactor) (Summary, error) {
	file, err := os.Open(importedPath(i.w, i.id, importedStream))
	if err != nil {
		return Summary{}, err
	}
	defer file.Close()
	summary, err := summarize(file, Imported, redactor)
	state, stateErr := i.state()
	i.reprice(&summary, state)
	return summary, cmp.Or(err, stateErr)
}

// reprice takes today's prices in place of those at the import.
func (i imported) reprice(summary *Summary, state importState) {
	table, _ := prices.Load(i.w.Env) // The reader warns of a bad file.
	if summary.Usage != nil {
		summary.Usage.CostUSD = math.Round(state.Total(table).CostUSD*1e4) / 1e4
	}
}

// read redacts again, since the rules may have grown.
func (i imported) read(_ context.Context, redactor Redactor, visit func(conversation.Message) error) (*Session, error) {
	state, err := i.state()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(importedPath(i.w, i.id, importedStream))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	clean := produce(func(out io.Writer) error { return redactor.Stream(out, file, importedPath(i.w, i.id)) })
	defer clean.Close()
	reading := streamReading{Session: Session{Summary: Summary{Source: Imported}}, seen: map[string]string{}, visit: visit}
	if err := eachRecord(clean, reading.add); err != nil {
		return nil, err
	}
	reading.WorkDir = state.Home
	i.reprice(&reading.Summary, state)
	return &reading.Session, nil
}
