// Package capture turns an agent's hook events into journal facts.
//
// [Recorder.Observe] takes every event of a session. Before a tool it saves
// what the call may change, and after it appends what did change.
// [Recorder.Checkpoint] brings the journal up to date while calls are still
// open, and must run before anything reads owners from it.
//
// The package only observes: who owns a line is worked out later, from the facts.
package capture

import (
	"context"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// Recorder writes the facts of calls into the workspaces that they reach.
type Recorder struct {
	// Open returns the workspace of the checkout at root, and false if that
	// has not opted in. With nil, only the home workspace is recorded.
	Open func(ctx context.Context, root string) (workspace.Workspace, bool)
	// Calls is [agent.CallLister] for a session that w has recorded. It gives
	// no calls for an agent without that ability, and may be nil.
	Calls func(w workspace.Workspace, session string, since time.Time) ([]agent.Call, error)
	// Stamp returns a text that changes whenever the files that Calls reads do, or ""
	// if it cannot tell. It spares a checkpoint the same search again, and may be nil.
	Stamp func(w workspace.Workspace, session string) string
	// Now is the clock. With nil it is time.Now.
	Now func() time.Time
}

// Outcome is what the caller needs to know of an event.
type Outcome struct {
	// Reached lists the opted-in checkouts, other than home, that a call worked in.
	Reached []workspace.Workspace
	// Git has one entry for each checkout in which a shell call has committed or pushed.
	Git []GitActivity
}

// GitActivity is what a shell call does to the history of one checkout.
type GitActivity struct {
	Workspace workspace.Workspace
	// Commits, oldest first, and Pushes are what really happened, also inside
	// a script. They are set after a call of an agent that skips git hooks.
	Commits []string
	Pushes  []Push
}

// Push is what git would have told a pre-push hook.
type Push struct {
	Remote string
	// Updates has one line for each ref: "<local ref> <local id> <remote ref> <remote id>".
	Updates string
}

// Origin is the agent's shell that a process runs in, as [agent.ShellMarker]
// tells it. The zero value is a person's own shell.
type Origin struct {
	Agent   string
	Session string
	Call    string
}

// Observe records one event. Home is the workspace that the session started
// in, and the zero value if that has not opted in. An error concerns one file
// or checkout: the others are recorded, and the outcome is valid.
func (r Recorder) Observe(ctx context.Context, home workspace.Workspace, info agent.Info, event agent.Event) (Outcome, error) {
	o := r.observer(ctx, home)
	o.info = info
	o.event = event
	if info.LateEdits && event.Kind == agent.BeforeTool && event.Call.Writes() {
		o.flushLateEdits()
	}
	switch kind := event.Call.Kind; {
	case event.Kind == agent.BeforeTool && kind == agent.FileCall:
		o.beforeFileCall()
	case event.Kind == agent.AfterTool && kind == agent.FileCall:
		o.afterFileCall()
	case event.Kind == agent.BeforeTool && event.Call.Writes():
		o.beforeShellCall()
	case event.Kind == agent.AfterTool && event.Call.Writes():
		o.afterShellCall()
	case event.Kind == agent.Prompt, event.Kind == agent.TurnEnd, event.Kind == agent.SubagentEnd, event.Kind == agent.SessionEnd:
		o.settleSession()
	case event.Kind == agent.SessionStart && o.home != nil:
		o.prune(o.home)
	}
	return o.outcome, o.err
}

// Checkpoint appends what the open calls of a checkout may have done so far.
// Origin tells which of them is surely running.
func (r Recorder) Checkpoint(ctx context.Context, w workspace.Workspace, origin Origin) error {
	o := r.observer(ctx, w)
	if o.home != nil {
		o.checkpoint(origin)
	}
	return o.err
}

// Unsettled reports whether a call or a turn is open, so that [Recorder.Checkpoint] may have work to do.
func Unsettled(w workspace.Workspace) bool { return len((&site{w}).stateFiles("")) > 0 }

// observer is the work on one event or checkpoint.
type observer struct {
	Recorder
	ctx   context.Context
	now   time.Time
	info  agent.Info
	event agent.Event

	home  *site
	sites map[string]*site // by folder; nil where nothing is recorded
	// resolved holds the paths of edits without their links. A turn edits the same files many times.
	resolved map[string]string

	outcome Outcome
	err     error
}

func (r Recorder) clock() time.Time {
	if r.Now == nil {
		return time.Now()
	}
	return r.Now()
}

func (r Recorder) observer(ctx context.Context, home workspace.Workspace) *observer {
	o := &observer{Recorder: r, ctx: ctx, now: r.clock(), sites: map[string]*site{}, resolved: map[string]string{}}
	if home.Root != "" {
		o.home = &site{home}
		o.sites[home.Root] = o.home
	}
	return o
}

// ok keeps an error for the caller, so that the rest of the work can go on.
func (o *observer) ok(err error) bool {
	if err != nil && o.err == nil {
		o.err = err
	}
	return err == nil
}
