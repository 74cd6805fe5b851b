package evidence

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/stream"
)

// resultsLeftOut is the warning by which a set says that [Set.WithoutResults] made it.
const resultsLeftOut = "Its author shared only prompts, replies and calls. Tool results, thinking, attached files, images, specs and skills were left out."

const resultPlaceholder = "[tool result left out]"

// WithoutResults writes into dir an unsigned set that has only the prompts, replies and calls of this one.
func (s *Set) WithoutResults(ctx context.Context, dir string) error {
	if !s.Redacted {
		return ErrUnredacted
	}
	var buffer bytes.Buffer
	out := stream.NewWriter(&buffer)
	doc := s.Document
	err := errors.Join(out.Header(doc.Agent.Name, doc.Session.ID), s.Entries(func(entry stream.Entry) error {
		m, ok := spoken(entry)
		if !ok {
			return ctx.Err()
		}
		data, err := agent.Marshal(m)
		if err != nil {
			return err
		}
		return out.Entry(entry.Stream, data)
	}))
	git, stamp, originErr := s.origin()
	err = errors.Join(err, originErr, out.Write(stream.SummaryType, doc.Summary), out.Write(stream.GitType, git))
	if doc.Changes != nil {
		changes := stream.Changes{Code: *doc.Changes}
		for _, commit := range doc.Git.Commits {
			id, subject, _ := strings.Cut(commit, " ")
			changes.Commits = append(changes.Commits, stream.CommitRef{ID: id, Subject: subject})
		}
		err = errors.Join(err, out.Write(stream.ChangesType, changes))
	}
	for _, text := range append([]string{resultsLeftOut}, doc.Warnings...) {
		err = errors.Join(err, out.Write(stream.WarningType, stream.Warning{Text: text}))
	}
	err = errors.Join(err, out.Write(stream.EndType, stream.End{Redaction: &stamp}))
	if err != nil {
		return err
	}
	return Assemble(ctx, &buffer, dir, Options{})
}

// spoken builds a message anew from the parts that may stay, since agents repeat a result under keys of their own.
func spoken(entry stream.Entry) (agent.Message, bool) {
	m, ok := conversation.Decode(entry.Stream, entry.Entry)
	var kept agent.Blocks
	for _, block := range m.Body.Content {
		switch {
		case block.Type == agent.ToolResultBlock:
			content := agent.Blocks{{Type: agent.TextBlock, Text: resultPlaceholder}}
			kept = append(kept, agent.Block{Type: block.Type, ToolUseID: block.ToolUseID, IsError: block.IsError, Content: content})
		case block.Type == agent.ToolUseBlock:
			kept = append(kept, agent.Block{Type: block.Type, ID: block.ID, Name: block.Name, Input: block.Input})
		case block.Type == agent.TextBlock && m.Type == agent.Assistant:
			kept = append(kept, agent.Block{Type: block.Type, Text: block.Text})
		}
	}
	if prompt := m.Prompt(); prompt != "" {
		kept = append(kept, agent.Block{Type: agent.TextBlock, Text: prompt})
	}
	m.Body.Content = kept
	return m.Message, ok && len(kept) > 0
}

// origin reads back from the statement what the git record and the stamp of redaction gave it.
func (s *Set) origin() (stream.Git, stream.Redaction, error) {
	var parsed struct {
		Subject []struct {
			Name        string `json:"name"`
			Annotations struct {
				Name    string          `json:"author.name"`
				Email   string          `json:"author.email"`
				Date    string          `json:"date"`
				Message string          `json:"message"`
				Remotes []stream.Remote `json:"remotes"`
			} `json:"annotations"`
		} `json:"subject"`
		Predicate struct {
			Materials []struct {
				Annotations struct {
					Count int    `json:"chainloop.material.redaction.count,string"`
					Rules string `json:"chainloop.material.redaction.rules"`
				} `json:"annotations"`
			} `json:"materials"`
		} `json:"predicate"`
	}
	err := json.Unmarshal(s.Statement, &parsed)
	git := stream.Git{Repository: s.Document.Git.Repository, Branch: s.Document.Git.Branch, WorkDir: s.Document.Git.WorkDir}
	for _, subject := range parsed.Subject {
		if a := subject.Annotations; subject.Name == headSubject {
			git.Head = &stream.Commit{ID: s.Head, AuthorName: a.Name, AuthorEmail: a.Email, Date: a.Date, Message: a.Message}
			git.Remotes = a.Remotes
		}
	}
	var stamp stream.Redaction
	for _, material := range parsed.Predicate.Materials {
		if a := material.Annotations; a.Rules != "" {
			stamp = stream.Redaction{Count: a.Count, Rules: strings.Split(a.Rules, ",")}
		}
	}
	return git, stamp, err
}
