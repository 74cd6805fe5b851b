package hook

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/registry"
)

// eventCommand takes the place of an agent's name for a neutral event.
const eventCommand = "event"

func isCheckFlag(arg string) bool { return arg == "--check" || arg == "--help" || arg == "-h" }

// checkEvent is `trace-hook event --check`.
func checkEvent() console.Command {
	return console.Command{
		Name:    eventCommand,
		Summary: "Record one neutral JSON event from stdin, for any agent",
		Usage:   "[--check]",
		Details: "Without --check it always exits with 0, and a refused event is logged for trace doctor.",
		Example: `echo '{"version":1,"agent":"mine","session":"s1","event":"prompt","cwd":"'"$PWD"'","text":"Hello"}' | trace-hook event --check`,
		Define: func(flags *pflag.FlagSet) console.Action {
			flags.Bool("check", false, "record nothing, and exit with 1 and the reason if the event would not be recorded")
			return explainEvent
		},
	}
}

func explainEvent(ctx context.Context, c console.Console, args []string) error {
	err := console.NoArguments(args)
	if err != nil {
		return err
	}
	payload, err := readPayload(c.Stdin)
	if err != nil {
		return err
	}
	h := &handler{console: c}
	h.provider, err = registry.Sender(payload, c.Now())
	if err == nil {
		h.event, err = h.provider.Decode(payload, c.Env)
	}
	if err == nil {
		err = h.findHome(ctx, h.event.Cwd)
	}
	if err == nil {
		err = h.checkSessionIsOwn()
	}
	if err != nil {
		return err
	}
	if h.home.Dir == "" {
		return fmt.Errorf("the event is valid, but %s is in no repository that is recorded: run trace init --event there", h.event.Cwd)
	}
	c.Say("This %s of %s would be recorded in %s.", h.event.Name, h.provider.Info().Name, h.home.Root)
	return nil
}

// checkSessionIsOwn keeps a neutral event out of another agent's session.
func (h *handler) checkSessionIsOwn() error {
	if h.home.Dir == "" {
		return nil
	}
	known, _ := h.home.Session(h.event.Session) // A new session has no agent yet.
	if known.Agent != "" && known.Agent != h.provider.Info().Name {
		return fmt.Errorf("the session %q belongs to %s: give an id that no other session has", known.ID, known.Agent)
	}
	return nil
}
