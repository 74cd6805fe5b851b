// Package collect gathers what a session's evidence is made of, and writes it
// as a session stream.
//
// Hooks pass every event to [Session.Observe], which keeps a private copy of
// the transcript, the specs that the agent captured and the skills that it
// used. [Session.WriteStream] turns those into a stream, and [WriteTranscript]
// does the same for any transcript file, with no set-up. Nothing here is
// redacted yet.
//
// The package knows agents only through [agent.Provider], and is light enough
// to link into a hook.
package collect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Session is one recorded session. Its methods are safe from many processes at once.
type Session struct {
	Workspace workspace.Workspace
	Provider  agent.Provider
	State     workspace.Session
}

// Observe keeps what the evidence needs of one event, and returns the text for
// the model, if any. The text is good even when there is an error. An event of
// an ordinary tool call touches no file.
func (s Session) Observe(ctx context.Context, event agent.Event) (modelContext string, err error) {
	if s.withheld() {
		return "", nil
	}
	keepErr := s.keep(event.Keep)
	if dir := loadedSkill(event.Call); dir != "" {
		keepErr = errors.Join(keepErr, s.snapshotSkill(dir, atUse))
	}
	switch event.Kind {
	case agent.SessionStart, agent.Prompt:
		modelContext, err = s.askForSpecs(ctx, event)
	case agent.TurnEnd, agent.SubagentEnd, agent.BeforeCompact, agent.SessionEnd:
		err = s.locked(ctx, func() error {
			// Captures go first: an agent gives its last hook little time.
			err := s.keepCaptures()
			if err == nil && event.Kind == agent.SessionEnd {
				err = s.specFolder().remove()
			}
			return errors.Join(err, s.extendCopy(ctx, compareEnds), s.snapshotNewSkills(ctx))
		})
	}
	return modelContext, errors.Join(keepErr, err)
}

// Transcript brings our copy of the transcript up to date, at a cost that
// follows the new bytes, and returns it. With an error, it still returns what
// was copied before.
func (s Session) Transcript(ctx context.Context) (agent.Transcript, error) {
	if s.withheld() {
		return s.copied()
	}
	err := s.locked(ctx, func() error { return s.extendCopy(ctx, compareEnds) })
	transcript, listErr := s.copied()
	return transcript, errors.Join(err, listErr)
}

// Live returns the agent's own files and the records that hooks kept. It copies nothing.
func (s Session) Live() (agent.Transcript, error) {
	sources, err := s.Provider.Locate(s.State.Session, s.Workspace.Env)
	kept := s.path(copyDir, agent.KeptSource)
	if _, statErr := os.Stat(kept); statErr == nil {
		sources = append(sources, agent.Source{Name: agent.KeptSource, Path: kept})
	}
	return agent.Transcript{Session: s.State.Session, Sources: sources}, err
}

// Adopt gives a clone that a session has just reached what only the earlier
// hooks saw: kept records, notes, captures and skills. It replaces nothing.
func Adopt(to, from workspace.Workspace, id string) error {
	if why := from.Withheld(id); why != "" {
		return to.Withhold(id, why)
	}
	sources, err := listSources(from.SessionPath(id))
	for _, source := range sources {
		top, _, _ := strings.Cut(source.Name, "/")
		if source.Name != copyDir+"/"+agent.KeptSource && top != notesFile && top != capturesDir && top != skillsDir {
			continue
		}
		target := to.SessionPath(id, source.Name)
		info, statErr := os.Stat(source.Path)
		if _, held := os.Stat(target); held != nil && statErr == nil {
			err = errors.Join(err, appendRange(target, source.Path, 0, info.Size(), info.ModTime()))
		}
	}
	return err
}

func (s Session) path(elem ...string) string { return s.Workspace.SessionPath(s.State.ID, elem...) }

func (s Session) locked(ctx context.Context, work func() error) error {
	unlock, err := files.Lock(ctx, s.path("collect.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func (s Session) keep(records []json.RawMessage) error {
	if len(records) == 0 {
		return nil
	}
	return appendLines(filepath.Join(s.path(copyDir), agent.KeptSource), records...)
}

// appendLines adds whole lines in one write.
func appendLines(path string, records ...json.RawMessage) error {
	// The leading line end closes a line that a killed writer left torn.
	lines := bytes.NewBufferString("\n")
	var invalid error
	for _, record := range records {
		invalid = errors.Join(invalid, json.Compact(lines, record))
		lines.WriteByte('\n')
	}
	return errors.Join(invalid, files.Append(path, lines.Bytes()))
}
