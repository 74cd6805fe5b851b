package project

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/workspace"
)

// Explanation is all that is known of one line. It is redacted.
type Explanation struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	attribution.Range
	// CommitTitle has the commit's subject, author and date.
	CommitTitle string `json:"commit_title,omitempty"`

	// Request asked for the work. Prompt is the last thing typed before it, which may be the same.
	Request Said `json:"request,omitzero"`
	Prompt  Said `json:"prompt,omitzero"`
	// FollowUps were typed between the two.
	FollowUps    []Said `json:"follow_ups,omitempty"`
	Plan         Said   `json:"plan,omitzero"`
	Instructions []Said `json:"instructions,omitempty"`
	ToolCall     *Call  `json:"tool_call,omitempty"`
	Reply        Said   `json:"reply,omitzero"`
	// Note says why the conversation, the call or the reply is missing.
	Note string `json:"note,omitempty"`

	// Conversation is nil unless the clone holds the line's session.
	Conversation *session.Session `json:"-"`
}

// Said is one message.
type Said struct {
	Text string    `json:"text"`
	Time time.Time `json:"time,omitzero"`
	// Subagent is the one that an instruction went to.
	Subagent string `json:"subagent,omitempty"`
}

// Call is the use of a tool that wrote a line.
type Call struct {
	ID    string          `json:"id"`
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input,omitempty"`
	// Guessed is set when the call was found by the file that it names, not by its id.
	Guessed bool `json:"guessed,omitempty"`
}

// Annotated is a file with all that explains its lines, short of the conversations. It is redacted.
type Annotated struct {
	File
	titles map[string]string
}

// Annotate redacts a file, and describes the commits of its ranges.
func (p *Project) Annotate(ctx context.Context, file File) (Annotated, error) {
	redactor, err := p.redactor()
	if err != nil {
		return Annotated{}, err
	}
	// A line is looked for in a redacted conversation, so it must be redacted too.
	if len(file.Lines) > 0 {
		file.Lines = strings.Split(redaction.Lines(redactor, strings.Join(file.Lines, "\n")), "\n")
	}
	ends := p.shallowEnds()
	var commits []string
	for _, r := range file.Ranges {
		if r.Commit != "" && !olderThanClone(r, ends) {
			commits = append(commits, r.Commit)
		}
	}
	titles := map[string]string{}
	for _, commit := range p.describeCommits(ctx, commits) {
		titles[commit.ID] = commit.Title
	}
	return Annotated{File: file, titles: titles}, nil
}

// Explain tells what the commit records know of a line.
func (a Annotated) Explain(line int) (Explanation, error) {
	at := slices.IndexFunc(a.Ranges, func(r attribution.Range) bool { return r.Start <= line && line <= r.End })
	if at < 0 {
		return Explanation{}, fmt.Errorf("there is no line %d: %q has %s", line, a.Path, console.Count(len(a.Lines), "line"))
	}
	owned := a.Ranges[at]
	e := Explanation{Path: a.Path, Line: line, Text: a.Lines[line-1], Range: owned, CommitTitle: a.titles[owned.Commit]}
	if owned.Commit == "" && a.Working && owned.Kind != attribution.Unknown {
		e.CommitTitle = "not committed yet"
	}
	return e, nil
}

// Explain tells all that is known of a line of a file.
func (p *Project) Explain(ctx context.Context, file File, line int) (Explanation, error) {
	file.Ranges = slices.DeleteFunc(slices.Clone(file.Ranges), func(r attribution.Range) bool { return line < r.Start || r.End < line })
	annotated, err := p.Annotate(ctx, file)
	if err != nil {
		return Explanation{}, err
	}
	e, err := annotated.Explain(line)
	if err != nil || e.Kind != attribution.AI {
		return e, err
	}
	progress := p.start("Reading the session")
	defer progress.Done()
	whole, err := p.Session(ctx, e.Session)
	if err != nil && !errors.Is(err, session.ErrUnknown) {
		p.warn(err.Error())
		e.Note = "The session's conversation could not be read."
		return e, nil
	}
	if whole == nil && p.Workspace.Withheld(e.Session) == workspace.Forgotten {
		e.Note = "The session was forgotten: its lines keep their owner, and its conversation is gone."
		return e, nil
	}
	return e.From(whole), nil
}

// From adds what led to an AI line in its session, which is nil if the clone lacks it.
func (e Explanation) From(whole *session.Session) Explanation {
	if e.Basis == attribution.Vouched {
		e.Note = "A vouch has no conversation."
		return e
	}
	if whole == nil && e.Basis == attribution.Imported {
		e.Note = "An import takes only owners from another tool's notes, so there is no prompt."
		return e
	}
	if whole == nil {
		e.Note = "This clone has only the commit record, which holds no prompt. The conversation\n" +
			"arrives with trace sync if its author shares evidence (trace init --share evidence)."
		return e
	}
	e.Conversation = whole
	origin, found := whole.Origin(e.Call, e.Path, e.Text)
	if !found {
		e.Note = "The call is not in the conversation that was kept."
		return e
	}
	e.Model = cmp.Or(e.Model, whole.Messages[origin.Message].Body.Model, whole.Model.Primary)
	e.ToolCall = &Call{ID: origin.Call.ID, Tool: origin.Call.Name, Input: origin.Call.Input, Guessed: origin.ByPath}
	typed := func(at int) Said { return Said{Text: whole.Messages[at].Prompt(), Time: whole.Messages[at].Timestamp} }
	if origin.Prompt >= 0 {
		e.Prompt = typed(origin.Prompt)
		e.Request = e.Prompt
	}
	for i, at := range origin.Earlier {
		if i == 0 {
			e.Request = typed(at)
		} else {
			e.FollowUps = append(e.FollowUps, typed(at))
		}
	}
	if origin.Plan.Text != "" {
		e.Plan = Said{Text: origin.Plan.Text, Time: whole.Messages[origin.Plan.Message].Timestamp}
	}
	for _, at := range origin.Delegations {
		if m := whole.Messages[at]; m.Instruction() != "" {
			e.Instructions = append(e.Instructions, Said{Text: m.Instruction(), Time: m.Timestamp, Subagent: SubagentName(whole, m.Stream)})
		}
	}
	e.Note = origin.Missing()
	if origin.Reply >= 0 {
		m := whole.Messages[origin.Reply]
		e.Reply = Said{Text: m.Body.Content.Text(), Time: m.Timestamp}
	}
	return e
}

// Part is a message under the heading that every front end gives it.
type Part struct {
	Heading string
	Said
}

// Asked lists what led to the call, in the order of reading.
func (e Explanation) Asked() []Part {
	var parts []Part
	if e.Request != e.Prompt {
		parts = append(parts, Part{"Request", e.Request})
	}
	for _, followUp := range e.FollowUps {
		parts = append(parts, Part{"Follow-up", followUp})
	}
	plan := Part{"Approved plan", e.Plan}
	prompt := Part{"Prompt", e.Prompt}
	if e.Plan.Time.After(e.Prompt.Time) || e.Request == e.Prompt {
		parts = append(parts, prompt, plan)
	} else {
		parts = append(parts, plan, prompt)
	}
	for _, instruction := range e.Instructions {
		parts = append(parts, Part{"Instruction to subagent " + instruction.Subagent, instruction})
	}
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Text == "" })
}

// SubagentName returns what a subagent is best called.
func SubagentName(whole *session.Session, id string) string {
	for _, child := range whole.Subagents {
		if child.ID == id {
			return cmp.Or(child.Description, child.Type, id)
		}
	}
	return id
}
