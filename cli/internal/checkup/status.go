package checkup

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/publish"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// Status is `trace status`.
func Status() console.Command {
	return console.Command{
		Name:    "status",
		Summary: "Show what is recorded here, and what waits to be sent",
		Example: "trace status",
		Define:  func(*pflag.FlagSet) console.Action { return status },
	}
}

func status(ctx context.Context, c console.Console, args []string) error {
	if err := console.NoArguments(args); err != nil {
		return err
	}
	w, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	clone, err := w.Clone()
	if err != nil {
		return err
	}
	row := func(label, text string) { c.Print("%-16s %s", label, text) }
	row("Set-up", describeSetUp(w))
	if w.Config.Enabled() {
		if cause, fix := whyOff(w); cause != "" {
			row("Recording", cause+"; "+fix)
		} else {
			row("Recording", cmp.Or(install.Titles(hooked(w)), "no agent has hooks in this checkout"))
		}
		row("Git hooks", describeGitHooks(ctx, w))
		row("Evidence", install.Destination(w))
		row("Sharing", sharing(w.Config, clone))
		row("Signing", cmp.Or(clone.SignKey, "off"))
		row("Lessons", map[bool]string{true: "on", false: "off"}[w.Config.Lessons])
	} else {
		row("Recording", "off; trace init turns it on")
	}
	sessions, err := w.Sessions()
	if err != nil {
		c.Say("warning: %v", err)
	}
	sets, _ := os.ReadDir(w.EvidenceRoot())
	row("Sessions", fmt.Sprintf("%d recorded, %d with stored evidence", len(sessions), len(sets)))
	row("Trace directory", fmt.Sprintf("%s (%s)", w.Dir, size(w.Dir)))
	row("Waiting to send", waiting(ctx, w))
	row("Hook failures", summarize(checkFaults(w, c.Now()), "none"))
	return nil
}

func summarize(problems []agent.Problem, otherwise string) string {
	if len(problems) == 0 || problems[0].Advisory {
		return otherwise
	}
	return problems[0].Cause + " (see trace doctor)"
}

func waiting(ctx context.Context, w workspace.Workspace) string {
	var parts []string
	if due := recording.Due(w); len(due) > 0 {
		parts = append(parts, console.Count(len(due), "session")+" that a push failed to store (trace sync tries again)")
	}
	if remote, err := share.Remote(ctx, w); err == nil {
		if amount := publish.Amount(share.Outbox{Workspace: w, Remote: remote}.Waiting()); amount != "" {
			parts = append(parts, amount+" to "+remote)
		}
		if count := (share.Outbox{Workspace: w, Remote: remote}).WaitingStatements(); count > 0 {
			parts = append(parts, console.Count(count, "statement")+" (vouches, totals, what to forget) to "+remote)
		}
	}
	switch uploads, err := controlplane.Pending(w); {
	case err != nil:
		parts = append(parts, err.Error())
	case len(uploads) > 0:
		parts = append(parts, console.Count(len(uploads), "upload")+" to Chainloop")
	}
	return cmp.Or(strings.Join(parts, "; "), "nothing")
}

func size(dir string) string {
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	if total < 1e6 {
		return fmt.Sprintf("%.0f kB", float64(total)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(total)/1e6)
}

func describeGitHooks(ctx context.Context, w workspace.Workspace) string {
	problems := GitHooks(ctx, w)
	if w.SetUp.Personal() && len(problems) > 0 && !install.EverInstalled(w) {
		return "none: " + problems[0].Cause
	}
	return summarize(problems, "installed")
}
