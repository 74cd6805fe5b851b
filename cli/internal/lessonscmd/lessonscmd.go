// Package lessonscmd hosts the lessons commands in trace.
package lessonscmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// Run runs `trace lessons` with the arguments after those two words, and returns the exit status.
func Run(ctx context.Context, args []string, dir string, env tracecore.Env, stdin io.Reader, stdout, stderr io.Writer) int {
	c := clone{ctx: ctx, dir: dir, env: env}
	status := command.Run(ctx, command.Host{
		Name: "trace lessons", Dir: dir, Env: env, Stdin: stdin, Stdout: stdout, Stderr: stderr,
		Redact: c.redact, Sessions: c.sessions, Rewrites: c.rewrites,
	}, args)
	if status == 0 && activates(args) && c.servesNone() {
		fmt.Fprintln(stderr, "Lessons are off in this repository: run `trace init --lessons` to serve them.")
	}
	return status
}

// activates reports whether a person expects lessons to be served after a command.
func activates(args []string) bool {
	asksForHelp := slices.Contains(args, "--help") || slices.Contains(args, "-h")
	return len(args) > 0 && !asksForHelp && slices.Contains([]string{"add", "import", "promote", "restore", "review"}, args[0])
}

func (c clone) servesNone() bool {
	w, err := workspace.Open(c.ctx, c.dir, c.env)
	return err == nil && !w.Config.Lessons
}

// clone is the repository that a command runs in. It is opened only at need.
type clone struct {
	ctx context.Context
	dir string
	env tracecore.Env
}

// redact adds the repository's rules and never its allowlists, as a lesson may travel to other projects.
func (c clone) redact(texts []string) ([]string, error) {
	checkout, _ := git.Find(c.dir)
	redactor, err := redact.New(redact.Options{Repository: checkout.Root})
	if err != nil {
		return nil, err
	}
	clean := make([]string, len(texts))
	for i, text := range texts {
		clean[i], _ = redactor.String(text)
	}
	return clean, nil
}

func (c clone) sessions() ([]command.Session, error) {
	w, err := workspace.Open(c.ctx, c.dir, c.env)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fmt.Errorf("%w: run this in a recorded one, or name a transcript", err)
	} else if err != nil {
		return nil, err
	}
	states, unread := w.Sessions()
	var sessions []command.Session
	for _, state := range states {
		recorded, err := recording.Session(w, state.ID)
		if err != nil {
			unread = errors.Join(unread, err)
			continue
		}
		transcript, err := recorded.Transcript(c.ctx)
		unread = errors.Join(unread, err)
		if len(transcript.Sources) == 0 {
			continue
		}
		sessions = append(sessions, command.Session{
			ID: state.ID, Dir: w.Primary, Revision: revision(transcript),
			Read: func(emit func(agent.Entry) error) error {
				_, err := recorded.Provider.Read(c.ctx, transcript, emit)
				return errors.Join(err, emitNotes(w, state.ID, emit))
			},
		})
	}
	return append(sessions, importedSessions(c.ctx, w, sessions)...), unread
}

// revision goes by size, since a conversation only grows.
func revision(transcript agent.Transcript) string {
	var size int64
	for _, source := range transcript.Sources {
		if info, err := os.Stat(source.Path); err == nil {
			size += info.Size()
		}
	}
	return fmt.Sprint(len(transcript.Sources), " files, ", size, " bytes")
}

// emitNotes tells the scan which lessons a session got, since few agents' transcripts do.
func emitNotes(w workspace.Workspace, session string, emit func(agent.Entry) error) error {
	for _, note := range collect.Notes(w, session) {
		entry, _ := agent.Marshal(note) // a note always encodes
		if err := emit(agent.Entry{Stream: agent.MainStream, JSON: entry}); err != nil {
			return err
		}
	}
	return nil
}
