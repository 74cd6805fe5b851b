// Package mine finds mistakes and their fixes in conversations.
//
// Feed the turns of one conversation to a [Miner], then pass what it found
// through [Redact] before storing or showing any of it. Whatever is found is a
// candidate, for a person to review.
package mine

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/trace/trace/lessons/internal/talk"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// Kind says what a turn is.
type Kind int

// The kinds of turn.
const (
	UserText Kind = iota + 1
	AssistantText
	ToolCall
	ToolResult
)

// Origin says where a turn or a candidate comes from.
type Origin struct {
	Session string
	Dir     string // the project's folder
	Message string
	Time    time.Time
}

// Turn is one step of a conversation.
type Turn struct {
	Origin
	Kind Kind
	Text string
	// Call pairs a result with its call, from which it inherits Tool and Trigger.
	Call    string
	Tool    string // Bash, Read, Edit and so on
	Trigger string // the command, or else the path
	Failed  bool
}

// record is a message in the viewer's shape, with what Claude Code's own records add.
type record struct {
	Type      string `json:"type"`
	UUID      string `json:"uuid"`
	Timestamp string `json:"timestamp"`
	Session   string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	IsMeta    bool   `json:"isMeta"`
	IsSummary bool   `json:"isCompactSummary"`
	Message   struct {
		ID      string       `json:"id"`
		Content agent.Blocks `json:"content"`
	} `json:"message"`
	Data struct {
		Content agent.Blocks `json:"content"`
	} `json:"data"`
	ToolUseID string `json:"toolUseID"`
}

// Turns reads one entry of a recorded session, or one line of a Claude Code
// transcript. Anything else has no turns.
func Turns(line []byte) []Turn {
	var r record
	if json.Unmarshal(line, &r) != nil {
		return nil
	}
	origin := Origin{Session: r.Session, Dir: r.Cwd, Message: cmp.Or(r.Message.ID, r.UUID)}
	origin.Time, _ = time.Parse(time.RFC3339, r.Timestamp)
	if said := r.Data.Content.Text(); r.Type == "progress" && said != "" {
		return []Turn{{Origin: origin, Kind: ToolResult, Text: said, Call: r.ToolUseID}}
	}
	var turns []Turn
	for _, block := range r.Message.Content {
		turn := Turn{Origin: origin, Text: block.Text}
		switch r.Type + " " + block.Type {
		case "assistant text":
			turn.Kind = AssistantText
		case "user text":
			if !r.IsMeta && !r.IsSummary {
				turn.Kind = UserText
			}
		case "assistant tool_use":
			turn.Kind = ToolCall
			turn.Call = block.ID
			turn.Tool, turn.Trigger = describeCall(block)
		case "user tool_result":
			output, failed := talk.Unwrap(block.Content.Text())
			turn.Kind = ToolResult
			turn.Call = block.ToolUseID
			turn.Text = output
			turn.Failed = failed || block.IsError
		}
		if turn.Kind != 0 {
			turns = append(turns, turn)
		}
	}
	return turns
}

func describeCall(block agent.Block) (tool, trigger string) {
	var input map[string]any
	_ = json.Unmarshal(block.Input, &input) // an input that is no object has no trigger
	tool = conversation.Tool(block.Name)
	keys := []string{"command", "cmd", "file_path", "filePath", "path"}
	if tool == conversation.Edit {
		keys = keys[2:] // the command of a patch is the patch
	}
	for _, key := range keys {
		if value := text.Command(input[key]); value != "" {
			return tool, value
		}
	}
	return tool, ""
}
