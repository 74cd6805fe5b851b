package gemini

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// callID derives an id from what hooks and the chat log agree on. A call that is repeated exactly repeats its id.
func callID(tool string, input gjson.Result) string {
	arguments, _ := input.Value().(map[string]any)
	delete(arguments, "wait_for_previous") // The scheduler takes it out.
	sum := sha256.New()
	if len(arguments) > 0 {
		_ = json.NewEncoder(sum).Encode(arguments) // It sorts the keys.
	}
	return fmt.Sprintf("%s-%x", tool, sum.Sum(nil)[:10])
}

// newCall reads a tool's input, whose paths are as the model wrote them.
func newCall(tool string, input gjson.Result, cwd string) agent.Call {
	call := agent.Call{ID: callID(tool, input), Tool: tool, Canonical: canonical(tool)}
	file := native.Abs(cwd, cmp.Or(input.Get("file_path").Str, input.Get("absolute_path").Str))
	dir := cmp.Or(native.Abs(cwd, cmp.Or(input.Get("dir_path").Str, input.Get("directory").Str, input.Get("path").Str)), cwd)
	switch call.Canonical {
	case "Write", "Edit":
		edit := agent.FileEdit{Path: file}
		switch {
		case file == "":
			return call
		case input.Get("modified_by_user").Bool():
			// The person changed the proposal before accepting it, so the input holds their lines.
		case tool == "write_file":
			edit.Content = native.Optional(input.Get("content"))
		case input.Get("old_string").Str == "":
			edit.Content = native.Optional(input.Get("new_string")) // This creates the file.
		default:
			all := input.Get("allow_multiple").Bool() || input.Get("expected_replacements").Int() > 1
			edit.Replacements = []agent.Replacement{{Old: input.Get("old_string").Str, New: input.Get("new_string").Str, All: all}}
		}
		call.Kind = agent.FileCall
		call.Path = file
		call.Edits = []agent.FileEdit{edit}
	case "Bash":
		call.Kind = agent.ShellCall
		call.Command = input.Get("command").Str
		call.Dir = dir
		call.Background = input.Get("is_background").Bool()
	case "Read":
		call.Kind = agent.ReadCall
		call.Path = file
	case "Glob", "Grep":
		call.Kind = agent.ReadCall
		call.Path = dir
	case "Skill":
		call.Kind = agent.SkillCall
	default:
		if !harmless().Has(tool) {
			native.Unlisted(&call, input)
		}
	}
	return call
}

func harmless() native.Harmless {
	return native.Harmless{
		"ask_", "cli_", "codebase_", "complete_", "enter_", "exit_", "generalist", "get_", "glob", "google_", "grep", "invoke_",
		"list_", "read_", "search_f", "tracker_", "update_to", "web_", "write_tod",
	}
}

func canonical(tool string) string {
	switch tool {
	case "write_file":
		return "Write"
	case "replace":
		return "Edit"
	case "run_shell_command":
		return "Bash"
	case "read_file", "read_many_files":
		return "Read"
	case "glob", "list_directory":
		return "Glob"
	case "grep_search", "search_file_content":
		return "Grep"
	case "activate_skill":
		return "Skill"
	case "invoke_agent":
		return "Agent"
	case "web_fetch":
		return "WebFetch"
	case "google_web_search":
		return "WebSearch"
	}
	return tool
}

// addOutcome completes a call from what the model was told and what the user was shown.
func addOutcome(call *agent.Call, output string, display gjson.Result) {
	switch call.Kind {
	case agent.FileCall:
		edit := &call.Edits[0]
		// A bare transcript does not say which folder a relative path starts from.
		if path := display.Get("filePath").Str; filepath.IsAbs(path) && !filepath.IsAbs(edit.Path) {
			edit.Path = path
			call.Path = path
		}
		if !display.Get("isNewFile").Bool() {
			edit.Original = native.Optional(display.Get("originalContent"))
		}
	case agent.ShellCall:
		call.Failed = call.Failed || exitedBadly(output)
		call.Background = call.Background || strings.HasPrefix(strings.TrimPrefix(output, "<untrusted_context>\n"), "Command moved to background")
	case agent.SkillCall:
		call.SkillDir = skillDir(output)
	}
}

// exitedBadly reads the status lines that end a command's output.
func exitedBadly(output string) bool {
	output, _, _ = strings.Cut(output, "\n\n<hook_context>")
	_, status, found := strings.Cut(output[max(0, len(output)-200):], "\nExit Code: ")
	return found && !strings.HasPrefix(status, "0") && !strings.HasPrefix(status, "(none)")
}

// skillDir finds the folder at the top of the listing that ends a skill's text.
func skillDir(output string) string {
	for line := range strings.Lines(output[max(0, strings.LastIndex(output, "<available_resources>")):]) {
		line = strings.TrimSpace(line)
		if filepath.IsAbs(line) && strings.HasPrefix(output, "<activated_skill") {
			return strings.Clone(filepath.Clean(line))
		}
	}
	return ""
}

// Unwrap takes off a hook's context, and the envelope round a command's output.
func (provider) Unwrap(result string) (string, bool) {
	text := result
	if at := strings.LastIndex(text, "\n\n<hook_context>"); at >= 0 && strings.HasSuffix(text, "</hook_context>") {
		text = text[:at]
	}
	if inner, wrapped := strings.CutPrefix(text, "<untrusted_context>\n"); wrapped {
		text = strings.TrimSuffix(inner, "\n</untrusted_context>")
		if at := strings.LastIndex(text, "\nProcess Group PGID: "); at >= 0 {
			text = strings.TrimPrefix(text[:at], "Output: ") + "\n"
		}
	}
	if text == result {
		return "", false
	}
	return text, true
}
