package cursor

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

// Stored lists the conversations. They hold neither tokens nor the outcome of any call.
func (provider) Stored(ctx context.Context, env tracecore.Env) ([]agent.StoredSession, error) {
	projects := filepath.Join(env.Home(), ".cursor", "projects")
	if !filepath.IsAbs(projects) {
		return nil, nil
	}
	// The patterns are well formed.
	inFolders, _ := fs.Glob(os.DirFS(projects), "*/agent-transcripts/*/*"+extension)
	flat, _ := fs.Glob(os.DirFS(projects), "*/agent-transcripts/*"+extension)
	var sessions []agent.StoredSession
	homes := map[string]string{}
	isChild := map[string]bool{}
	for _, match := range append(inFolders, flat...) {
		slug, _, _ := strings.Cut(match, "/")
		if _, known := homes[slug]; !known {
			homes[slug] = folderOf(slug, filepath.VolumeName(projects)+string(filepath.Separator))
		}
		main := agent.Source{Name: mainSource, Path: filepath.Join(projects, match)}
		children, _ := siblingSubagents(main, time.Time{}) // Reading the session reports a fault.
		for _, child := range children {
			isChild[child.Path] = true
		}
		id := strings.TrimSuffix(filepath.Base(match), extension)
		sessions = append(sessions, agent.StoredSession{Transcript: agent.Transcript{
			Session: agent.Session{ID: id, Agent: provider{}.Info().Name, Transcript: main.Path, Home: homes[slug]},
			Sources: append([]agent.Source{main}, children...),
		}})
	}
	return slices.DeleteFunc(sessions, func(s agent.StoredSession) bool { return isChild[s.Session.Transcript] }), ctx.Err()
}

// folderOf finds the folder below dir that has a slug, or gives "". A slug does not tell a separator from a dash.
func folderOf(slug, dir string) string {
	entries, _ := os.ReadDir(dir) // What is no folder has no entries.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		own := projectSlug(path)
		if own == slug {
			return path
		}
		if !strings.HasPrefix(slug, own+"-") {
			continue
		}
		if found := folderOf(slug, path); found != "" {
			return found
		}
	}
	return ""
}
