// Package importcmd is trace import.
package importcmd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution/backfill"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/workspace"
)

// Command is `trace import`.
func Command() console.Command {
	return console.Command{
		Name:    "import",
		Summary: "Find owners for past commits, in old transcripts and git-ai's notes",
		Usage:   "[--dry-run] [--undo] [RANGE]",
		Details: "RANGE is revisions, such as v1.0..main. Without it, every local and remote-tracking branch counts.\n" +
			"What an import finds stays in this clone. It is never shared, signed or exported.",
		Example: "trace import --dry-run",
		Define: func(flags *pflag.FlagSet) console.Action {
			dryRun := flags.Bool("dry-run", false, "say what would be found, and store nothing")
			undo := flags.Bool("undo", false, "remove all that imports made")
			return func(ctx context.Context, c console.Console, args []string) error {
				if *undo && len(args) > 0 {
					return console.Usagef("--undo takes no range: it removes all that imports made")
				}
				source, err := view.Open(ctx, c)
				if err != nil {
					return err
				}
				defer view.Close(c, source)
				if *undo {
					return remove(ctx, c, source.Workspace, *dryRun)
				}
				return run(ctx, c, source, args, *dryRun)
			}
		},
	}
}

func remove(ctx context.Context, c console.Console, w workspace.Workspace, dryRun bool) error {
	switch {
	case !backfill.Done(ctx, w):
		c.Print("Nothing was imported here.")
		return nil
	case dryRun:
		c.Print("This would remove the imported owners and sessions.")
		return nil
	}
	if err := errors.Join(backfill.Undo(ctx, w), session.DropSummaries(w)); err != nil {
		return err
	}
	c.Print("Removed the imported owners and sessions. Recorded ones, and the agents' own files, are as they were.")
	return nil
}

func run(ctx context.Context, c console.Console, source *project.Project, args []string, dryRun bool) error {
	w := source.Workspace
	if !w.Config.Enabled() && !dryRun {
		return errors.New("this repository has not opted in to Trace: run trace init first, or add --dry-run to see what there is")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	// Left alone, the heap would grow to several times what a month of sessions needs.
	const memoryGoal = 256 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memoryGoal))
	options := backfill.Options{Providers: registry.All(), DryRun: dryRun}
	if len(args) > 0 {
		r, err := source.ParseRange(ctx, args)
		if err != nil {
			return err
		}
		options.Revs = r.Revs
	}
	var err error
	options.Sessions, err = past.Find(ctx, options.Providers, c.Env)
	if err != nil {
		c.Say("warning: %v", err)
	}
	steps := steps{c: c}
	options.Progress = steps.set
	options.Keep = func(sessions []past.Session) error {
		steps.done()
		return source.KeepSessions(ctx, sessions)
	}
	again := backfill.Done(ctx, w)
	result, err := backfill.Run(ctx, w, options)
	steps.done()
	for _, warning := range result.Warnings {
		c.Say("warning: %s", warning)
	}
	if ctx.Err() != nil {
		return errors.New("the import was interrupted, and nothing is lost: run trace import again")
	}
	if err != nil {
		return err
	}
	c.Print("%s", strings.Join(describe(result, len(options.Sessions), again, dryRun), "\n"))
	return nil
}

// steps shows the progress of one step after the other.
type steps struct {
	c        console.Console
	label    string
	progress *view.Progress
}

func (s *steps) set(label string, done int) {
	if label != s.label {
		s.done()
		s.label = label
		s.progress = view.NewProgress(s.c, label)
	}
	s.progress.Set(done)
}

func (s *steps) done() {
	if s.progress != nil {
		s.progress.Done()
	}
	s.progress = nil
	s.label = ""
}

const nothingNew = "Nothing is new since the last import."

func describe(r backfill.Result, onMachine int, again, dryRun bool) []string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch {
	case len(r.Sessions) == 0:
		say("Found no session of this repository among the %s on this machine. Some agents delete theirs after 30 days.", view.Number(onMachine))
	case r.First.IsZero():
		say("Found %s, with no edit to replay.", byAgent(r.Sessions))
	default:
		say("Found %s, with edits %s.", byAgent(r.Sessions), days(r.First, r.Last))
	}
	switch {
	case !r.First.IsZero():
		say("%s", outcome(r))
	case again && r.Fresh == 0 && r.Imported.Lines == 0:
		say(nothingNew)
	}
	unproving := slices.DeleteFunc(slices.Clone(r.Sessions), func(s past.Session) bool { return past.TellsCalls(s.Provider) })
	if len(unproving) > 0 {
		say("The edits of %s prove no line: those transcripts do not say when a call ran, or whether it succeeded. The conversations can be read.", byAgent(unproving))
	}
	if r.Imported.Lines > 0 {
		say("Took the owners of %s in %s from git-ai's notes.", count(r.Imported.Lines, "line"), count(r.Imported.Commits, "commit"))
	}
	if r.Replayed.Lines+r.Imported.Lines > 0 {
		say("This is a lower bound: what could not be proven stays unknown, and is never counted as human.")
	}
	switch {
	case dryRun:
		say("Nothing was stored: this was a dry run.")
	case r.Replayed.Lines+r.Imported.Lines > 0:
		say("Next: trace stats, trace blame FILE, or trace why FILE:LINE.")
	}
	return lines
}

func days(first, last time.Time) string {
	from := first.Local().Format(time.DateOnly)
	to := last.Local().Format(time.DateOnly)
	if from == to {
		return "on " + from
	}
	return "from " + from + " to " + to
}

// outcome says what the replay proved in this run, or why that is nothing.
func outcome(r backfill.Result) string {
	switch {
	case r.Replayed.Lines > 0 && r.Examined.Commits == 0:
		return fmt.Sprintf("Proved that agents wrote %s more, in %s.", count(r.Replayed.Lines, "line"), count(r.Replayed.Commits, "commit"))
	case r.Replayed.Lines == 0 && r.Examined.Commits > 0:
		return fmt.Sprintf("Proved no line. Your %s since then had %s of unknown owner.", count(r.Examined.Commits, "commit"), count(r.Examined.Lines, "line"))
	case r.Examined.Commits > 0:
		return fmt.Sprintf("Proved that agents wrote %s in %s. Your %s since then had %s of unknown owner.",
			count(r.Replayed.Lines, "line"), count(r.Replayed.Commits, "commit"), count(r.Examined.Commits, "commit"), count(r.Examined.Lines, "line"))
	case r.Own == 0 && r.Others > 0:
		return "Proved no line: no commit since then has you as its author. Check git config user.email, and .mailmap."
	case r.Own == 0:
		return "Proved no line: there is no commit since then. Commit the work, or give a wider range, and import again."
	case r.Fresh > 0 || r.Imported.Lines > 0:
		return "The sessions prove no more lines than at the last import."
	}
	return nothingNew
}

func count(n int, noun string) string {
	_, word, _ := strings.Cut(console.Count(n, noun), " ")
	return view.Number(n) + " " + word
}

// byAgent writes "3 sessions (Claude Code 2, Codex 1)".
func byAgent(sessions []past.Session) string {
	counts := map[string]int{}
	for _, s := range sessions {
		counts[s.Provider.Info().Title]++
	}
	var parts []string
	for _, title := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, title+" "+view.Number(counts[title]))
	}
	return fmt.Sprintf("%s (%s)", count(len(sessions), "session"), strings.Join(parts, ", "))
}

// WithHint makes a command that succeeded end by saying what there is to import. It imports nothing.
func WithHint(command console.Command) console.Command {
	define := command.Define
	command.Define = func(flags *pflag.FlagSet) console.Action {
		action := define(flags)
		return func(ctx context.Context, c console.Console, args []string) error {
			if err := action(ctx, c, args); err != nil {
				return err
			}
			w, _ := c.Workspace(ctx) // Outside a repository there is nothing to import.
			if text := hint(ctx, w); text != "" {
				c.Say("%s", text)
			}
			return nil
		}
	}
	return command
}

// hint says what there is to import into a clone that has imported nothing yet, or gives "".
func hint(ctx context.Context, w workspace.Workspace) string {
	if !w.InGit() || backfill.Done(ctx, w) {
		return ""
	}
	sessions, _ := past.Find(ctx, registry.All(), w.Env) // trace import reports what cannot be listed.
	waiting, gitAI := backfill.Waiting(ctx, w, sessions)
	var found []string
	if waiting > 0 {
		found = append(found, count(waiting, "earlier session")+" on this machine")
	}
	if gitAI {
		found = append(found, "notes from git-ai")
	}
	if len(found) == 0 {
		return ""
	}
	return "This repository has " + strings.Join(found, ", and ") + ". To find the owners of past commits, run: trace import"
}
