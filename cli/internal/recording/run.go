package recording

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// RunVariable names the agent that trace run has given hooks of its own. The
// project's hooks for that agent then stay silent, so nothing is recorded twice.
const RunVariable = "TRACE_RUN_AGENT"

const runVersion = 1

// Run is what trace run tells its hooks, through a file in a private folder.
type Run struct {
	Version int `json:"version"`
	// Root is the checkout, or the folder outside git, that the run opts in.
	Root        string `json:"root"`
	TraceDir    string `json:"trace_dir"`
	Destination string `json:"destination"` // a sentence for the welcome message

	dir string
}

// StartRun writes the run's file into dir.
func StartRun(dir string, w workspace.Workspace, destination string) (Run, error) {
	run := Run{Version: runVersion, Root: w.Root, TraceDir: w.Dir, Destination: destination, dir: dir}
	return run, workspace.WriteJSON(filepath.Join(dir, "run.json"), run)
}

// OpenRun reads the run whose folder is dir.
func OpenRun(dir string) (Run, error) {
	run := Run{dir: dir}
	err := workspace.ReadJSON(filepath.Join(dir, "run.json"), runVersion, &run)
	return run, err
}

// Workspace returns the workspace that the run opts in.
func (r Run) Workspace(ctx context.Context, env tracecore.Env) (workspace.Workspace, error) {
	w, err := workspace.Open(ctx, r.Root, env)
	// An agent may run git init; the session goes on where it began.
	if errors.Is(err, git.ErrNoRepository) || (err == nil && w.Dir != r.TraceDir) {
		return workspace.Outside(r.Root, r.TraceDir, env), nil
	}
	return w, err
}

// AddSession notes a session that the run has started or resumed.
func (r Run) AddSession(id string) error {
	if known, err := r.Sessions(); err != nil || slices.Contains(known, id) {
		return err
	}
	line, err := json.Marshal(id)
	if err != nil {
		return err
	}
	return files.Append(filepath.Join(r.dir, "sessions"), append(line, '\n'))
}

// Sessions lists the run's sessions, each once.
func (r Run) Sessions() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(r.dir, "sessions"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for line := range strings.Lines(string(data)) {
		var id string
		if json.Unmarshal([]byte(line), &id) == nil && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
