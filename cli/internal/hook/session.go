package hook

import (
	"context"
	"os/exec"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/collect"
)

// SessionForHook is the name under which the umbrella tool runs [Session].
const SessionForHook = "hook-session"

// session prefers the umbrella tool, which links all that providers can read.
func session(ctx context.Context, c console.Console, args []string) int {
	if tool, err := c.Umbrella(); err == nil {
		cmd := exec.CommandContext(ctx, tool, append([]string{SessionForHook}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, c.Stdout, c.Stderr
		if cmd.Start() == nil {
			if cmd.Wait() != nil {
				return max(cmd.ProcessState.ExitCode(), 1)
			}
			return 0
		}
	}
	return Session().Run(ctx, c, console.HookTool, args)
}

// Session is `trace-hook session`.
func Session() console.Command {
	return console.Command{
		Name:    "session",
		Summary: "Write a session to stdout as a stream, not yet redacted",
		Usage:   "ID | --agent NAME --transcript FILE",
		Example: "trace-hook session --agent claude-code --transcript talk.jsonl | trace-redact | trace-assemble --out evidence",
		Define: func(flags *pflag.FlagSet) console.Action {
			name := flags.String("agent", "", "the `name` of the agent that wrote the transcript")
			file := flags.String("transcript", "", "read this `file`, with no set-up")
			return func(ctx context.Context, c console.Console, args []string) error {
				switch {
				case len(args) == 1 && *name == "" && *file == "":
					return streamRecorded(ctx, c, args[0])
				case len(args) == 0 && *name != "" && *file != "":
					return streamTranscript(ctx, c, *name, *file)
				}
				return console.Usagef("give one session id, or both --agent and --transcript")
			}
		},
	}
}

func streamRecorded(ctx context.Context, c console.Console, id string) error {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return err
	}
	session, err := recording.Session(w, id)
	if err != nil {
		return err
	}
	if err := recording.Checkpoint(ctx, c, w); err != nil {
		c.Say("trace-hook: warning: %v", err)
	}
	return session.WriteStream(ctx, c.Stdout)
}

func streamTranscript(ctx context.Context, c console.Console, name, file string) error {
	provider, err := registry.Find(name)
	if err != nil {
		return console.Usagef("%w", err)
	}
	return collect.WriteTranscript(ctx, c.Stdout, provider, file, c.Dir, c.Env)
}
