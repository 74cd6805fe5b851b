package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/capture"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// record takes every step even if one fails, since each keeps something of its own.
func (h *handler) record(ctx context.Context) error {
	var errs []error
	state := workspace.Session{Session: agent.Session{ID: h.event.Session}}
	if h.home.Dir != "" {
		var err error
		state, err = h.enter(ctx, h.home, state)
		errs = append(errs, err)
		if h.event.Subagent == "" {
			h.event.Model = cmp.Or(h.event.Model, state.Model)
		}
		errs = append(errs, h.collect(ctx, state), h.serveLessons(ctx, state))
	}
	if h.reply.Deny != "" {
		return errors.Join(errs...) // The call will not run.
	}
	outcome, err := recording.Recorder(h.console.Now, h.open).Observe(ctx, h.home, h.provider.Info(), h.event)
	errs = append(errs, err, h.reach(ctx, state, outcome.Reached))
	for _, activity := range outcome.Git {
		errs = append(errs, h.standInForGitHooks(ctx, activity))
	}
	if h.event.Kind == agent.AfterTool && h.event.Call.Kind == agent.ShellCall {
		h.tellOfPushes(outcome)
	}
	return errors.Join(errs...)
}

// enter stores what the event tells of its session, and readies a clone that the session is new to.
func (h *handler) enter(ctx context.Context, w workspace.Workspace, known workspace.Session) (workspace.Session, error) {
	stored, err := w.Session(h.event.Session)
	isNew := err != nil
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	state := stored
	if isNew {
		state = workspace.Session{Session: known.Session}
	}
	state = h.updated(state)
	if state.Session != stored.Session || state.Wrapped != stored.Wrapped {
		err = errors.Join(err, w.SaveSession(state))
	}
	if h.run != nil && w.Dir == h.home.Dir {
		err = errors.Join(err, h.run.AddSession(state.ID))
	}
	starting := h.event.Kind == agent.SessionStart && h.event.Start != agent.Compact
	if starting && w.Dir == h.home.Dir {
		h.welcome(ctx)
		err = errors.Join(err, recording.Prune(ctx, w, h.console.Now()))
	}
	// A file tool starts no process, unless the clone has never had its git hooks.
	if starting || (isNew && (h.event.Call.Kind != agent.FileCall || !install.EverInstalled(w))) {
		err = errors.Join(err, h.ready(ctx, w))
	} else if h.event.Call.Kind == agent.ShellCall && w.Config.Enabled() {
		err = errors.Join(err, install.Repair(ctx, w, h.console.Program))
	}
	return state, err
}

func (h *handler) updated(state workspace.Session) workspace.Session {
	event := h.event
	state.Agent = h.provider.Info().Name
	state.AgentVersion = cmp.Or(event.Version, state.AgentVersion)
	state.Transcript = cmp.Or(event.Transcript, state.Transcript)
	state.Home = cmp.Or(state.Home, event.Home, event.Cwd)
	state.Forked = state.Forked || event.Start == agent.Fork
	if event.Subagent == "" {
		state.Model = cmp.Or(event.Model, state.Model)
	}
	if state.FirstSeen.IsZero() {
		state.FirstSeen = h.console.Now().UTC()
		state.Wrapped = h.run != nil
	}
	return state
}

// ready does for a teammate's clone what init did for the first, and repairs overwritten hooks.
func (h *handler) ready(ctx context.Context, w workspace.Workspace) error {
	if !w.Config.Enabled() {
		return nil
	}
	repaired, err := install.Ready(ctx, w, h.provider, h.console.Program())
	if errors.Is(err, install.ErrSharedHooks) {
		err = nil // Doctor says what follows from that.
	}
	if err != nil {
		h.tell("Trace could not install its git hooks, so commits may go unrecorded: " + err.Error())
	} else if len(repaired) > 0 {
		h.tell("Trace installed the git hooks " + strings.Join(repaired, ", ") + " in " + w.Root + ".")
	}
	return errors.Join(err, attribution.Begin(ctx, w))
}

// collect keeps the transcript, specs and skills, in every clone that the session has reached.
func (h *handler) collect(ctx context.Context, state workspace.Session) error {
	instruction, err := collect.Session{Workspace: h.home, Provider: h.provider, State: state}.Observe(ctx, h.event)
	h.inform(instruction)
	if len(h.event.Keep) == 0 && h.event.Kind != agent.TurnEnd && h.event.Kind != agent.SessionEnd {
		return err
	}
	for _, root := range state.Checkouts {
		if w, ok := h.open(ctx, root); ok {
			other, enterErr := h.enter(ctx, w, state)
			_, collectErr := collect.Session{Workspace: w, Provider: h.provider, State: other}.Observe(ctx, h.event)
			err = errors.Join(err, enterErr, collectErr)
		}
	}
	return err
}

// reach stores the session in the other clones that a call works in.
func (h *handler) reach(ctx context.Context, state workspace.Session, reached []workspace.Workspace) (err error) {
	for _, w := range reached {
		if w.Dir == h.home.Dir {
			continue
		}
		_, enterErr := h.enter(ctx, w, state)
		err = errors.Join(err, enterErr)
		if h.home.Dir != "" && !slices.Contains(state.Checkouts, w.Root) {
			state.Checkouts = append(state.Checkouts, w.Root)
			err = errors.Join(err, h.home.SaveSession(state), collect.Adopt(w, h.home, state.ID))
		}
	}
	return err
}

// standInForGitHooks does, after the fact, the work of the git hooks that an agent's shell switched off.
func (h *handler) standInForGitHooks(ctx context.Context, activity capture.GitActivity) (err error) {
	w := activity.Workspace
	if len(activity.Commits) > 0 {
		err = attribution.RecordMissed(ctx, w, activity.Commits...)
	}
	if !w.Config.Enabled() {
		return err
	}
	for _, push := range activity.Pushes {
		var said bytes.Buffer
		c := h.console
		c.Stderr = &said
		err = errors.Join(err, startPrePush(c, w, []string{push.Remote}, strings.NewReader(push.Updates)))
		recording.TakeNotice(w, h.event.Session, c.Now())
		h.tell(strings.TrimSpace(said.String()))
	}
	return err
}

func (h *handler) tellOfPushes(outcome capture.Outcome) {
	for _, w := range append(outcome.Reached, h.home) {
		if w.Dir != "" {
			h.tell(recording.TakeNotice(w, h.event.Session, h.console.Now()))
		}
	}
}
