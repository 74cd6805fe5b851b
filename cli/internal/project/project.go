// Package project is the one read service: it answers questions about a
// repository with values. It prints nothing, and keeps its warnings for the caller.
package project

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore/workspace"
)

// Project is one repository, or one folder outside git. It is for one goroutine.
type Project struct {
	Workspace workspace.Workspace

	options    Options
	repository *attribution.Repository
	redactor   func() (*redact.Redactor, error)
	sessions   *session.Reader
	caughtUp   bool
	warnings   []string
	// told holds the warnings that the caller has taken.
	told map[string]bool
}

// Options are what a project needs of its surroundings.
type Options struct {
	Now func() time.Time
	// Progress, which may be nil, is told when long work starts.
	Progress func(label string) Progress
}

// Progress follows one piece of long work.
type Progress interface {
	Set(count int)
	Done()
}

// Open returns the project of a workspace. It reads nothing yet. The caller must call Close.
func Open(w workspace.Workspace, options Options) *Project {
	p := &Project{Workspace: w, options: options, repository: attribution.Open(w), told: map[string]bool{}}
	p.redactor = sync.OnceValues(func() (*redact.Redactor, error) { return redaction.For(w) })
	p.sessions = p.newSessionReader()
	return p
}

// Close ends the git process, if there is one.
func (p *Project) Close() error { return p.repository.Close() }

// Redactor returns the redactor that the sessions go through.
func (p *Project) Redactor() (*redact.Redactor, error) { return p.redactor() }

// TakeWarnings returns the warnings that it has not returned before.
func (p *Project) TakeWarnings() []string {
	var fresh []string
	for _, text := range slices.Concat(p.warnings, p.repository.Warnings(), p.sessions.Warnings()) {
		if !p.told[text] {
			p.told[text] = true
			fresh = append(fresh, text)
		}
	}
	p.warnings = nil
	return fresh
}

func (p *Project) warn(texts ...string) { p.warnings = append(p.warnings, texts...) }

// HasRecords reports whether any commit has a record. Where git cannot tell, it assumes so.
func (p *Project) HasRecords(ctx context.Context) bool {
	refs, err := p.Workspace.Git().Line(ctx, "for-each-ref", "--count=1", record.NotesRef)
	return err != nil || refs != ""
}

// owners returns the repository, once the journal has the work of calls that have not ended.
func (p *Project) owners(ctx context.Context) *attribution.Repository {
	if p.caughtUp || !p.Workspace.Config.Enabled() {
		return p.repository
	}
	p.caughtUp = true
	if err := recording.Checkpoint(ctx, p.Workspace, p.options.Now); err != nil {
		p.warn("the agents' latest calls may be missing: " + err.Error())
	}
	return p.repository
}

func (p *Project) start(label string) Progress {
	if p.options.Progress == nil {
		return silent{}
	}
	return p.options.Progress(label)
}

type silent struct{}

func (silent) Set(int) {}
func (silent) Done()   {}
