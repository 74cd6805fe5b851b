package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// BlameText reads a file as it would be if it were saved with this text.
func (p *Project) BlameText(ctx context.Context, path string, text []byte) (File, error) {
	p.caughtUp = false // A call that is still running may have written the text.
	blame, err := p.owners(ctx).BlameText(ctx, path, text)
	return File{Blame: blame, Lines: linesOf(text, blame), Working: true}, err
}

// Stamp changes whenever an answer may: with a commit, a change of branch, an agent's
// call, a fetched record or a setting. A program that runs for long then opens the project anew.
// It starts no process after its first call.
func (p *Project) Stamp(ctx context.Context) string {
	p.owners(ctx) // Catching up changes the journal.
	w := p.Workspace
	head, _ := os.ReadFile(filepath.Join(w.GitDir, "HEAD")) // Reading the repository reports a fault.
	branch := strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))
	end, _ := w.Journal().End()
	stamp := fmt.Append(head, end)
	for _, path := range []string{
		filepath.Join(w.GitDir, "reftable"),
		filepath.Join(w.CommonDir, "reftable"),
		filepath.Join(w.CommonDir, branch),
		filepath.Join(w.CommonDir, "packed-refs"),
		filepath.Join(w.CommonDir, "refs", "notes"),
		filepath.Join(w.CommonDir, "refs", "trace"),
		filepath.Join(w.Root, ".gitleaks.toml"),
		w.Config.File,
	} {
		if info, err := os.Stat(path); err == nil {
			stamp = fmt.Append(stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

// SessionVersion changes whenever a session may have. It is "" for one that this clone lacks.
func (p *Project) SessionVersion(ctx context.Context, id string) string {
	return p.sessions.Version(ctx, id)
}

// PathInside returns the path from the root of a file, named from there or in full.
// It refuses what lies outside the checkout, also through a link, and what git ignores.
func (p *Project) PathInside(ctx context.Context, name string) (string, error) {
	root := p.Workspace.Root
	full := name
	if !filepath.IsAbs(full) {
		full = filepath.Join(root, full)
	}
	path, inside := files.Within(root, files.ResolveEntry(full))
	isGits := func(part string) bool { return strings.EqualFold(part, ".git") }
	if !inside || path == "." || slices.ContainsFunc(strings.Split(path, "/"), isGits) {
		return "", fmt.Errorf("%q is not a file of the repository: give a path from its root", name)
	}
	if _, err := p.Workspace.Git().Output(ctx, "check-ignore", "-q", "--", "./"+path); err == nil {
		return "", fmt.Errorf("git ignores %q, so its lines have no owners", path)
	}
	return path, nil
}
