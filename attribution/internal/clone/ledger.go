package clone

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// ledger returns the replayed journal, or nil if it cannot be read.
func (c *Clone) ledger(ctx context.Context) *claims.Ledger {
	if c.claims != nil || c.claimsErr != nil {
		c.ledgerGit.ctx = ctx // A kept value outlives the context of its first call.
		return c.claims
	}
	git := ledgerGit{ctx: ctx, objects: c.objects, ws: c.ws}
	if head, err := c.objects.Head(ctx); err == nil {
		git.tree = head.Tree
	}
	c.claims, c.claimsErr = claims.Open(ctx, statePath(c.ws, "claims"), c.ws.Journal(), &git, opencall.List(c.ws, time.Now()))
	c.ledgerGit = &git
	if c.claimsErr != nil && ctx.Err() != nil {
		c.claimsErr = nil // A kept value tries again under its next context.
		return nil
	}
	if c.claimsErr != nil || c.claims.Damaged > 0 {
		c.warnings.Add(errors.New("a part of the journal cannot be read, so some lines are unknown"))
	}
	return c.claims
}

// Generated returns all that a session's calls added and removed, as far as the journal knows.
func (c *Clone) Generated(ctx context.Context, session string) record.Counts {
	c.CatchUp(ctx)
	if ledger := c.ledger(ctx); ledger != nil {
		return ledger.Generated(session)
	}
	return record.Counts{}
}

// ledgerGit shows the repository to the ledger.
type ledgerGit struct {
	ctx     context.Context
	objects *objects.Store
	ws      workspace.Workspace
	tree    string
}

func (g ledgerGit) Blob(id string) (lines.Text, bool) {
	text, excluded := g.objects.Lines(g.ctx, id)
	return text, excluded == ""
}

func (g ledgerGit) Brought(commits []string, path string) ([]lines.Text, bool) {
	var texts []lines.Text
	for _, id := range commits {
		if _, err := g.objects.Commit(g.ctx, id); err != nil {
			return nil, false
		}
		text, excluded := g.objects.Lines(g.ctx, g.objects.BlobAt(g.ctx, id, path))
		if excluded == record.Missing {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

func (g ledgerGit) Gone(id string) (texts []lines.Text) {
	const most = 400
	commit, err := g.objects.Commit(g.ctx, id)
	if err != nil {
		return nil
	}
	changes, _ := g.objects.Diff(g.ctx, commit.Tree, g.tree) // What is missing explains nothing.
	for _, change := range changes {
		if change.New == "" && len(texts) < most {
			text, _ := g.objects.Lines(g.ctx, change.Old)
			texts = append(texts, text)
		}
	}
	return texts
}

func (g ledgerGit) Excluded(paths []string) map[string]bool {
	excluded := map[string]bool{}
	var untracked []string
	for _, path := range paths {
		if g.objects.Excluded(g.ctx, g.tree, path) != "" {
			excluded[path] = true
		} else if blob, _ := g.objects.Blob(g.ctx, g.tree, path); blob == "" {
			untracked = append(untracked, path)
		}
	}
	for _, path := range ignored(g.ctx, g.ws, untracked) {
		excluded[path] = true
	}
	return excluded
}

// ignored returns those of some paths that git ignores.
func ignored(ctx context.Context, ws workspace.Workspace, paths []string, options ...string) []string {
	if len(paths) == 0 {
		return nil
	}
	var in, out bytes.Buffer
	for _, path := range paths {
		in.WriteString("./" + path + "\x00") // A leading colon would be magic.
	}
	// It fails when it finds none.
	_ = ws.Git().Run(ctx, &in, &out, append([]string{"check-ignore", "-z", "--stdin"}, options...)...)
	var found []string
	for path := range strings.FieldsFuncSeq(out.String(), func(r rune) bool { return r == 0 }) {
		found = append(found, strings.TrimPrefix(path, "./"))
	}
	return found
}

func (g ledgerGit) Current(path string) lines.Text { return workingText(g.ws, path) }
