package session

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/stream"
)

// recorded is a session that this clone's hooks saw.
type recorded struct{ session collect.Session }

func (r recorded) fingerprint() string {
	live, _ := r.session.Live() // Reading the session reports a transcript that cannot be found.
	state := r.session.State.Model
	for _, source := range live.Sources {
		state += fileState(source.Path)
	}
	return state
}

func fileState(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintln(filepath.Base(path), info.Size(), info.ModTime().UnixNano())
}

// summary redacts only what it returns, which spares a list the scanning of each transcript.
func (r recorded) summary(ctx context.Context, redactor Redactor) (Summary, error) {
	r.session.Workspace.GitDir = "" // A summary needs no description of the repository, which would start git for each session.
	in := produce(func(out io.Writer) error { return r.session.WriteStream(ctx, out) })
	defer in.Close()
	return summarize(in, Recorded, redactor)
}

func summarize(in io.Reader, source Source, redactor Redactor) (Summary, error) {
	summary := Summary{Source: source}
	var prompts []conversation.Message
	captured := streamReading{seen: map[string]string{}}
	err := eachRecord(in, func(record stream.Record) error {
		switch record.Type {
		case stream.MaterialType:
			return captured.add(record)
		case stream.SummaryType:
			return record.Decode(&summary.Summary)
		case stream.EntryType:
			entry, err := record.Entry()
			// Decoding is most of a list's cost, and most of a transcript is tool traffic.
			if entry.Stream != agent.MainStream || bytes.Contains(entry.Entry, []byte(`"tool_use_id":`)) {
				return err
			}
			m, _ := conversation.Decode(entry.Stream, captured.resolvePointers(entry.Entry))
			restoreWordsOf(m, captured.Spec)
			if m.Prompt() != "" {
				prompts = append(prompts, m)
			}
			return err
		}
		return nil
	})
	if err != nil {
		return Summary{}, err
	}
	summary.FirstPrompt = firstPrompt(prompts, summary.Session.StartedAt)
	return redactSummary(summary, redactor)
}

func (r recorded) read(ctx context.Context, redactor Redactor, visit func(conversation.Message) error) (*Session, error) {
	raw := produce(func(out io.Writer) error { return r.session.WriteStream(ctx, out) })
	defer raw.Close()
	scratch := r.session.Workspace.SessionPath(r.session.State.ID)
	clean := produce(func(out io.Writer) error { return redactor.Stream(out, raw, scratch) })
	defer clean.Close()
	reading := streamReading{Session: Session{Summary: Summary{Source: Recorded}}, seen: map[string]string{}, visit: visit}
	if err := eachRecord(clean, reading.add); err != nil {
		return nil, err
	}
	reading.WorkDir = r.session.Workspace.Root
	if start, err := git.Find(r.session.State.Home); err == nil && start.CommonDir == r.session.Workspace.CommonDir {
		reading.WorkDir = start.Root // It may be another worktree.
	}
	return &reading.Session, nil
}

// streamReading is a session that is being read from its stream.
type streamReading struct {
	Session
	seen  map[string]string // digests by material id
	visit func(conversation.Message) error
}

func (s *streamReading) add(record stream.Record) (err error) {
	switch record.Type {
	case stream.EntryType:
		var entry stream.Entry
		entry, err = record.Entry()
		entry.Entry = s.resolvePointers(entry.Entry)
		s.addNote(entry)
		if m, ok := conversation.Decode(entry.Stream, entry.Entry); ok && err == nil {
			err = s.visit(m)
		}
	case stream.MaterialType:
		var material stream.Material
		err = record.Decode(&material)
		s.addMaterial(material)
	case stream.SummaryType:
		err = record.Decode(&s.Summary.Summary)
	case stream.WarningType:
		var warning stream.Warning
		err = record.Decode(&warning)
		s.Warnings = append(s.Warnings, warning.Text)
	}
	return err
}

// addMaterial keeps one file of a material, as a stored set does: a skill's definition, or else the first.
func (s *streamReading) addMaterial(m stream.Material) {
	i := slices.IndexFunc(m.Files, func(file stream.MaterialFile) bool { return m.Skill == nil || file.Path == "SKILL.md" })
	if i < 0 || s.seen[m.ID] != "" {
		return
	}
	file := m.Files[i]
	spec := Spec{Name: path.Base(file.Path), Data: file.Base64, Text: file.Base64 == nil}
	if spec.Text {
		spec.Data = []byte(file.Text)
	}
	spec.Spec = evidence.Spec{
		Kind: m.Kind, Role: m.Role, Title: m.Title, Description: m.Description, URI: m.URI,
		CapturedAt: m.CapturedAt, Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(spec.Data)),
	}
	if uses := m.Skill; uses != nil {
		spec.Skill = &evidence.Skill{Source: uses.Source, Invocations: uses.ByModel + uses.ByUser, ByModel: uses.ByModel, ByUser: uses.ByUser, InSubagents: uses.InSubagents}
	}
	s.seen[m.ID] = spec.Digest
	s.Specs = append(s.Specs, spec)
}

func (s *streamReading) resolvePointers(entry []byte) []byte {
	const pointer = `{"type":"chainloop.replaced",`
	if bytes.Contains(entry, []byte(pointer)) {
		for id, digest := range s.seen {
			entry = bytes.ReplaceAll(entry, fmt.Appendf(nil, `%s"material":%q}`, pointer, id), fmt.Appendf(nil, `%s"digest":%q}`, pointer, digest))
		}
	}
	return entry
}

// produce returns what write writes, and then its error. Closing the reader stops it.
func produce(write func(io.Writer) error) io.ReadCloser {
	in, out := io.Pipe()
	go func() { _ = out.CloseWithError(write(out)) }()
	return in
}

func eachRecord(in io.Reader, visit func(stream.Record) error) error {
	reader, err := stream.NewReader(in)
	for err == nil {
		var record stream.Record
		record, err = reader.Next()
		if err == nil {
			err = visit(record)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
