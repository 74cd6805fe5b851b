package cursorplay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const version = "2026.09.28-64d2043"

// events are the names that Cursor documents. Any other disables the whole file.
var events = strings.Fields(`sessionStart sessionEnd beforeSubmitPrompt preToolUse postToolUse postToolUseFailure
	afterFileEdit beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
	subagentStart subagentStop afterAgentResponse afterAgentThought stop preCompact beforeTabFileRead afterTabFileEdit workspaceOpen`)

// borrowed maps the events of Claude Code's settings, whose hooks Cursor runs too.
var borrowed = map[string]string{
	"SessionStart": "sessionStart", "SessionEnd": "sessionEnd", "UserPromptSubmit": "beforeSubmitPrompt",
	"PreToolUse": "preToolUse", "PostToolUse": "postToolUse", "Stop": "stop",
}

// takesContext lists the events whose additional_context reaches the model.
var takesContext = []string{"sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure"}

type hook struct {
	Command, Matcher string
	Hooks            []hook // only in Claude Code's settings
}

type hooks map[string][]hook

func loadHooks(root, plugin string) (hooks, error) {
	paths := []string{filepath.Join(root, ".cursor/hooks.json"), filepath.Join(os.Getenv("HOME"), ".cursor/hooks.json")}
	if plugin != "" {
		paths = append(paths, filepath.Join(plugin, "hooks/hooks.json"))
	}
	all := hooks{}
	for _, path := range paths {
		own, err := readHooks(path)
		if err != nil {
			return nil, err
		}
		for event, list := range own {
			if !slices.Contains(events, event) {
				return nil, fmt.Errorf("%s: Cursor would ignore this file for its unknown event %s", path, event)
			}
			all[event] = append(all[event], list...)
		}
	}
	claude, err := readHooks(filepath.Join(root, ".claude/settings.json"))
	for theirs, ours := range borrowed {
		for _, group := range claude[theirs] {
			all[ours] = append(all[ours], group.Hooks...)
		}
	}
	return all, err
}

func readHooks(path string) (hooks, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file struct{ Hooks hooks }
	if err = errors.Join(err, json.Unmarshal(data, &file)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file.Hooks, nil
}

// fire runs the hooks of an event, and returns the reason if one of them blocks.
func (c *conversation) fire(event string, fields object) (refusal string) {
	payload := object{
		"conversation_id": c.id, "session_id": c.id, "generation_id": c.generation, "model": c.model,
		"hook_event_name": event, "cursor_version": version, "workspace_roots": []string{c.root},
		"user_email": nil, "transcript_path": nil,
	}
	if _, err := os.Stat(c.transcript()); err == nil {
		payload["transcript_path"] = c.transcript()
	}
	maps.Copy(payload, fields)
	tool, isTool := fields["tool_name"].(string)

	for _, h := range c.hooks[event] {
		if matches, _ := regexp.MatchString(h.Matcher, tool); isTool && !matches {
			continue
		}
		cmd := exec.Command("sh", "-c", h.Command)
		cmd.Stdin = bytes.NewReader(encode(payload))
		cmd.Env = append(os.Environ(), "CURSOR_PROJECT_DIR="+c.root, "CLAUDE_PROJECT_DIR="+c.root, "CURSOR_VERSION="+version)
		out, _ := cmd.Output()
		var reply struct {
			Permission string
			Context    string `json:"additional_context"`
			ForAgent   string `json:"agent_message"`
		}
		broken := len(bytes.TrimSpace(out)) > 0 && json.Unmarshal(out, &reply) != nil
		if broken || reply.Permission == "deny" || cmd.ProcessState.ExitCode() == 2 {
			refusal = "A hook blocked the call. " + reply.ForAgent
		}
		if reply.Context != "" && slices.Contains(takesContext, event) {
			c.tell(reply.Context)
		}
	}
	return refusal
}
