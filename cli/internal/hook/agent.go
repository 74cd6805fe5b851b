package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	smallPayload = 31 << 10
	usualPayload = 128 << 10
	maxPayload   = 64 << 20
	// eventLimit is below the agents' own limits, so a hung git costs a log line and not a visible error.
	eventLimit = 20 * time.Second
)

// handler deals with one payload.
type handler struct {
	console  console.Console
	provider agent.Provider // nil until a neutral event has named its agent
	run      *recording.Run // set under trace run

	event agent.Event
	// home is the workspace that the session started in. Its Dir is empty if that has not opted in.
	home workspace.Workspace
	// leftOut is the root of a checkout that is known not to be recorded.
	leftOut string
	reply   agent.Reply
}

// agentHook prints one valid reply or nothing.
func agentHook(ctx context.Context, c console.Console, args []string) {
	if slices.Contains(args, "--help") {
		c.Print(help)
		return
	}
	provider, err := registry.Find(args[0])
	if err != nil && args[0] != eventCommand {
		c.Say("%s: %v", console.HookTool, err)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, eventLimit)
	defer cancel()
	// A call's duration counts back from the moment that its hook fired, however long our own steps take.
	fired := c.Now()
	c.Now = func() time.Time { return fired }
	h := &handler{console: c, provider: provider}
	err = errors.Join(guarded(func() error { return h.handle(ctx, args[1:]) }), guarded(h.answer))
	if err == nil {
		return
	}
	if args[0] == eventCommand {
		c.Say("%s event: %v", console.HookTool, err)
	}
	if h.home.Dir == "" {
		_ = h.findHome(ctx, c.Dir)
	}
	if h.home.Dir != "" {
		faultlog.Add(h.home, c.Now(), strings.TrimSpace(args[0]+" "+h.event.Name), err)
	}
}

func (h *handler) handle(ctx context.Context, args []string) error {
	payload, err := readPayload(h.console.Stdin)
	if err != nil {
		return err
	}
	neutral := h.provider == nil
	if neutral {
		h.provider, err = registry.Sender(payload, h.console.Now())
		if err != nil {
			return fmt.Errorf("refused: %w", err)
		}
	}
	if i := slices.Index(args, "--run"); i >= 0 && i+1 < len(args) {
		run, err := recording.OpenRun(args[i+1])
		if err != nil {
			return err
		}
		h.run = &run
	} else if h.console.Env.Get(recording.RunVariable) == h.provider.Info().Name {
		return nil
	}
	h.event, err = h.provider.Decode(payload, h.console.Env)
	if errors.Is(err, agent.ErrForeign) || (err == nil && h.event.Kind == agent.Ignored) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("bad payload: %w", err)
	}
	if h.event.Session == "" {
		return errors.New("bad payload: it names no session")
	}
	if err := h.findHome(ctx, h.event.Home, h.event.Cwd, h.console.Dir); err != nil {
		if h.event.Kind == agent.SessionStart {
			h.tell("Trace is not recording this session: " + err.Error())
		}
		return err
	}
	if neutral {
		err = h.checkSessionIsOwn()
		if err != nil {
			return fmt.Errorf("refused: %w", err)
		}
	}
	echo, err := h.isEcho(ctx, payload, slices.Contains(args, agent.UserFlag))
	if echo {
		h.event.Kind = agent.Ignored
		return err
	}
	return errors.Join(err, h.recordUnlessOff(ctx))
}

func readPayload(stdin io.Reader) ([]byte, error) {
	// Room that stays unused costs nothing, while growing touches new memory. So it grows in two large steps.
	payload := new(bytes.Buffer)
	var err error
	for _, size := range []int{smallPayload, usualPayload, maxPayload + 1} {
		payload = bytes.NewBuffer(append(make([]byte, 0, size+bytes.MinRead), payload.Bytes()...))
		_, err = payload.ReadFrom(io.LimitReader(stdin, int64(size-payload.Len())))
		if payload.Len() < size {
			break
		}
	}
	if payload.Len() > maxPayload {
		// An agent that is still writing would see a broken pipe.
		_, _ = io.CopyN(io.Discard, stdin, 16*maxPayload)
		return nil, fmt.Errorf("the payload is larger than %d MiB, so this event was not recorded", maxPayload>>20)
	}
	return payload.Bytes(), err
}

// findHome takes the first folder that has opted in. It fails on a config that does not parse.
func (h *handler) findHome(ctx context.Context, dirs ...string) (err error) {
	if h.run != nil {
		h.home, err = h.run.Workspace(ctx, h.console.Env)
		return err
	}
	for _, dir := range slices.Compact(dirs) {
		if dir == "" {
			continue
		}
		w, err := workspace.Open(ctx, dir, h.console.Env)
		if err != nil && !errors.Is(err, git.ErrNoRepository) {
			// A clone that was recording has a log for this.
			if w.InGit() && install.EverInstalled(w) {
				h.home = w
			}
			return err
		}
		if w.Config.Enabled() {
			h.home = w
			break
		}
		if w.SetUp == workspace.LeftOut {
			h.leftOut = w.Root
			_ = w.LeaveTerm() // Such a clone has no log.
		}
	}
	return nil
}

// open accepts the checkouts that have opted in, and the worktrees of the one that trace run opts in.
func (h *handler) open(ctx context.Context, root string) (workspace.Workspace, bool) {
	if root == h.leftOut {
		return workspace.Workspace{}, false
	}
	w, err := workspace.Open(ctx, root, h.console.Env)
	return w, err == nil && !w.Paused() && (w.Config.Enabled() || (h.run != nil && w.CommonDir == h.home.CommonDir))
}

func (h *handler) tell(notice string) {
	h.reply.Notice = join(h.reply.Notice, "\n", console.Harmless(notice))
}

func (h *handler) inform(context string) { h.reply.Context = join(h.reply.Context, "\n\n", context) }

func join(first, separator, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + separator + second
}

func (h *handler) answer() error {
	if h.event.Kind == agent.Ignored {
		return nil
	}
	reply := h.provider.Encode(h.event, h.reply)
	if len(reply) == 0 {
		return nil
	}
	_, err := h.console.Stdout.Write(reply)
	return err
}
