package attribution

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/reflog"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	stateVersion = 1
	// A hook reads only the end of the reflog.
	recentLog = 32 << 10
	wholeLog  = 4 << 20
)

// clone is what only the place of the work knows: the journal, and the reflog.
type clone struct {
	repo *Repository
	ws   workspace.Workspace
	// sealed switches both off.
	sealed bool
	// inHook limits the search for missed commits to the latest of this working tree.
	inHook bool
	// hooked is the commit that the post-commit hook records itself.
	hooked   string
	caughtUp bool
	ledger   *claims.Ledger
	logs     map[string]reflog.Log
	// waiting holds the local commits that are yet to be worked out, and unwritten those that have been.
	waiting   map[string]bool
	unwritten []string
	branches  []string
	failure   error
}

// beginning says when recording began in a clone.
type beginning struct {
	Version int   `json:"version"`
	Time    int64 `json:"time"`
	// Before lists the earlier commits that the time alone does not rule out.
	Before []string `json:"before,omitempty"`
}

func statePath(ws workspace.Workspace, name string) string { return ws.Private("attribution", name) }

func (c *clone) path(name string) string { return statePath(c.ws, name) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *clone) hasState() bool { return exists(c.path("")) || exists(c.ws.Journal().Dir) }

func (c *clone) waits(commit string) bool { return c != nil && c.waiting[commit] }

// Begin notes that recording is on in this clone, unless that is known already.
// From then on, a commit that the hooks miss can be recorded later.
func Begin(ctx context.Context, ws workspace.Workspace) error {
	path := statePath(ws, "begun.json")
	if !ws.InGit() || exists(path) {
		return nil
	}
	c := &clone{ws: ws}
	begun := beginning{Version: stateVersion, Time: time.Now().Unix()}
	if first, ok := c.firstFact(); ok && first < begun.Time {
		begun.Time = first
	} else {
		for _, entry := range slices.Concat(c.allLogs(ctx)...) {
			if entry.Time >= begun.Time {
				begun.Before = append(begun.Before, entry.New)
			}
		}
	}
	return workspace.WriteJSON(path, begun)
}

func (c *clone) firstFact() (int64, bool) {
	facts, _, _, _ := c.ws.Journal().Read(nil)
	if len(facts) == 0 {
		return 0, false
	}
	return facts[0].Time.Unix(), true
}

// beginning falls back on the first fact. It is not exact then, for a commit of that same second.
func (c *clone) beginning() (begun beginning, exact, ok bool) {
	if workspace.ReadJSON(c.path("begun.json"), stateVersion, &begun) == nil {
		return begun, true, true
	}
	begun.Time, ok = c.firstFact()
	return begun, false, ok
}

// head returns an empty commit before the first one.
func (c *clone) head(ctx context.Context) (*objects.Commit, error) {
	head, err := c.repo.store.CommitAt(ctx, "HEAD")
	if errors.Is(err, fs.ErrNotExist) {
		return &objects.Commit{}, nil
	}
	return head, err
}

func (c *clone) log(ctx context.Context) reflog.Log { return c.logOf(ctx, c.ws.GitDir) }

func (c *clone) logOf(ctx context.Context, gitDir string) reflog.Log {
	if _, ok := c.logs[gitDir]; !ok {
		size := int64(wholeLog)
		if c.inHook {
			size = recentLog
		}
		if c.logs == nil {
			c.logs = map[string]reflog.Log{}
		}
		c.logs[gitDir] = reflog.Read(ctx, c.ws.Git(), gitDir, size)
	}
	return c.logs[gitDir]
}

func (c *clone) allLogs(ctx context.Context) []reflog.Log {
	logs := []reflog.Log{c.logOf(ctx, c.ws.CommonDir)}
	linked, _ := os.ReadDir(filepath.Join(c.ws.CommonDir, "worktrees"))
	for _, entry := range linked {
		logs = append(logs, c.logOf(ctx, filepath.Join(c.ws.CommonDir, "worktrees", entry.Name())))
	}
	return logs
}

// missed lists the commits made here since recording began that have no note, oldest first, each with the log up to it.
func (c *clone) missed(ctx context.Context, begun beginning) []reflog.Log {
	logs := []reflog.Log{c.log(ctx)}
	if !c.inHook {
		logs = c.allLogs(ctx)
	}
	var missed []reflog.Log
	for _, log := range logs {
		for n, entry := range slices.Backward(log) {
			if !entry.Creates() || entry.Time < begun.Time || slices.Contains(begun.Before, entry.New) {
				continue
			}
			if !c.repo.notes.has(ctx, entry.New) {
				missed = append(missed, log[:n+1])
			} else if c.inHook {
				break
			}
		}
	}
	slices.Reverse(missed)
	slices.SortStableFunc(missed, func(a, b reflog.Log) int { return cmp.Compare(a[len(a)-1].Time, b[len(b)-1].Time) })
	return missed
}

// catchUp works out the records that the hooks missed, in the order of their commits. It writes nothing.
func (c *clone) catchUp(ctx context.Context) {
	if c.caughtUp || c.sealed || !c.hasState() {
		return
	}
	c.caughtUp = true
	begun, exact, ok := c.beginning()
	if !ok {
		return
	}
	missed := c.missed(ctx, begun)
	c.waiting = map[string]bool{}
	for _, log := range missed {
		c.waiting[log[len(log)-1].New] = true
	}
	for _, log := range missed {
		entry := log[len(log)-1]
		if commit, err := c.repo.store.Commit(ctx, entry.New); err == nil && c.waiting[commit.ID] && commit.ID != c.hooked {
			from := c.sourcesOf(ctx, commit, log)
			from.around = true
			// Without a config, recording is on only while a session runs.
			from.onlyIfClaimed = !c.ws.Config.Enabled() || (!exact && entry.Time == begun.Time)
			c.record(ctx, commit, from)
		}
		delete(c.waiting, entry.New)
	}
}

func (c *clone) claims(ctx context.Context) *claims.Ledger {
	if c.ledger == nil && c.failure == nil {
		head, _ := c.head(ctx)
		c.ledger, c.failure = claims.Open(c.path("claims"), c.ws.Journal(), ledgerGit{ctx, c, cmp.Or(head, &objects.Commit{}).Tree})
		if c.failure != nil || c.ledger.Damaged > 0 {
			c.repo.warn("a part of the journal cannot be read, so some lines are unknown")
		}
	}
	return c.ledger
}

// ledgerGit shows the repository to the ledger.
type ledgerGit struct {
	ctx   context.Context
	clone *clone
	tree  string
}

func (g ledgerGit) Blob(id string) (lines.Text, bool) {
	text, leftOut := g.clone.repo.text(g.ctx, id)
	return text, leftOut == ""
}

func (g ledgerGit) Brought(commits []string, path string) ([]lines.Text, bool) {
	var texts []lines.Text
	for _, id := range commits {
		if _, err := g.clone.repo.store.Commit(g.ctx, id); err != nil {
			return nil, false
		}
		text, leftOut := g.clone.repo.text(g.ctx, g.clone.repo.blobAt(g.ctx, id, path))
		if leftOut == objects.Missing {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

func (g ledgerGit) Gone(id string) (texts []lines.Text) {
	const most = 400
	r := g.clone.repo
	commit, err := r.store.Commit(g.ctx, id)
	if err != nil {
		return nil
	}
	changes, _ := r.store.Diff(g.ctx, commit.Tree, g.tree) // What is missing explains nothing.
	for _, change := range changes {
		if change.New == "" && len(texts) < most {
			text, _ := r.text(g.ctx, change.Old)
			texts = append(texts, text)
		}
	}
	return texts
}

func (g ledgerGit) Uncounted(paths []string) map[string]bool {
	store := g.clone.repo.store
	uncounted := map[string]bool{}
	var untracked, ignored bytes.Buffer
	for _, path := range paths {
		if store.LeftOut(g.ctx, g.tree, path) != "" {
			uncounted[path] = true
		} else if blob, _ := store.Blob(g.ctx, g.tree, path); blob == "" {
			untracked.WriteString("./" + path + "\x00") // A leading colon would be magic.
		}
	}
	if untracked.Len() > 0 {
		// It fails when it finds none.
		_ = g.clone.ws.Git().Run(g.ctx, &untracked, &ignored, "check-ignore", "-z", "--stdin")
	}
	for path := range strings.SplitSeq(ignored.String(), "\x00") {
		uncounted[strings.TrimPrefix(path, "./")] = true
	}
	return uncounted
}

func (g ledgerGit) Current(path string) lines.Text { return g.clone.workingText(path) }
