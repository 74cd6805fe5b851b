package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/verify"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team"
)

type request struct {
	revisions     []string
	selection     project.Selection
	keys          []sign.Key
	html          bool
	conversations bool
	allTurns      bool
}

// Command is `trace report`.
func Command() console.Command {
	return console.Command{
		Name:    "report",
		Summary: "Write a report of a range, as one HTML file or a Markdown summary",
		Usage:   "[--format html|markdown] [--out FILE] [--no-conversations | --all-turns] [--key FILE]... [--since WHEN] [RANGE] [-- PATH...]",
		Details: "RANGE is revisions, such as main..HEAD. Without it, all of HEAD's history counts.\n" +
			"The format is HTML, unless FILE ends in .md or the output is a terminal.",
		Example: "trace report --out /tmp/report.html main..HEAD",
		Define: func(flags *pflag.FlagSet) console.Action {
			format := flags.String("format", "", "write this `format`: html or markdown")
			out := flags.String("out", "", "write to this `file` in place of stdout")
			private := flags.Bool("no-conversations", false, "leave out all prompts, conversations, specs and images")
			allTurns := flags.Bool("all-turns", false, "also show the turns of the range's sessions that changed none of its lines")
			selected := view.SelectionFlags(flags)
			trustedKeys := verify.KeyFlags(flags)
			return func(ctx context.Context, c console.Console, args []string) (err error) {
				r := request{conversations: !*private, allTurns: *allTurns}
				r.html, err = wantsHTML(*format, *out, console.IsTerminal(c.Stdout))
				if err != nil {
					return err
				}
				r.revisions, r.selection, err = selected(ctx, c, args)
				if err != nil {
					return err
				}
				r.keys, err = trustedKeys(c)
				if err != nil {
					return err
				}
				return run(ctx, c, r, *out)
			}
		},
	}
}

func wantsHTML(format, out string, terminal bool) (bool, error) {
	isMarkdown := func(name string) bool { return slices.Contains([]string{"md", "markdown"}, strings.ToLower(name)) }
	switch {
	case strings.EqualFold(format, "html"):
		return true, nil
	case isMarkdown(format):
		return false, nil
	case format != "":
		return false, console.Usagef("unknown format %q: use html or markdown", format)
	case out == "" || out == "-":
		return !terminal, nil
	}
	return !isMarkdown(strings.TrimPrefix(filepath.Ext(out), ".")), nil
}

func run(ctx context.Context, c console.Console, r request, out string) error {
	result, err := read(ctx, c, r)
	if err != nil {
		return err
	}
	// An earlier report stays as it is until the new one is whole.
	text, err := render(c, r, result)
	if err != nil {
		return err
	}
	if out == "" || out == "-" {
		_, err := io.Copy(c.Stdout, text)
		return err
	}
	if err := writeFile(c.Path(out), text); err != nil {
		return fmt.Errorf("%w: give --out a file that you can write", err)
	}
	c.Say("Wrote %s.", out)
	return nil
}

func render(c console.Console, r request, result *report) (io.Reader, error) {
	if r.html {
		return renderHTML(result)
	}
	var text bytes.Buffer
	writeMarkdown(&text, result, forgeOf(c.Env))
	return &text, nil
}

func writeFile(path string, text io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, text)
	return cmp.Or(err, file.Close())
}

func read(ctx context.Context, c console.Console, r request) (*report, error) {
	source, err := view.Open(ctx, c)
	if err != nil {
		return nil, err
	}
	defer view.Close(c, source)
	commits, err := source.ParseRange(ctx, r.revisions)
	if err != nil {
		return nil, err
	}
	redactor, err := source.Redactor()
	if err != nil {
		return nil, err
	}
	commits.Selection = r.selection
	history, err := source.History(ctx, commits)
	if err != nil {
		return nil, err
	}
	root := source.Workspace.Root
	b := builder{clean: newCleaner(redactor), limits: defaultLimits()}
	b.Project = b.clean.name(filepath.Base(root))
	b.Range = b.clean.name(r.selection.Describe(commits.Name))
	b.Tip = commits.Tip
	b.Made = c.Now()
	b.Conversations = r.conversations
	b.summarise(history.History)
	for n, model := range history.Gap.UnpricedModels {
		history.Gap.UnpricedModels[n] = plainName(b.clean.name(model))
	}
	b.Spent = view.Spent(b.Total, history.NoCommitUSD, history.Gap)
	b.LacksRecords = history.Unrecorded()
	if history.CutShort {
		b.Caveat = project.Shallow
	}
	isPart := commits.Base() != "" || !r.selection.Since.IsZero() || len(r.selection.Paths) > 0
	if r.conversations && !r.allTurns && isPart {
		recorded, err := source.SelectedCommits(ctx, commits, history)
		if err != nil {
			return nil, err
		}
		b.keepToTurnsOf(recorded)
	}
	b.describeSessions(source.Summaries(ctx, history.Sessions()))

	verdicts, err := source.Verify(ctx, commits, r.keys)
	b.addVerification(history.Commits, verdicts, err)
	if !errors.Is(err, team.ErrNoSigners) {
		warn(c, err)
	}
	// The summary names each session by the first prompt of the range, which only its conversation tells.
	if r.html || b.rangeCalls != nil {
		if err := b.addDetail(ctx, c, source); err != nil {
			return nil, err
		}
	}
	view.SayWarnings(c, source)
	view.HintIfUnrecorded(c, source, history)
	return &b.report, ctx.Err()
}

// addDetail adds what only the page shows: the files' text and the conversations.
func (b *builder) addDetail(ctx context.Context, c console.Console, source *project.Project) error {
	progress := view.NewProgress(c, "Reading files")
	done := 0
	err := b.addSource(func(path string) ([]byte, error) {
		done++
		progress.Set(done)
		return source.Content(ctx, b.Tip, path)
	})
	if err == nil {
		err = b.addOlderOwners(func(paths []string) ([]attribution.Blame, error) { return source.KnownLines(ctx, b.Tip, paths) })
	}
	progress.Done()
	if err != nil || !b.Conversations {
		return err
	}
	progress = view.NewProgress(c, "Reading conversations")
	failures := b.addConversations(func(id string) (*session.Session, error) { return source.Session(ctx, id) }, progress.Set)
	progress.Done()
	for _, failure := range failures {
		warn(c, failure)
	}
	return nil
}

func warn(c console.Console, err error) {
	if err != nil {
		c.Say("warning: %v", err)
	}
}
