package lsp

import (
	"context"
	"path/filepath"
	"slices"

	"go.lsp.dev/uri"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// shelf holds the open documents with their owners, which it works out again only after a change.
type shelf struct {
	life      context.Context
	console   console.Console
	documents map[uri.URI]*document
	checkouts map[string]*checkout // by root
}

type document struct {
	text string
	// checkout is nil for a file that has no owners, and until the first question.
	checkout *checkout
	located  bool
	path     string
	// file holds for as long as stamp is the checkout's.
	file  project.Annotated
	stamp string
}

type checkout struct {
	source *project.Project
	stamp  string
	// announced is the stamp that the editor's marks are known to follow.
	announced string
	// traced is false in a repository that neither records nor has records, where we stay silent.
	traced   bool
	sessions *sessions
}

func newShelf(life context.Context, c console.Console) *shelf {
	return &shelf{life: life, console: c, documents: map[uri.URI]*document{}, checkouts: map[string]*checkout{}}
}

func (s *shelf) put(address uri.URI, text string) {
	if s.documents[address] == nil {
		s.documents[address] = &document{}
	}
	s.documents[address].text = text
	s.documents[address].stamp = ""
}

// remove also frees the sessions that no open document needs.
func (s *shelf) remove(address uri.URI) {
	delete(s.documents, address)
	var needed []string
	for _, d := range s.documents {
		needed = append(needed, sessionsOf(d.file)...)
	}
	for _, c := range s.checkouts {
		c.sessions.keepOnly(needed)
	}
}

func (s *shelf) close() {
	for _, c := range s.checkouts {
		_ = c.source.Close() // All has been read.
	}
}

// changed reports whether any repository has, since the last call.
func (s *shelf) changed() (changed bool) {
	for _, c := range s.checkouts {
		stamp := c.source.Stamp(s.life)
		changed = changed || stamp != c.announced
		c.announced = stamp
	}
	return changed
}

// current returns a document with its owners as they are now, or nil if it has none.
func (s *shelf) current(address uri.URI) *document {
	d := s.documents[address]
	if d == nil || !address.IsFile() {
		return nil
	}
	if !d.located {
		d.located = true
		d.checkout, d.path = s.locate(files.Resolve(address.FsPath()))
	}
	c := d.checkout
	if c == nil {
		return nil
	}
	if c.source.Stamp(s.life) != c.stamp {
		s.reopen(c)
	}
	if !c.traced {
		return nil
	}
	if d.stamp != c.stamp {
		d.stamp = c.stamp
		d.file = s.annotate(c.source, d)
		go c.sessions.preload(c.source.Workspace, sessionsOf(d.file))
	}
	return d
}

func (s *shelf) annotate(source *project.Project, d *document) project.Annotated {
	var annotated project.Annotated
	file, err := source.BlameText(s.life, d.path, []byte(d.text))
	if err == nil && file.LeftOut == "" {
		annotated, err = source.Annotate(s.life, file)
	}
	if err != nil {
		s.console.Say("warning: %s: %v", d.path, err)
	}
	for _, warning := range source.TakeWarnings() {
		s.console.Say("warning: %s", warning)
	}
	return annotated
}

func (s *shelf) locate(name string) (*checkout, string) {
	w, err := workspace.Open(s.life, filepath.Dir(name), s.console.Env)
	if err != nil {
		return nil, ""
	}
	c := s.checkouts[w.Root]
	if c == nil {
		c = &checkout{sessions: newSessions(s.life, s.console)}
		s.open(c, w)
		c.announced = c.stamp
		s.checkouts[w.Root] = c
	}
	path, err := c.source.PathInside(s.life, name)
	if err != nil {
		return nil, ""
	}
	return c, path
}

func (s *shelf) open(c *checkout, w workspace.Workspace) {
	c.source = project.Open(w, project.Options{Now: s.console.Now})
	c.stamp = c.source.Stamp(s.life)
	c.traced = w.Config.Enabled() || c.source.HasRecords(s.life)
}

func (s *shelf) reopen(c *checkout) {
	w, err := workspace.Open(s.life, c.source.Workspace.Root, s.console.Env)
	if err != nil {
		s.console.Say("warning: %v", err)
		w = c.source.Workspace
	}
	_ = c.source.Close() // All has been read.
	s.open(c, w)
	c.sessions.dropChanged(c.source, c.sessions.ids()...)
}

func (s *shelf) explain(at place) (project.Explanation, bool) {
	d := s.current(at.URI)
	if d == nil {
		return project.Explanation{}, false
	}
	line, err := d.file.Explain(at.Line + 1)
	if err != nil || line.Kind != attribution.AI {
		return line, err == nil
	}
	c := d.checkout
	explained := line.From(c.sessions.get(c.source.Workspace, line.Session))
	// What is missing may have reached the transcript since we read it.
	if explained.Note != "" && c.sessions.dropChanged(c.source, line.Session) {
		explained = line.From(c.sessions.get(c.source.Workspace, line.Session))
	}
	return explained, true
}

func (s *shelf) marks(address uri.URI) []mark {
	d := s.current(address)
	if d == nil {
		return []mark{}
	}
	return marksOf(d.file.Ranges, d.text)
}

func sessionsOf(file project.Annotated) []string {
	var ids []string
	for _, r := range file.Ranges {
		if r.Kind == attribution.AI && !slices.Contains(ids, r.Session) {
			ids = append(ids, r.Session)
		}
	}
	return ids
}
