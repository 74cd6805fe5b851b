package project

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/workspace"
)

// Sessions lists every session that this clone holds, newest first.
func (p *Project) Sessions(ctx context.Context) ([]session.Summary, error) {
	progress := p.start("Reading sessions")
	defer progress.Done()
	return p.sessions.List(ctx, progress.Set)
}

// Summaries describes those of the sessions that this clone holds.
func (p *Project) Summaries(ctx context.Context, ids []string) map[string]session.Summary {
	progress := p.start("Reading sessions")
	defer progress.Done()
	return p.sessions.Summaries(ctx, ids, progress.Set)
}

// SessionID completes the start of an id.
func (p *Project) SessionID(ctx context.Context, prefix string) (string, error) {
	return p.sessions.Resolve(ctx, prefix)
}

// Session reads a whole session. One that this clone lacks gives [session.ErrUnknown].
func (p *Project) Session(ctx context.Context, id string) (*session.Session, error) {
	return p.sessions.Load(ctx, id)
}

func (p *Project) newSessionReader() *session.Reader {
	w := p.Workspace
	stores := []session.Store{session.RecordedIn(w, registry.Recorded), session.StoredIn(w), session.ImportedIn(w)}
	if w.InGit() {
		stores = append(stores, p.sharedSets(), p.sharedTotals())
	}
	return session.NewReader(session.Options{
		Stores: stores, Cache: w, Rules: rulesOf(w),
		Redactor: func() (session.Redactor, error) {
			redactor, err := p.redactor()
			return sessionRedactor{redactor}, err
		},
	})
}

func (p *Project) sharedSets() session.Sets {
	var commits map[string]string
	return session.Sets{
		List: func(ctx context.Context) (_ map[string]string, err error) {
			if commits == nil {
				commits, err = share.Sets(ctx, p.Workspace)
			}
			return commits, err
		},
		Open: func(ctx context.Context, commit string) (*evidence.Set, error) {
			return share.OpenSet(ctx, p.repository, commit)
		},
	}
}

// rulesOf changes whenever the rules of redaction may.
func rulesOf(w workspace.Workspace) string {
	clone, _ := w.Clone() // The redactor reports a file that does not open.
	rules := fmt.Sprint(tracecore.Version(), clone.TrustAllowlists)
	if info, err := os.Stat(filepath.Join(w.Root, ".gitleaks.toml")); err == nil {
		rules += fmt.Sprintln(info.Name(), info.Size(), info.ModTime().UnixNano())
	}
	return rules
}

// sessionRedactor is a redactor in the shape that package session asks for.
type sessionRedactor struct{ redactor *redact.Redactor }

func (s sessionRedactor) Text(text string) string {
	clean, _ := s.redactor.String(text)
	return clean
}

func (s sessionRedactor) JSON(value []byte) []byte {
	clean, _ := s.redactor.JSON(value)
	return clean
}

func (s sessionRedactor) Stream(out io.Writer, in io.Reader, scratch string) error {
	options := redact.CopyOptions{Format: redact.Stream, SpoolDir: scratch, CacheFile: filepath.Join(scratch, "redaction.cache")}
	_, err := s.redactor.Copy(out, in, options)
	return err
}
