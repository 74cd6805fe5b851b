// Package report is `trace report`: a range of commits as one HTML file, or as a short Markdown summary.
//
// Reading builds a [report] in which all text is redacted and has its control
// characters spelled out. The two writers only escape it for their format.
package report

import (
	"time"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
)

// report is all that either format shows. The fields with a JSON name go to
// the page's scripts, whose page/data.js describes the same shapes.
type report struct {
	Files         []file         `json:"files"`
	Sessions      []shownSession `json:"sessions"`
	Commits       []commit       `json:"commits"` // newest first
	Conversations bool           `json:"conversations"`
	overview      `json:"-"`
}

type overview struct {
	Project, Range, Tip              string
	Made                             time.Time
	Total                            stats.Group
	Timeline                         timeline
	Agents, Models, Authors, Folders []stats.Group
	Verification                     verification
	LeftOut                          []record.LeftOut
	Unknowns                         []stats.Unknown
	// These count the files with live AI lines and those that count nowhere, listed or not.
	AIFiles, LeftOutFiles int
	// LacksRecords is set when the range has commits, and none with a record.
	LacksRecords bool
	// Spent says what the commits cost, and what that leaves out.
	Spent string
	// Caveat says why the range may hold less than was asked for.
	Caveat string
	// Cuts says what the size limits left out.
	Cuts []string
}

// file is a file of the tip that has lines of the range.
type file struct {
	Path    string   `json:"path"`
	AI      int      `json:"ai"`
	Human   int      `json:"human"`
	Unknown int      `json:"unknown"`
	Spans   []span   `json:"spans,omitempty"`
	Lines   []string `json:"lines,omitempty"`
	// Older holds the lines from before the range, which count nowhere and name no session.
	Older []span `json:"older,omitempty"`
	// Cut says which part of the text is missing, and why.
	Cut string `json:"cut,omitempty"`

	gitPath string
}

// span is a run of lines with one owner.
type span struct {
	Start  int         `json:"start"`
	End    int         `json:"end"`
	Owner  record.Kind `json:"owner"`
	Commit string      `json:"commit"`
	// Session is an index into the report's sessions, or none.
	Session int    `json:"session"`
	Agent   string `json:"agent,omitempty"`
	Model   string `json:"model,omitempty"`
	// Grounds says why the owner is unknown, or how it is known without a record.
	Grounds string  `json:"grounds,omitempty"`
	Origin  *origin `json:"origin,omitempty"`

	call string
}

// none is the index of something that the report does not hold.
const none = -1

// origin is what led to a span, as indexes into its session's entries.
type origin struct {
	// Asked holds the prompts from the request on, and then the instructions to subagents.
	Asked   []int `json:"asked"`
	Plan    int   `json:"plan"`
	Call    int   `json:"call"`
	Guessed bool  `json:"guessed,omitempty"`
	Reply   int   `json:"reply"`
	// NoReply says why the turn has no closing reply.
	NoReply string `json:"noReply,omitempty"`
}

type shownSession struct {
	ID      string  `json:"id"`
	Entries []entry `json:"entries,omitempty"`
	Specs   []spec  `json:"specs,omitempty"`
	// Absent says why there is no conversation.
	Absent string `json:"absent,omitempty"`

	Agent       string      `json:"-"`
	Models      string      `json:"-"`
	Started     time.Time   `json:"-"`
	FirstPrompt string      `json:"-"`
	Counts      stats.Group `json:"-"`

	recordedID string
	origins    []*origin
}

// entry is one part of a conversation.
type entry struct {
	Kind     entryKind `json:"kind"`
	Title    string    `json:"title,omitempty"`
	Text     string    `json:"text,omitempty"`
	Subagent string    `json:"subagent,omitempty"`
	Time     string    `json:"time,omitempty"`
	// Specs are indexes into the session's specs.
	Specs []int `json:"specs,omitempty"`

	message, turn int
	call          string
	// explains is set for an entry that an origin names.
	explains, shortened bool
}

type entryKind string

const (
	promptEntry       entryKind = "prompt"
	instructionEntry  entryKind = "instruction"
	replyEntry        entryKind = "reply"
	planEntry         entryKind = "plan"
	interruptionEntry entryKind = "interruption"
	callEntry         entryKind = "call"
	resultEntry       entryKind = "result"
	errorEntry        entryKind = "error"
	gapEntry          entryKind = "gap"
)

type spec struct {
	Title string `json:"title"`
	About string `json:"about"`
	Text  string `json:"text,omitempty"`
	Image string `json:"image,omitempty"` // a data URL
}

type commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Author  string `json:"author"`
	Date    string `json:"date"`

	Basis  string      `json:"-"`
	Counts stats.Group `json:"-"`
	// Status is the verdict of trace verify, or "" if it was not checked.
	Status   string   `json:"-"`
	Problems []string `json:"-"`
}

type verification struct {
	State    string // "passed", "failed" or "unchecked"
	Headline string
	Detail   string
	// Failures are never cut. The newest comes first.
	Failures []commit
}

// limits keep a report small enough to open and to attach. Sizes are in bytes.
type limits struct {
	files, fileLines, lineSize, allSource     int
	commits, sessions, leftOut                int
	entrySize, promptSize, callSize, specSize int
	allSessions, image, allSpecs              int
}

func defaultLimits() limits {
	return limits{
		files: 1000, fileLines: 5000, lineSize: 1000, allSource: 6 << 20,
		commits: 1000, sessions: 100, leftOut: 100,
		entrySize: 4 << 10, promptSize: 16 << 10, callSize: 1 << 20, specSize: 32 << 10,
		allSessions: 12 << 20, image: 2 << 20, allSpecs: 6 << 20,
	}
}
