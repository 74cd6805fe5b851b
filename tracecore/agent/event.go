package agent

import (
	"encoding/json"
	"time"
)

// EventKind is the moment of a session at which a hook fires.
type EventKind string

// The kinds of event.
const (
	Ignored       EventKind = ""
	SessionStart  EventKind = "session-start"
	Prompt        EventKind = "prompt"
	BeforeTool    EventKind = "before-tool"
	AfterTool     EventKind = "after-tool"
	SubagentStart EventKind = "subagent-start"
	SubagentEnd   EventKind = "subagent-end"
	BeforeCompact EventKind = "before-compact"
	TurnEnd       EventKind = "turn-end"
	SessionEnd    EventKind = "session-end"
	// Update only carries Model, Version or Keep.
	Update EventKind = "update"
)

// StartReason says why a [SessionStart] fired.
type StartReason string

// The reasons for a session start.
const (
	Startup StartReason = "startup"
	Resume  StartReason = "resume"
	Fork    StartReason = "fork"
	Clear   StartReason = "clear"
	Compact StartReason = "compact"
)

// Event is one hook payload. Its paths are absolute, and what the agent does not report is zero.
type Event struct {
	Kind EventKind
	Name string // the agent's own name for the event

	Session    string // the root session, also inside a subagent
	Subagent   string
	Home       string // the folder that the session started in
	Cwd        string
	Transcript string // of the root session
	Model      string
	Version    string // of the agent

	Start  StartReason
	Prompt string
	// Finished lists the background calls whose end this event announces. A
	// prompt that has any was not typed by a person.
	Finished []string
	Call     Call

	// Keep holds records that only a hook sees, such as token counts. They
	// are appended to the [KeptSource] of the transcript, one a line.
	Keep []json.RawMessage
}

// CallKind is what a tool does, as far as Trace cares.
type CallKind string

// The kinds of call.
const (
	OtherCall CallKind = ""
	FileCall  CallKind = "file"
	ShellCall CallKind = "shell"
	ReadCall  CallKind = "read"
	SkillCall CallKind = "skill"
)

// Call is one use of a tool.
type Call struct {
	// ID is the same before and after the call. Where the agent gives none,
	// the provider derives one from the tool and its input.
	ID   string
	Kind CallKind
	Tool string // the agent's own name
	// Canonical is the name that lessons use: Bash, Read, Edit, Write, Glob,
	// Grep, Agent, Skill, WebFetch or WebSearch, and otherwise Tool.
	Canonical string

	Edits []FileEdit // of a file call
	// Echo marks a report of edits already made, with no hook before it. It
	// counts only when no other call has recorded the same change.
	Echo bool

	Command    string // of a shell call
	Dir        string // where the command starts
	Background bool   // the command goes on after its closing hook

	// MayWrite marks an [OtherCall] that can write any file, such as that of an
	// MCP tool. Input holds the texts that the model gave it.
	MayWrite bool
	Input    []string

	Path     string // what a read or search looks at
	SkillDir string // the folder of the skill that the call loads

	// Refused marks a call in a [CallLister]'s list that was declined, and so never ran.
	Refused  bool
	Failed   bool
	Duration time.Duration // how long the tool ran, without any wait for permission
}

// Writes reports whether the call is of a kind that can change files.
func (c Call) Writes() bool { return c.Kind == FileCall || c.Kind == ShellCall || c.MayWrite }

// FileEdit is what a file call asks for in one file.
type FileEdit struct {
	Path   string
	MoveTo string
	Delete bool
	// Content is the whole new text, for a tool that writes the whole file.
	Content *string
	// Replacements are the edits or patch hunks, in order.
	Replacements []Replacement
	// Original is the file just before the write, where the agent reports it afterwards.
	Original *string
}

// Replacement turns one text into another. In a patch hunk both hold the context lines.
type Replacement struct {
	Old string
	New string
	All bool // every occurrence, not only the first
}

// Reply is what a hook has to say.
type Reply struct {
	Notice  string // for the user
	Context string // for the model
	Deny    string // refuses the call with this reason; only before a tool
}
