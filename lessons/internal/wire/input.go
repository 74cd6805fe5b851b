// Package wire reads the payloads and writes the replies of the stand-alone
// hook, for Claude Code, Codex and Gemini CLI.
package wire

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/patch"
)

// The values of LESSONS_AGENT_PLATFORM.
const (
	Claude = "cc"
	Codex  = "codex"
	Gemini = "gemini"
)

// Input is a decoded payload.
type Input struct {
	Platform string
	Event    agent.Event
	// Late is set where a hint must wait until after the tool.
	Late bool
}

// object is JSON whose fields of an unexpected type count as absent.
type object map[string]any

func (o object) text(keys ...string) string {
	for _, key := range keys {
		if value, _ := o[key].(string); value != "" {
			return value
		}
	}
	return ""
}

// kind returns the event that a name stands for, in a payload or on the command line.
func kind(name string) agent.EventKind {
	switch strings.ToLower(strings.ReplaceAll(name, "-", "")) {
	case "", "pretooluse", "beforetool":
		return agent.BeforeTool
	case "posttooluse", "aftertool":
		return agent.AfterTool
	case "sessionstart":
		return agent.SessionStart
	case "subagentstart":
		return agent.SubagentStart
	case "precompact":
		return agent.BeforeCompact
	}
	return agent.Ignored
}

// Parse reads a payload. A name overrides the payload's own event, and makes
// even a broken payload that event. A call without a tool is ignored.
func Parse(payload []byte, platform, name string) Input {
	var top object
	_ = json.Unmarshal(files.TrimBOM(payload), &top) // what does not parse has no fields
	own := top.text("hook_event_name")
	event := agent.Event{
		Kind: kind(cmp.Or(name, own)), Session: top.text("session_id"), Subagent: cmp.Or(top.text("agent_id"), agent.MainStream),
		Cwd: top.text("cwd"), Transcript: top.text("transcript_path"), Start: agent.StartReason(top.text("source")),
	}
	input := Input{Platform: strings.ToLower(platform), Late: own == "BeforeTool" || own == "AfterTool"}
	switch {
	case input.Platform == Codex || input.Platform == Gemini:
	case input.Late:
		input.Platform = Gemini
	case platform == "" && top["turn_id"] != nil:
		input.Platform = Codex
	default:
		input.Platform = Claude
	}
	if event.Kind == agent.BeforeTool || event.Kind == agent.AfterTool {
		arguments, _ := top["tool_input"].(map[string]any)
		event.Call = parseCall(top.text("tool_name"), arguments, event.Cwd)
		if event.Call.Tool == "" {
			event.Kind = agent.Ignored
		}
	}
	input.Event = event
	return input
}

func parseCall(tool string, arguments object, cwd string) agent.Call {
	call := agent.Call{Tool: tool, Canonical: conversation.Tool(tool)}
	if call.Canonical == conversation.Bash {
		call.Command = text.Command(arguments["command"])
		return call
	}
	call.Path = arguments.text("file_path", "notebook_path", "absolute_path", "path", "pattern")
	if call.Path != "" && cwd != "" && !filepath.IsAbs(call.Path) && !strings.HasPrefix(call.Path, "/") {
		call.Path = filepath.Join(cwd, call.Path)
	}
	switch call.Canonical {
	case conversation.Write:
		content := arguments.text("content")
		call.Edits = []agent.FileEdit{{Path: call.Path, Content: &content}}
	case conversation.Edit:
		call.Edits = patch.Parse(cmp.Or(text.Command(arguments["command"]), arguments.text("patch", "input")), cwd)
		if len(call.Edits) == 0 {
			call.Edits = []agent.FileEdit{{Path: call.Path, Replacements: replacements(arguments)}}
		}
	}
	return call
}

// replacements reads the new text of an edit, of a notebook's cell, or of each of several edits.
func replacements(arguments object) []agent.Replacement {
	edits, several := arguments["edits"].([]any)
	if !several {
		return []agent.Replacement{{New: arguments.text("new_string", "new_source")}}
	}
	var found []agent.Replacement
	for _, edit := range edits {
		fields, _ := edit.(map[string]any)
		found = append(found, agent.Replacement{New: object(fields).text("new_string")})
	}
	return found
}
