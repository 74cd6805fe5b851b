// Package lesson defines the stored record and the rules that it must meet.
package lesson

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
)

// The types of lesson.
const (
	Hint      = "hint"
	Guard     = "guard"
	Directive = "directive"
	Protocol  = "protocol"
)

// The statuses.
const (
	Candidate = "candidate"
	Reviewed  = "reviewed"
	Active    = "active"
	Disabled  = "disabled"
	Archived  = "archived"
)

// Statuses lists them all.
func Statuses() []string { return []string{Candidate, Reviewed, Active, Disabled, Archived} }

// What command patterns are matched against.
const (
	Full       = "full"
	Executable = "executable"
	Shell      = "shell"
)

// Version is that of the lesson file.
const Version = 1

// Lesson is one record, as YAML in the store and as JSON in output.
type Lesson struct {
	Version int    `json:"version" yaml:"version"`
	ID      string `json:"id" yaml:"id"`
	Slug    string `json:"slug" yaml:"slug"`
	Type    string `json:"type" yaml:"type"`
	Status  string `json:"status" yaml:"status"`

	Summary  string `json:"summary" yaml:"summary"`
	Problem  string `json:"problem" yaml:"problem"`
	Solution string `json:"solution" yaml:"solution"`
	// Message replaces the text made from the three above. Only an import sets it.
	Message string `json:"message,omitempty" yaml:"message,omitempty"`

	ToolNames          []string `json:"toolNames,omitempty" yaml:"toolNames,omitempty,flow"`
	CommandPatterns    []string `json:"commandPatterns,omitempty" yaml:"commandPatterns,omitempty"`
	PathPatterns       []string `json:"pathPatterns,omitempty" yaml:"pathPatterns,omitempty"`
	ModelPatterns      []string `json:"modelPatterns,omitempty" yaml:"modelPatterns,omitempty"`
	CommandMatchTarget string   `json:"commandMatchTarget,omitempty" yaml:"commandMatchTarget,omitempty"`
	Scope              string   `json:"scope,omitempty" yaml:"scope,omitempty"`

	Priority     int         `json:"priority" yaml:"priority"`
	Confidence   float64     `json:"confidence" yaml:"confidence"`
	Tags         []string    `json:"tags,omitempty" yaml:"tags,omitempty"`
	Requires     Descriptors `json:"requires,omitempty" yaml:"requires,omitempty"`
	DuplicatedBy *Descriptor `json:"duplicatedBy,omitempty" yaml:"duplicatedBy,omitempty"`

	Provenance `yaml:",inline"`

	// Team and File say where the record was read.
	Team bool   `json:"team,omitempty" yaml:"-"`
	File string `json:"file,omitempty" yaml:"-"`
}

// Provenance says where a lesson came from and what has happened to it.
type Provenance struct {
	Source           string    `json:"source,omitempty" yaml:"source,omitempty"`
	Trigger          string    `json:"trigger,omitempty" yaml:"trigger,omitempty"`
	SourceSessionIDs []string  `json:"sourceSessionIds,omitempty" yaml:"sourceSessionIds,omitempty"`
	OccurrenceCount  int       `json:"occurrenceCount,omitempty" yaml:"occurrenceCount,omitempty"`
	SessionCount     int       `json:"sessionCount,omitempty" yaml:"sessionCount,omitempty"`
	ProjectCount     int       `json:"projectCount,omitempty" yaml:"projectCount,omitempty"`
	ContentHash      string    `json:"contentHash,omitempty" yaml:"contentHash,omitempty"`
	CreatedAt        time.Time `json:"createdAt,omitzero" yaml:"createdAt,omitempty"`
	UpdatedAt        time.Time `json:"updatedAt,omitzero" yaml:"updatedAt,omitempty"`
	ReviewedAt       time.Time `json:"reviewedAt,omitzero" yaml:"reviewedAt,omitempty"`
	ArchivedAt       time.Time `json:"archivedAt,omitzero" yaml:"archivedAt,omitempty"`
	ArchiveReason    string    `json:"archiveReason,omitempty" yaml:"archiveReason,omitempty"`
}

// New returns a lesson that has every default.
func New() Lesson {
	return Lesson{Version: Version, Type: Hint, Status: Active, Priority: 5, Confidence: 0.8}
}

// OnCall reports whether a type of lesson fires on tool calls, and not at a session's start.
func OnCall(kind string) bool { return kind == Hint || kind == Guard }

// HasPatterns reports whether more than the tool's name decides a match.
func (l Lesson) HasPatterns() bool { return len(l.CommandPatterns)+len(l.PathPatterns) > 0 }

// Target returns what the command patterns are matched against.
func (l Lesson) Target() string {
	switch {
	case l.CommandMatchTarget != "":
		return l.CommandMatchTarget
	case l.Type == Guard:
		return Executable
	}
	return Full
}

// Text returns what the agent reads.
func (l Lesson) Text() string {
	if l.Message != "" {
		return l.Message
	}
	return "## Lesson: " + l.Summary + "\n" + l.Problem + "\n**Fix**: " + l.Solution
}

// Hash identifies the content.
func (l Lesson) Hash() string {
	patterns, _ := agent.Marshal(append([]string{}, l.CommandPatterns...)) // strings always encode
	return HashOf(l.Problem, l.Solution, string(patterns))
}

// HashOf returns the digest of the parts, joined by bars.
func HashOf(parts ...string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(parts, "|"))))
}

// Sort puts the highest priority first, and the oldest first among equals.
func Sort(lessons []Lesson) {
	slices.SortStableFunc(lessons, func(a, b Lesson) int {
		if a.Priority != b.Priority {
			return b.Priority - a.Priority
		}
		return a.CreatedAt.Compare(b.CreatedAt)
	})
}

// ProjectID returns the name by which a scope refers to a folder.
func ProjectID(dir string) string {
	return strings.Trim(strings.NewReplacer("/", "-", `\`, "-").Replace(dir), "-")
}

// SafeSlug reports whether a slug can be a file name and an item of a comma-separated list.
func SafeSlug(slug string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return slug != "" && len(slug) <= 128 && slug[0] != '.' && strings.Trim(slug, allowed) == ""
}
