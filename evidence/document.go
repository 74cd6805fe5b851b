package evidence

import (
	"time"

	"github.com/trace/trace/tracecore/stream"
)

// Document is the data of a session document, without its conversation.
type Document struct {
	stream.Summary
	Git      GitContext          `json:"git_context,omitzero"`
	Changes  *stream.CodeChanges `json:"code_changes,omitempty"`
	Specs    []Spec              `json:"spec,omitempty"`
	Warnings []string            `json:"warnings,omitempty"`
}

// GitContext says where a session worked, and which commits it made.
type GitContext struct {
	Repository  string   `json:"repository,omitempty"`
	Branch      string   `json:"branch,omitempty"`
	WorkDir     string   `json:"work_dir,omitempty"`
	CommitStart string   `json:"commit_start,omitempty"`
	CommitEnd   string   `json:"commit_end,omitempty"`
	Commits     []string `json:"commits,omitempty"` // "<id> <subject>", oldest first
	CommitCount int      `json:"commit_count,omitempty"`
}

// Spec describes a capture, a pasted image or a skill.
type Spec struct {
	Kind        string    `json:"kind"`
	Role        string    `json:"role,omitempty"`
	Title       string    `json:"title,omitempty"`
	Description string    `json:"description,omitempty"`
	URI         string    `json:"uri,omitempty"`
	Digest      string    `json:"digest"` // of its material
	CapturedAt  time.Time `json:"captured_at"`
	Skill       *Skill    `json:"metadata,omitempty"`
}

// Skill is the origin and the uses of a skill.
type Skill struct {
	Source        string `json:"source"`
	PackageDigest string `json:"package_digest,omitempty"`
	Invocations   int    `json:"invocation_count"`
	ByModel       int    `json:"by_model"`
	ByUser        int    `json:"by_user"`
	InSubagents   int    `json:"in_subagents"`
}

// Material is one stored file of a set.
type Material struct {
	Name   string // unique in the set
	File   string // the name that the file had; never a path to trust
	Kind   string // "EVIDENCE", or "CHAINLOOP_AI_CODING_SESSION" for the document
	Digest string // "sha256:<hex>"
	Size   int64
	// Annotations holds the chainloop.spec annotations.
	Annotations map[string]string
}
