// Package agent is the boundary between Trace and a coding agent.
//
// A [Provider] knows one agent's settings, hook payloads, replies and
// transcript, and translates them to the types here. It holds no state and
// writes nothing, except into the scratch folder of a [LaunchRequest]. An
// ability that only some agents have is a separate, optional interface.
package agent

import (
	"context"
	"errors"
	"time"

	"github.com/trace/trace/tracecore"
)

// ErrForeign means that a payload came from another agent, which runs this
// agent's hooks as well as its own. The hook then does nothing.
var ErrForeign = errors.New("payload belongs to another agent")

// Provider is everything particular to one agent.
type Provider interface {
	Info() Info

	// Settings lists the files that install our hooks in a checkout.
	Settings(Options) []SettingsFile

	// Launch prepares one run with hooks, leaving the agent's configuration as it is.
	Launch(LaunchRequest) (Launch, error)

	// Decode reads one hook payload, which may start with byte-order marks.
	// An event that Trace has no use for has the kind [Ignored]. [ErrForeign]
	// means "not mine"; any other error means a broken payload.
	Decode(payload []byte, env tracecore.Env) (Event, error)

	// Encode returns the one document that the agent accepts as the reply to
	// the event, or nil to print nothing. It never grants a permission. An
	// agent that cannot show a notice asks the model to relay it.
	Encode(Event, Reply) []byte

	// Locate lists the transcript files of a session that exist now, those of
	// its subagents included. A transcript not yet written is no error. For a
	// transcript named by the user, only Session.Transcript is set.
	Locate(Session, tracecore.Env) ([]Source, error)

	// Read passes the conversation to emit, one stream after the other and
	// [MainStream] first, in bounded memory. The same files give the same
	// bytes. A torn or unknown line costs a warning at most. An error from
	// emit stops the reading and is returned.
	Read(ctx context.Context, transcript Transcript, emit func(Entry) error) (Summary, error)
}

// Info is what never changes about an agent.
type Info struct {
	Name     string   // in hook commands, records and evidence: "claude-code"
	Title    string   // for people: "Claude Code"
	Flag     string   // of trace init and trace run, without dashes: "claude"
	Programs []string // names of its executables
	Markers  []string // paths, relative to a checkout or the home folder, that show it is in use

	// ExportName is the agent's name in git-ai notes, where it differs from Name.
	ExportName string
	// TrustHint tells the user how to let the agent run project hooks, if it asks for that.
	TrustHint string
	// ContextLimit is the most bytes of Reply.Context that reach the model whole.
	ContextLimit int
	// LateContext is set when context is ignored before a tool and accepted after it.
	LateContext bool
	// EditsAsWrites is set when hooks report an edit as a Write of the whole new file.
	EditsAsWrites bool
	// LateEdits is set when an edit may reach the disk after its closing hook.
	LateEdits bool
	// SkipsGitHooks is set when the agent's shell switches git hooks off.
	SkipsGitHooks bool
}

// Options are the features that decide which hooks are installed.
type Options struct {
	// Lessons asks for hooks round every tool, and at subagent start and before compaction.
	Lessons bool
}

// SettingsFile is one file that holds our hooks, and how to edit it. Both
// functions are pure, and take nil for a file that does not exist. Content
// that does not parse gives an error that names the line.
type SettingsFile struct {
	// Path is relative to the checkout, with forward slashes.
	Path string
	// Personal marks a file of this clone alone, which must stay out of commits.
	Personal bool
	// FromPrimary marks a file that the agent, in a linked worktree, reads from the primary checkout.
	FromPrimary bool
	// Companion is a file that the agent writes beside this one, which a private set-up hides from git too.
	Companion string

	// Add returns the content with our hooks, and the same bytes when they are current.
	Add func(current []byte) ([]byte, error)
	// Remove returns the content without our hooks, and nil when nothing else is left.
	Remove func(current []byte) ([]byte, error)
	// Readable, if set, reports whether the agent can parse content that Add accepts, such as JSON with a comment.
	Readable func(content []byte) bool
}

// LaunchRequest describes one wrapped run.
type LaunchRequest struct {
	Options
	Args    []string      // the user's command, program first
	Env     tracecore.Env // the user's environment
	Dir     string        // where it runs
	Hook    []string      // the hook command for this run, starting with an absolute path
	Scratch string        // an empty private folder, deleted after the run
}

// Launch is the command to start in place of the user's.
type Launch struct {
	Args []string
	Env  tracecore.Env
	// Caveat tells the user, before the command starts, why the run may go unrecorded.
	Caveat string
}

// CallLister is a provider whose transcript shows which calls really ran. It
// settles calls that got no closing hook, or no hook at all.
type CallLister interface {
	// Calls returns the file and shell calls that ran at or after since, in
	// order, with the ids that Decode gives them. Refused calls are left out,
	// or listed with Call.Refused where a person's own commands carry the
	// agent's [ShellMarker]. A call that has no result yet is left out.
	// Its cost follows the part of the transcript after since.
	Calls(transcript Transcript, since time.Time) ([]Call, error)
}

// ShellMarker is a provider whose agent marks the commands that it runs, and
// so the git hooks that they trigger.
type ShellMarker interface {
	// InShell reports whether env is that of the agent's shell, with the
	// session and call where env names them.
	InShell(env tracecore.Env) (session, call string, ok bool)
}

// Exporter is a provider whose agent keeps its sessions in a database.
type Exporter interface {
	// Export writes the session into dir, for Read. It may be slow, so it is
	// called only when a session is stored, never round a tool call.
	Export(ctx context.Context, transcript Transcript, env tracecore.Env, dir string) error
}

// Unwrapper is a provider whose agent decorates what it reads, with line numbers or an envelope.
type Unwrapper interface {
	// Unwrap returns the file text inside a tool result's text, if it has that form.
	Unwrap(result string) (string, bool)
}

// Diagnoser is a provider that can tell why its agent would not run our hooks.
type Diagnoser interface {
	// Diagnose only reads. It never grants trust.
	Diagnose(ctx context.Context, site Site) []Problem
}

// Site is where a user works.
type Site struct {
	Dir     string // the working directory
	Root    string // the checkout that holds it
	Primary string // the primary checkout; Root unless that is a linked worktree
	Env     tracecore.Env
}

// Problem is one way in which recording stops.
type Problem struct {
	Cause string
	Fix   string
	// Advisory marks a limit to know about, as opposed to a fault in this set-up.
	Advisory bool
}
