package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/stream"
)

// stored is an evidence set, of this clone or of a teammate.
type stored struct {
	open   func() (*evidence.Set, error)
	source Source
	state  string
}

func (s stored) fingerprint() string { return s.state }

var errEnough = errors.New("enough was read")

func (s stored) summary(_ context.Context, redactor Redactor) (Summary, error) {
	set, err := s.open()
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Summary: set.Document.Summary, Source: s.source}
	var prompts []conversation.Message
	err = set.Entries(func(entry stream.Entry) error {
		m, _ := conversation.Decode(entry.Stream, entry.Entry)
		restoreWordsOf(m, func(digest string) (Spec, bool) { return findSpec(set, digest) })
		if m.Prompt() != "" {
			prompts = append(prompts, m)
			if !isBefore(m, summary.Session.StartedAt) {
				return errEnough
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return Summary{}, err
	}
	summary.FirstPrompt = firstPrompt(prompts, summary.Session.StartedAt)
	return redactSummary(summary, redactor)
}

func (s stored) read(ctx context.Context, redactor Redactor, visit func(conversation.Message) error) (*Session, error) {
	set, err := s.open()
	if err != nil {
		return nil, err
	}
	// A teammate's set only claims to be redacted.
	document := set.Document
	clean := set.Redacted && s.source != Shared
	if !clean {
		document.Changes = nil
		document, err = redactValue(document, redactor)
		if err != nil {
			return nil, err
		}
	}
	session := &Session{Summary: Summary{Summary: document.Summary, Source: s.source}, Warnings: document.Warnings, WorkDir: document.Git.WorkDir}
	session.Session.ID = set.Document.Session.ID
	for i, described := range document.Specs {
		described.Digest = set.Document.Specs[i].Digest
		spec, err := readSpec(set, described)
		if err != nil {
			return nil, err
		}
		if !clean && spec.Text {
			spec.Data = []byte(redactor.Text(string(spec.Data)))
			spec.Name = redactor.Text(spec.Name)
		}
		session.Specs = append(session.Specs, spec)
	}
	return session, set.Entries(func(entry stream.Entry) error {
		if !clean {
			entry.Entry = redactor.JSON(entry.Entry)
		}
		session.addNote(entry)
		m, ok := conversation.Decode(entry.Stream, entry.Entry)
		if !ok || ctx.Err() != nil {
			return ctx.Err()
		}
		return visit(m)
	})
}

// findSpec passes over a spec that cannot be read. Reading the whole session reports it.
func findSpec(set *evidence.Set, digest string) (Spec, bool) {
	i := slices.IndexFunc(set.Document.Specs, func(spec evidence.Spec) bool { return spec.Digest == digest })
	if i < 0 {
		return Spec{}, false
	}
	spec, err := readSpec(set, set.Document.Specs[i])
	return spec, err == nil
}

func readSpec(set *evidence.Set, described evidence.Spec) (Spec, error) {
	data, err := set.ReadMaterial(described.Digest)
	if err != nil {
		return Spec{}, err
	}
	i := slices.IndexFunc(set.Materials, func(m evidence.Material) bool { return m.Digest == described.Digest })
	return Spec{Spec: described, Name: set.Materials[i].File, Data: data, Text: utf8.Valid(data) && !bytes.Contains(data, []byte{0})}, nil
}

func redactSummary(summary Summary, redactor Redactor) (Summary, error) {
	clean, err := redactValue(summary, redactor)
	clean.Session.ID = summary.Session.ID
	clean.FirstPrompt = headline(clean.FirstPrompt)
	return clean, err
}

func redactValue[T any](value T, redactor Redactor) (clean T, err error) {
	data, err := agent.Marshal(value)
	if err == nil {
		data = redactor.JSON(data)
		err = json.Unmarshal(data, &clean)
	}
	return clean, err
}
