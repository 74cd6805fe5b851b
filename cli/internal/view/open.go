package view

import (
	"context"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/tracecore/workspace"
)

// Open returns the project at the working directory. The caller must call [Close].
func Open(ctx context.Context, c console.Console) (*project.Project, error) {
	w, err := c.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	return projectOf(c, w), nil
}

func projectOf(c console.Console, w workspace.Workspace) *project.Project {
	progress := func(label string) project.Progress { return NewProgress(c, label) }
	return project.Open(w, project.Options{Now: c.Now, Progress: progress})
}

// Close says the warnings that are left, and closes a project.
func Close(c console.Console, source *project.Project) {
	SayWarnings(c, source)
	_ = source.Close() // All has been read.
}

// SayWarnings tells the user what a project has warned of since the last call.
func SayWarnings(c console.Console, source *project.Project) {
	for _, warning := range source.TakeWarnings() {
		c.Say("warning: %s", warning)
	}
}

// HintIfUnrecorded says how to start, if no commit of a history has a record.
func HintIfUnrecorded(c console.Console, source *project.Project, history project.History) {
	if history.Unrecorded() {
		hintToStart(c, source.Workspace, "No commit of this range has a record.")
	}
}

func hintToStart(c console.Console, w workspace.Workspace, lack string) {
	if w.Config.Enabled() {
		c.Say("%s Work with your agent and commit, or run trace sync for your team's records; trace doctor checks the hooks.", lack)
	} else {
		c.Say("%s Run trace init to start recording, then work with your agent and commit.", lack)
	}
}
