package capture

import (
	"maps"
	"slices"

	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/files"
)

func (o *observer) afterShellCall() {
	event := o.event.Call
	p := progress{open: event.Background}
	if event.Duration > 0 {
		p.began = o.now.Add(-event.Duration)
	}
	for _, call := range o.closingCalls() {
		if call.Shell == nil {
			o.remove(call.file)
			continue
		}
		o.reach(call.site)
		o.flush(call, p)
		o.reportGit(call)
		for _, root := range slices.Sorted(maps.Keys(call.Shell.Clones)) {
			if clone := o.cloneCall(call, root); clone != nil {
				o.reach(clone.site)
				o.flush(clone, p)
				o.reportGit(clone)
			}
		}
		goesOn := event.Background || call.Shell.Detaches
		if goesOn && !call.Lapsed && (call.writes() || len(call.Elsewhere) > 0) {
			call.Running = true
			o.keep(call)
		} else {
			o.remove(call.file)
		}
	}
}

// closingCalls finds the open calls of the event: through home, or else through the command.
func (o *observer) closingCalls() (calls []*openCall) {
	add := func(s *site) {
		if !slices.ContainsFunc(calls, func(c *openCall) bool { return c.site == s }) {
			if call := o.openAt(s, o.event.Session, o.event.Call.ID); call != nil {
				calls = append(calls, call)
			}
		}
	}
	add(o.home)
	if len(calls) > 0 {
		for _, root := range calls[0].Elsewhere {
			add(o.siteOf(root))
		}
		return calls
	}
	for _, step := range o.script().Steps {
		if step.Kind != shell.Visit {
			add(o.siteOf(step.Dir))
		}
		for _, path := range append(step.Sources, step.Path) {
			if path != "" {
				add(o.siteOf(files.Resolve(path)))
			}
		}
	}
	return calls
}

// cloneCall stands for a call in a checkout that it made: that began clean, at its first HEAD.
func (o *observer) cloneCall(call *openCall, root string) *openCall {
	s := o.siteOf(root)
	if s == nil || s.Root != root {
		return nil
	}
	clone := &openCall{State: opencall.State{Caller: call.Caller, Root: root, Opened: call.Opened, Shell: &opencall.Shell{}}, site: s}
	if s.Dir == call.site.Dir {
		clone.Cursor = call.Cursor
	}
	if claim := call.Shell.Clones[root]; claim != "" {
		head, err := worktree.FirstHead(o.ctx, s.Git())
		// Without a reflog the start is not known, and all that git put there would look new.
		known := o.ok(err) && head != ""
		clone.Shell = &opencall.Shell{Rest: claim, Compared: known, Head: head, Tracking: known && o.info.SkipsGitHooks, Command: call.Shell.Command}
		for _, source := range call.Shell.Sources {
			if source.Content != "" {
				source.Content = o.save(s, call.site.load(source.Content))
				clone.Shell.Sources = append(clone.Shell.Sources, source)
			}
		}
	}
	return clone
}

func (o *observer) reportGit(call *openCall) {
	activity := GitActivity{Workspace: call.site.Workspace}
	state := call.Shell
	runner := call.site.Git()
	if state.Tracking {
		head, err := worktree.Resolve(o.ctx, runner, []string{"HEAD"})
		o.ok(err)
		journey, err := worktree.Travel(o.ctx, runner, state.Head, head[0])
		o.ok(err)
		activity.Commits = journey.Made
		if o.event.Call.Failed {
			state.Pushes = nil
		}
		updates, err := worktree.Pushed(o.ctx, runner, state.Refs, state.Pushes)
		o.ok(err)
		for _, remote := range slices.Sorted(maps.Keys(updates)) {
			activity.Pushes = append(activity.Pushes, Push{Remote: remote, Updates: updates[remote]})
		}
	}
	if len(activity.Commits)+len(activity.Pushes) > 0 {
		o.outcome.Git = append(o.outcome.Git, activity)
	}
}
