package hook

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// whyOff says what has switched recording off, or gives "". The workspace may be zero.
func whyOff(c console.Console, w workspace.Workspace) string {
	switch {
	case workspace.Disabled(c.Env):
		return workspace.DisableVariable + " is set"
	case w.Dir != "" && w.Paused():
		return "it is paused in this clone (trace resume ends that)"
	}
	return ""
}

// recordUnlessOff keeps nothing of an event while recording is off, except that an agent was at work.
func (h *handler) recordUnlessOff(ctx context.Context) error {
	why := whyOff(h.console, h.home)
	if why == "" {
		return h.record(ctx)
	}
	if h.event.Kind == agent.SessionStart && h.home.Dir != "" {
		h.tell("Trace is not recording this session, because " + why + ". Its lines will be unknown.")
	}
	dirs := []string{h.home.Root, h.event.Cwd, h.event.Call.Dir}
	for _, edit := range h.event.Call.Edits {
		dirs = append(dirs, filepath.Dir(edit.Path))
	}
	var err error
	marked := map[string]bool{}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		w, recording := h.open(ctx, dir)
		optedIn := recording || (w.InGit() && w.Paused())
		if optedIn && !marked[w.Root] {
			marked[w.Root] = true
			err = errors.Join(err, attribution.NoteUnrecorded(w, record.ReasonDisabled, h.console.Now()))
		}
	}
	if h.home.Dir == "" {
		return err
	}
	// The agent's transcript now has a part that no later hook or push may copy.
	return errors.Join(err, h.home.Withhold(h.event.Session, workspace.Unrecorded))
}

// noteIfOff keeps a commit from calling lines human while recording is off.
func noteIfOff(c console.Console, w workspace.Workspace) error {
	if whyOff(c, w) == "" {
		return nil
	}
	return attribution.NoteUnrecorded(w, record.ReasonDisabled, c.Now())
}
