package hook

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/workspace"
)

// SessionForHook is the name under which the umbrella tool runs [Session].
const SessionForHook = "hook-session"

// session prefers the umbrella tool, which links all that providers can read.
func session(ctx context.Context, c console.Console, args []string) int {
	if tool, err := c.Umbrella(); err == nil {
		cmd := exec.CommandContext(ctx, tool, append([]string{SessionForHook}, args...)...)
		cmd.Dir = c.Dir
		cmd.Env = c.Env
		cmd.Stdout = c.Stdout
		cmd.Stderr = c.Stderr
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
	session, err := recording.Session(w, wholeID(w, id))
	if err != nil {
		return err
	}
	if err := recording.Checkpoint(ctx, w, c.Now); err != nil {
		c.Say("trace-hook: warning: %v", err)
	}
	return session.WriteStream(ctx, c.Stdout)
}

// wholeID completes the start of an id, as the views print it, if just one session has it.
func wholeID(w workspace.Workspace, start string) string {
	if _, err := w.Session(start); err == nil || start == "" {
		return start
	}
	all, _ := w.Sessions() // One that does not open is reported when it is named in full.
	all = slices.DeleteFunc(all, func(s workspace.Session) bool { return !strings.HasPrefix(s.ID, start) })
	if len(all) == 1 {
		return all[0].ID
	}
	return start
}

func streamTranscript(ctx context.Context, c console.Console, name, file string) error {
	provider, err := registry.Find(name)
	if err != nil {
		return console.Usagef("%w", err)
	}
	return collect.WriteTranscript(ctx, c.Stdout, provider, file, c.Dir, c.Env)
}
