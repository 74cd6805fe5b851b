package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// MainStream names the root conversation. A subagent's stream has its id.
const MainStream = "main"

// KeptSource is the name of the source that holds every [Event.Keep] record of a session.
const KeptSource = "hooks.jsonl"

// Session is what the hooks have told about a session.
type Session struct {
	ID           string    `json:"id"`
	Agent        string    `json:"agent"`
	AgentVersion string    `json:"agent_version,omitempty"`
	Model        string    `json:"model,omitempty"`
	Home         string    `json:"home,omitempty"`       // the folder that it started in
	Transcript   string    `json:"transcript,omitempty"` // the agent's own file
	FirstSeen    time.Time `json:"first_seen"`           // the time of its first hook
	Forked       bool      `json:"forked,omitempty"`     // it began as a copy of another session
}

// Source is one file of a transcript.
type Source struct {
	// Name is the file's relative place in our copy, with forward slashes. The
	// provider chooses it in Locate and goes by it in Read.
	Name string
	Path string
}

// Transcript is a session with its files: the agent's own, or our copies of them.
type Transcript struct {
	Session Session
	Sources []Source
}

// Entry is one item of a conversation, as the evidence stores it.
type Entry struct {
	Stream string
	// JSON is one valid object on one line: a [Message], or a native record
	// that is no message. It may be reused once emit returns.
	JSON json.RawMessage
	// Pasted lists the images in this entry that the user pasted. An image is
	// listed on the first entry that holds any copy of it, or on all.
	Pasted []Image
}

// Image is a decoded picture.
type Image struct {
	MediaType string
	Data      []byte
	Time      time.Time
}

// Tokens are disjoint counts: Input holds no cached tokens, and Output holds the reasoning.
type Tokens struct {
	Input        int64
	Output       int64
	CacheRead    int64
	CacheWrite   int64 // kept for five minutes, or for an unstated time
	CacheWrite1h int64
}

// Plus returns the sum of two counts.
func (t Tokens) Plus(o Tokens) Tokens {
	return Tokens{t.Input + o.Input, t.Output + o.Output, t.CacheRead + o.CacheRead, t.CacheWrite + o.CacheWrite, t.CacheWrite1h + o.CacheWrite1h}
}

// Response is one billed model request. Prices have tiers per request, so they are not summed.
type Response struct {
	Stream string
	Model  string
	Tokens Tokens
	// CostUSD is the agent's own figure, or 0 when it has none to trust.
	CostUSD float64
	// ID, if set, is the vendor's, and so the same in every session that holds a copy of the request.
	ID   string
	Time time.Time
	// Fast marks a request in a faster mode, which costs more than the standard price.
	Fast bool
	// Copied marks a request that a fork took over from its parent. Only a [UsageReader] lists such.
	Copied bool
	// Extra marks a request that was paid for, but that ccusage does not count, such as
	// Claude Code's for a compaction. Only a [UsageReader] sets it.
	Extra bool
	// Reasoning is the part of the output that the agent reports apart from it. Only a [UsageReader] sets it.
	Reasoning int64
}

// Subagent describes one child conversation.
type Subagent struct {
	ID          string
	Type        string
	Description string
}

// SkillUse is one use of a skill that has a folder.
type SkillUse struct {
	Name       string
	Dir        string
	Source     string // project, user, organization, plugin, or "" to judge by the folder
	Time       time.Time
	ByUser     bool
	InSubagent bool
}

// Summary is what a provider learns by reading a whole transcript.
type Summary struct {
	SessionID     string
	Slug          string
	AgentVersion  string
	SchemaVersion string // of the evidence; "" is v1
	Vendor        string // of the main model: "anthropic"
	Model         string // the main model, where Responses do not tell
	Started       time.Time
	Ended         time.Time

	// Responses holds each request once, without those inherited by a fork.
	// With none, the usage is unknown.
	Responses []Response
	Subagents []Subagent
	Tools     map[string]int
	Skills    []SkillUse
	// Files holds the absolute paths that a call read or wrote with success.
	Files []string

	UserMessages      int
	AssistantMessages int
	OtherMessages     int // counted in the total only

	// Warnings go into the evidence: they hold no local path and no raw error text.
	Warnings []string
}

const maxWarnings = 50

// Warn adds a warning, once, up to a limit.
func (s *Summary) Warn(format string, args ...any) {
	if len(s.Warnings) >= maxWarnings {
		return
	}
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, text) {
		s.Warnings = append(s.Warnings, text)
	}
}

// Saw widens the session's time span to hold at. A zero time is ignored.
func (s *Summary) Saw(at time.Time) {
	if at.IsZero() {
		return
	}
	if s.Started.IsZero() || at.Before(s.Started) {
		s.Started = at
	}
	if at.After(s.Ended) {
		s.Ended = at
	}
}

// UsedTool counts one call of a tool.
func (s *Summary) UsedTool(name string) {
	if s.Tools == nil {
		s.Tools = map[string]int{}
	}
	s.Tools[name]++
}

// Count adds a message to the time span and to the message and tool counts.
func (s *Summary) Count(m Message) {
	s.Saw(m.Timestamp)
	if m.Type == Assistant {
		s.AssistantMessages++
	} else {
		s.UserMessages++
	}
	for _, block := range m.Body.Content {
		if block.Type == ToolUseBlock {
			s.UsedTool(block.Name)
		}
	}
}
