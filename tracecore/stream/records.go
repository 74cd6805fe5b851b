package stream

import (
	"encoding/json"
	"time"
)

// The types of record. A reader passes on those that it does not know.
const (
	HeaderType   = "header"
	EntryType    = "entry"
	MaterialType = "material"
	SummaryType  = "summary"
	GitType      = "git"
	ChangesType  = "changes"
	WarningType  = "warning"
	EndType      = "end"
)

// Header is the first record.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Agent   string `json:"agent"`
	Session string `json:"session"`
	// Structural maps a record type to the dotted paths that redaction leaves
	// alone, with all below them. A path passes through arrays.
	Structural map[string][]string `json:"structural"`
}

func structuralFields() map[string][]string {
	return map[string][]string{
		HeaderType:   {"format", "version", "agent", "session", "structural"},
		EntryType:    {"stream"},
		MaterialType: {"id", "kind", "role", "captured_at", "files.base64", "skill"},
		SummaryType:  {"schema_version", "agent", "session.id", "session.mode", "model", "subagents.id"},
		GitType:      {"head.id"},
		ChangesType:  {"commits.id", "code_changes.files.session_ids"},
	}
}

// Entry is one item of a conversation.
type Entry struct {
	Stream string          `json:"stream"`
	Entry  json.RawMessage `json:"entry"`
}

// Material is a spec, image or skill to store beside the session. A record
// with the ID of the material just before it adds files to that one.
type Material struct {
	// ID is what a pointer in an entry names.
	ID          string         `json:"id"`
	Kind        string         `json:"kind"`
	Role        string         `json:"role,omitempty"`
	Title       string         `json:"title,omitempty"`
	Description string         `json:"description,omitempty"`
	URI         string         `json:"uri,omitempty"`
	CapturedAt  time.Time      `json:"captured_at"`
	Files       []MaterialFile `json:"files"`
	Skill       *SkillCounts   `json:"skill,omitempty"`
}

// MaterialFile is one file of a material. Text travels as a string, so that redaction sees it.
type MaterialFile struct {
	Path       string `json:"path"`
	Text       string `json:"text,omitempty"`
	Base64     []byte `json:"base64,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	// Readable is the text in the file that Text does not show, as in a binary. If redaction finds a secret there, the file is not stored.
	Readable string `json:"readable,omitempty"`
}

// SkillCounts says where a skill came from and who started it.
type SkillCounts struct {
	Source      string `json:"source"`
	ByModel     int    `json:"by_model"`
	ByUser      int    `json:"by_user"`
	InSubagents int    `json:"in_subagents"`
	// DefinitionOnly is set when the rest of the folder was left out.
	DefinitionOnly bool `json:"definition_only,omitempty"`
}

// Summary describes the session, with the keys of Chainloop's document.
type Summary struct {
	SchemaVersion string       `json:"schema_version"`
	Agent         Agent        `json:"agent"`
	Session       Session      `json:"session"`
	Model         Model        `json:"model,omitzero"`
	Usage         *Usage       `json:"usage,omitempty"`
	Tools         Tools        `json:"tools_used,omitzero"`
	Conversation  Conversation `json:"conversation,omitzero"`
	Subagents     []Subagent   `json:"subagents,omitempty"`
}

// Agent names the program that ran the session.
type Agent struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

// Session is a session's identity and time span.
type Session struct {
	ID              string    `json:"id"`
	Slug            string    `json:"slug,omitempty"`
	Mode            string    `json:"mode,omitempty"` // "coding", or "generic" under trace run
	StartedAt       time.Time `json:"started_at"`
	EndedAt         time.Time `json:"ended_at,omitzero"`
	DurationSeconds int64     `json:"duration_seconds"`
}

// Model names the models of a session.
type Model struct {
	Primary  string   `json:"primary,omitempty"`
	Provider string   `json:"provider,omitempty"`
	Used     []string `json:"models_used,omitempty"`
}

// Usage holds disjoint token counts. Total is input plus output only.
type Usage struct {
	Input      int64   `json:"input_tokens"`
	Output     int64   `json:"output_tokens"`
	Total      int64   `json:"total_tokens"`
	CacheRead  int64   `json:"cache_read_input_tokens"`
	CacheWrite int64   `json:"cache_creation_input_tokens"`
	CostUSD    float64 `json:"estimated_cost_usd,omitempty"`
}

// Tools counts the calls of each tool.
type Tools struct {
	Summary []ToolCount `json:"summary,omitempty"`
	Total   int         `json:"total_invocations"`
}

// ToolCount is the number of calls of one tool.
type ToolCount struct {
	Name  string `json:"tool_name"`
	Count int    `json:"invocation_count"`
}

// Conversation counts messages.
type Conversation struct {
	Total     int `json:"total_messages"`
	User      int `json:"user_messages"`
	Assistant int `json:"assistant_messages"`
}

// Subagent is one child conversation.
type Subagent struct {
	ID          string         `json:"id"`
	Type        string         `json:"type,omitempty"`
	Description string         `json:"description,omitempty"`
	Tokens      SubagentTokens `json:"tokens"`
}

// SubagentTokens is a subagent's share of the usage.
type SubagentTokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// Warning is a limit of this evidence. It holds no local path and no raw error text.
type Warning struct {
	Text string `json:"text"`
}

// End is the last record. Without it, the stream was cut.
type End struct {
	// Redaction is the stamp of trace-redact. A tool that adds records drops it.
	Redaction *Redaction `json:"redaction,omitempty"`
}

// Redaction says what was removed.
type Redaction struct {
	Count int      `json:"count"`
	Rules []string `json:"rules,omitempty"`
}
