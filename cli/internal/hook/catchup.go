package hook

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
)

// catchUp is `trace-hook catch-up`, for readers that link no provider.
func catchUp() console.Command {
	return console.Command{
		Name:    "catch-up",
		Summary: "Record the calls whose closing hook never fired, as trace does before it reads",
		Example: "trace-hook catch-up && ./my-reader",
		Define: func(*pflag.FlagSet) console.Action {
			return func(ctx context.Context, c console.Console, args []string) error {
				if err := console.NoArguments(args); err != nil {
					return err
				}
				w, err := c.Workspace(ctx)
				if err != nil || !w.Config.Enabled() {
					return err
				}
				return recording.Checkpoint(ctx, w, c.Now)
			}
		},
	}
}
