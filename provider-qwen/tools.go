package qwen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func newCall(id, tool string, input gjson.Result, cwd string) agent.Call {
	if tool == "tool_call" && input.Get("name").Str != "" { // It reaches a tool that is loaded on demand.
		tool = input.Get("name").Str
		input = gjson.Parse(input.Get("arguments").String())
	}
	call := agent.Call{ID: id, Tool: tool, Canonical: canonical(tool)}
	file := native.Abs(cwd, cmp.Or(input.Get("file_path").Str, input.Get("notebook_path").Str))
	switch call.Canonical {
	case "Write", "Edit":
		if file != "" {
			call.Kind = agent.FileCall
			call.Path = file
			call.Edits = []agent.FileEdit{fileEdit(tool, file, input)}
		}
	case "Bash":
		call.Kind = agent.ShellCall
		call.Command = input.Get("command").Str
		call.Dir = cmp.Or(native.Abs(cwd, input.Get("directory").Str), cwd)
		call.Background = input.Get("is_background").Bool() || tool == "monitor"
	case "Read":
		call.Kind = agent.ReadCall
		call.Path = file
	case "Glob", "Grep":
		call.Kind = agent.ReadCall
		call.Path = cmp.Or(native.Abs(cwd, input.Get("path").Str), cwd)
	case "Skill":
		call.Kind = agent.SkillCall
	case "Agent", "WebFetch", "WebSearch":
	default:
		if !isHarmless(tool) {
			native.Unlisted(&call, input)
		}
	}
	return call
}

// isHarmless lists the other tools that write no file. One that is missing here only costs time.
func isHarmless(tool string) bool {
	return slices.Contains([]string{
		"todo_write", "tool_search", "ask_user_question", "exit_plan_mode", "enter_plan_mode", "lsp", "get_goal", "update_goal",
		"list_agents", "send_message", "task_stop", "report_findings", "read_mcp_resource", "zoom_image",
	}, tool)
}

func fileEdit(tool, path string, input gjson.Result) agent.FileEdit {
	edit := agent.FileEdit{Path: path}
	old := input.Get("old_string").Str
	switch {
	case input.Get("modified_by_user").Bool():
		// The person changed the proposal before accepting it, so the input holds their lines.
	case tool == "write_file":
		edit.Content = native.Optional(input.Get("content"))
	case tool == "notebook_edit":
		edit.Replacements = []agent.Replacement{{New: input.Get("new_source").Str}}
	case old == "":
		edit.Content = native.Optional(input.Get("new_string")) // This creates the file.
	default:
		edit.Replacements = []agent.Replacement{{Old: old, New: input.Get("new_string").Str, All: input.Get("replace_all").Bool()}}
	}
	return edit
}

func canonical(tool string) string {
	switch tool {
	case "write_file":
		return "Write"
	case "edit", "notebook_edit":
		return "Edit"
	case "run_shell_command", "monitor":
		return "Bash"
	case "read_file":
		return "Read"
	case "glob", "list_directory":
		return "Glob"
	case "grep_search":
		return "Grep"
	case "skill":
		return "Skill"
	case "agent":
		return "Agent"
	case "web_fetch":
		return "WebFetch"
	case "web_search":
		return "WebSearch"
	}
	return tool
}

// addOutcome completes a call from what the model was told and what the user was shown.
func addOutcome(call *agent.Call, output string, display gjson.Result) {
	switch call.Kind {
	case agent.FileCall:
		call.Edits[0].Original = native.Optional(display.Get("originalContent"))
	case agent.SkillCall:
		call.SkillDir = skillDir(output)
	}
}

// skillDir reads the first line of a skill's text.
func skillDir(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	dir, found := strings.CutPrefix(line, "Base directory for this skill: ")
	if !found || !filepath.IsAbs(dir) {
		return ""
	}
	return strings.Clone(dir)
}
