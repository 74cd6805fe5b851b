// Package audit lists what an agent did in a session, for a security reviewer.
//
// [Session] reads one session into rows, and [Sort] puts first what deserves
// the first look. A row says what a call asked for: what a script or a
// program did in turn is not in the conversation.
package audit

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// Kind is the sort of a row.
type Kind string

// The kinds, in the order of a report.
const (
	Refused   Kind = "refused"
	Read      Kind = "read"
	Written   Kind = "written"
	Host      Kind = "host"
	MCP       Kind = "mcp"
	Command   Kind = "command"
	Other     Kind = "other" // a call of a tool that fits no other kind
	Redaction Kind = "redaction"
)

var kindOrder = []Kind{Refused, Read, Written, Host, MCP, Command, Other, Redaction}

// Row is one thing that a call did.
type Row struct {
	Kind Kind `json:"kind"`
	// What is the command, the path, the host, the server, the tool or the rule.
	What string `json:"what"`
	// Outside marks a file outside the repository, and Sensitive one that usually holds secrets.
	Outside   bool `json:"outside,omitempty"`
	Sensitive bool `json:"sensitive,omitempty"`
	// By is who refused a call: "person" or "guard".
	By string `json:"by,omitempty"`
	// Count is the number of secrets that a rule removed.
	Count  int  `json:"count,omitempty"`
	Failed bool `json:"failed,omitempty"`

	Session string `json:"session"`
	// Call is "" for a redaction in a prompt or a reply.
	Call string    `json:"call,omitempty"`
	Tool string    `json:"tool,omitempty"`
	Time time.Time `json:"time,omitzero"`
}

// Flagged reports whether the row's file deserves the first look.
func (r Row) Flagged() bool { return r.Outside || r.Sensitive }

// Sort puts flagged files first, and then orders by kind. Rows of one kind keep their order.
func Sort(rows []Row) {
	rank := func(r Row) int {
		switch {
		case r.Sensitive:
			return -2
		case r.Outside:
			return -1
		}
		return slices.Index(kindOrder, r.Kind)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(rank(a), rank(b)) })
}

// Streamer is [session.Reader.Stream], which redacts.
type Streamer func(ctx context.Context, id string, visit func(conversation.Message) error) (*session.Session, error)

// Session lists what one session did, in order, with the limits of its evidence.
func Session(ctx context.Context, stream Streamer, id string) (rows []Row, warnings []string, err error) {
	r := &reading{session: id, byID: map[string]*call{}}
	whole, err := stream(ctx, id, r.add)
	if err != nil {
		return nil, nil, err
	}
	for _, note := range whole.Notes {
		if refused := r.byID[note.Call]; refused != nil && note.Kind == "refusal" {
			refused.refusedBy = guard
		}
	}
	for _, c := range r.calls {
		rows = append(rows, c.rows(whole.WorkDir)...)
	}
	for _, spec := range whole.Specs {
		r.countRedactions(Row{Session: id}, string(spec.Data))
	}
	return append(rows, r.redactions...), whole.Warnings, nil
}

// reading keeps the calls of a session, without their results or the text that they wrote.
type reading struct {
	session    string
	calls      []*call
	byID       map[string]*call
	redactions []Row
}

func (r *reading) add(m conversation.Message) error {
	for _, block := range m.Body.Content {
		at := Row{Session: r.session, Time: m.Timestamp}
		switch block.Type {
		case agent.ToolUseBlock:
			at.Call = block.ID
			at.Tool = block.Name
			c := readCall(at, block.Input)
			r.calls = append(r.calls, c)
			r.byID[block.ID] = c
		case agent.ToolResultBlock:
			at.Call = block.ToolUseID
			if c := r.byID[block.ToolUseID]; c != nil {
				at.Tool = c.at.Tool
				c.at.Failed = block.IsError
				c.refusedBy = refuser(block)
			}
		}
		r.countRedactions(at, block.Text+block.Thinking+string(block.Input)+block.Content.Text())
	}
	return nil
}

var placeholder = regexp.MustCompile(`REDACTED:([\w.-]+)\]`)

func (r *reading) countRedactions(at Row, text string) {
	first := len(r.redactions)
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		i := slices.IndexFunc(r.redactions[first:], func(row Row) bool { return row.What == match[1] })
		if i >= 0 {
			r.redactions[first+i].Count++
			continue
		}
		at.Kind = Redaction
		at.What = strings.Clone(match[1])
		at.Count = 1
		r.redactions = append(r.redactions, at)
	}
}

const (
	person = "person"
	guard  = "guard"
)

// A transcript tells of a refusal only in the words of the call's result.
var (
	refusedByPerson = regexp.MustCompile(`(?i)^\W*(error: )?((the )?user (doesn't want to|rejected|denied|declined|cancell?ed)|operation cancell?ed|(\w+ ){0,3}(rejected|denied|aborted) by (the )?user)`)
	refusedByGuard  = regexp.MustCompile(`(?i)^\W*(error: )?(pretooluse\S* hook|hook pretooluse|(\w+ ){0,3}(denied|blocked) by (\w+ )?(hook|policy)|tool execution blocked|permission to use .* (has been|was) denied)`)
)

func refuser(result agent.Block) string {
	const opening = 500
	text := result.Content.Text()
	text = strings.TrimPrefix(text[:min(len(text), opening)], "<tool_use_error>")
	// Some agents mark no result as an error. A long result that only starts with such words is output.
	if !result.IsError && strings.Contains(strings.TrimSpace(text), "\n") {
		return ""
	}
	switch {
	case refusedByPerson.MatchString(text):
		return person
	case refusedByGuard.MatchString(text):
		return guard
	}
	return ""
}
