package claude

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// The names of our copies. Those of subagents keep Claude Code's own.
const (
	mainSource     = "main.jsonl"
	subagentPrefix = "subagents/"
	rowsSuffix     = ".jsonl"
	metaSuffix     = ".meta.json"
	requestsSuffix = ".jsonl.record" // requests outside the conversation, such as compaction
)

func (provider) Locate(session agent.Session, env tracecore.Env) ([]agent.Source, error) {
	sources := native.Existing(agent.Source{Name: mainSource, Path: session.Transcript})
	if len(sources) == 0 && filepath.IsLocal(session.ID) {
		// The file moves when the session enters a worktree.
		projects := filepath.Join(userDir(env), "projects")
		folders, _ := os.ReadDir(projects)
		for i := 0; i < len(folders) && len(sources) == 0; i++ {
			sources = native.Existing(agent.Source{Name: mainSource, Path: filepath.Join(projects, folders[i].Name(), session.ID+rowsSuffix)})
		}
	}
	if len(sources) == 0 {
		return nil, nil
	}
	dir := filepath.Join(strings.TrimSuffix(sources[0].Path, rowsSuffix), "subagents")
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		wanted := strings.HasSuffix(path, rowsSuffix) || strings.HasSuffix(path, metaSuffix) || strings.HasSuffix(path, requestsSuffix)
		if err == nil && wanted && entry.Type().IsRegular() {
			sources = append(sources, agent.Source{Name: subagentPrefix + path, Path: filepath.Join(dir, path)})
		}
		return nil // Most sessions have no such folder.
	})
	return sources, err
}

// conversations returns the sources that hold messages, the main one first.
func conversations(sources []agent.Source) []agent.Source {
	found := native.Named(sources, mainSource, "")
	for _, source := range native.Named(sources, subagentPrefix, rowsSuffix) {
		if strings.HasPrefix(filepath.Base(source.Name), "agent-") {
			found = append(found, source)
		}
	}
	return found
}

func streamOf(source agent.Source) string {
	if source.Name == mainSource {
		return agent.MainStream
	}
	return strings.TrimSuffix(strings.TrimPrefix(filepath.Base(source.Name), "agent-"), rowsSuffix)
}
