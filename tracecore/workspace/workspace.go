// Package workspace joins a checkout, its configuration and its trace
// directory. [Open] starts no process, except once for a new tracePath.
//
// The trace directory holds local-sessions, which is Chainloop's layout, and
// one folder, private, for all of our own state.
package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/journal"
)

const (
	defaultName = "chainloop-trace"
	privateName = "private"
)

// Workspace is where one checkout is recorded.
type Workspace struct {
	// Checkout has only Root and Primary outside git.
	git.Checkout
	Config config.Config
	// SetUp says whose config that is.
	SetUp SetUp
	// Dir is the trace directory. It may not exist yet.
	Dir string
	// Refused says why tracePath is not in use, if it is not.
	Refused error
	Env     tracecore.Env
}

// Open returns the workspace that holds an absolute path, or
// [git.ErrNoRepository]. Write to it only if Config.Enabled. With a config
// that does not parse, it returns the error and a workspace that can log it.
func Open(ctx context.Context, path string, env tracecore.Env) (Workspace, error) {
	checkout, err := git.Find(path)
	if err != nil {
		return Workspace{}, err
	}
	w := Workspace{Checkout: checkout, Dir: filepath.Join(checkout.CommonDir, defaultName), Env: env}
	w, err = w.configured()
	if err == nil && w.Config.TracePath != "" && w.Config.Enabled() {
		w.Refused = w.useTracePath(ctx)
	}
	if exists(w.stopMark()) {
		w.SetUp = Stopped
		w.Config.Storage = ""
	}
	return w, err
}

// Outside returns the workspace of a folder that is in no repository, with its trace directory at dir.
func Outside(root, dir string, env tracecore.Env) Workspace {
	return Workspace{Checkout: git.Checkout{Root: root, Primary: root}, Dir: dir, Env: env}
}

// InGit reports whether the workspace is a git checkout.
func (w Workspace) InGit() bool { return w.GitDir != "" }

// Git returns a runner for the checkout. It ignores a git hook's GIT_DIR and
// GIT_INDEX_FILE, which stay readable in Env.
func (w Workspace) Git() git.Runner { return git.Runner{Dir: w.Root, Env: git.Detached(w.Env)} }

// Private returns a path in our private state.
func (w Workspace) Private(elem ...string) string {
	return filepath.Join(append([]string{w.Dir, privateName}, elem...)...)
}

// Journal returns the journal, which linked worktrees share.
func (w Workspace) Journal() journal.Journal { return journal.Journal{Dir: w.Private("journal")} }

// EvidenceRoot is the folder that holds one evidence set for each session.
func (w Workspace) EvidenceRoot() string { return filepath.Join(w.Dir, "local-sessions") }

// EvidenceDir is the folder of a session's evidence set.
func (w Workspace) EvidenceDir(session string) string {
	return filepath.Join(w.EvidenceRoot(), SafeName(session))
}

// SafeName turns a session id into one path element, the way Chainloop does.
func SafeName(id string) string {
	const maxLength = 128
	safe := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, id)
	if safe == id && strings.Trim(id, ".") != "" && len(id) <= maxLength {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s-%x", strings.ToValidUTF8(safe[:min(len(safe), maxLength)], ""), sum[:4])
}
