package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// maxNeighbours bounds the other checkouts that one call is watched in. Each costs a git status.
const maxNeighbours = 8

// neighbours returns the other checkouts that a call which may write anything shows a sign of reaching.
func (o *observer) neighbours(s *site, m material) []*site {
	roots := slices.Clone(m.mentioned)
	// The path of a linked worktree often holds the name of the main one.
	text := strings.ReplaceAll(m.text, s.Root, ".")
	wanders := slices.ContainsFunc([]string{`cd "$`, "cd $", `-C "$`, "-C $", "chdir(", "worktree", "submodule"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})
	names := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/ \t\n\"'=;,()", r) })
	for _, root := range slices.Concat(s.worktrees(), s.submodules()) {
		if wanders || slices.Contains(names, filepath.Base(root)) {
			roots = append(roots, root)
		}
	}
	var found []*site
	for _, root := range roots {
		other := o.siteOf(root)
		if other != nil && other != s && other.InGit() && !slices.Contains(found, other) && len(found) < maxNeighbours {
			found = append(found, other)
		}
	}
	return found
}

// worktrees returns the roots of the clone's working trees.
func (s *site) worktrees() []string {
	var roots []string
	if filepath.Base(s.CommonDir) == ".git" {
		roots = append(roots, filepath.Dir(s.CommonDir))
	}
	entries, _ := os.ReadDir(filepath.Join(s.CommonDir, "worktrees")) // Most clones have none.
	for _, entry := range entries {
		dir := filepath.Join(s.CommonDir, "worktrees", entry.Name())
		link, err := files.ReadLimited(filepath.Join(dir, "gitdir"), 1<<16)
		if err != nil {
			continue
		}
		root := filepath.Dir(strings.TrimSpace(string(link)))
		if !filepath.IsAbs(root) {
			root = filepath.Join(dir, root)
		}
		roots = append(roots, root)
	}
	return roots
}

func (s *site) submodules() []string {
	var roots []string
	settings, _ := files.ReadLimited(s.path(".gitmodules"), 1<<20) // Most projects have none.
	for line := range strings.Lines(string(settings)) {
		key, value, _ := strings.Cut(line, "=")
		path := strings.Trim(value, " \t\r\n\"")
		if strings.TrimSpace(key) == "path" && filepath.IsLocal(path) {
			roots = append(roots, s.path(path))
		}
	}
	return roots
}
