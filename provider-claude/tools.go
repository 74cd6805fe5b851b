package claude

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func harmless() native.Harmless {
	return native.Harmless{
		"Agent", "Ask", "BashO", "Cron", "Enter", "Exit", "Glob", "Grep", "Kill", "LS", "List", "Push", "Read",
		"Sched", "Send", "Sleep", "Struct", "Task", "Team", "Todo", "ToolS", "Web",
	}
}

// newCall reads a tool's input, which hooks and transcripts give in the same form.
func newCall(id, tool string, input gjson.Result, cwd string) agent.Call {
	call := agent.Call{ID: id, Tool: tool, Canonical: tool}
	path := func(key string) string { return native.Abs(cwd, input.Get(key).Str) }
	var edit agent.FileEdit
	switch tool {
	case "Write":
		edit = agent.FileEdit{Path: path("file_path"), Content: native.Optional(input.Get("content"))}
	case "Edit":
		edit = agent.FileEdit{Path: path("file_path"), Replacements: []agent.Replacement{replacement(input)}}
	case "MultiEdit":
		call.Canonical = "Edit"
		edit.Path = path("file_path")
		for _, one := range input.Get("edits").Array() {
			edit.Replacements = append(edit.Replacements, replacement(one))
		}
	case "NotebookEdit":
		// The cell reaches the file as one JSON string.
		source, _ := agent.Marshal(input.Get("new_source").Str)
		call.Canonical = "Edit"
		edit = agent.FileEdit{Path: path("notebook_path"), Replacements: []agent.Replacement{{New: `"source": ` + string(source)}}}
	case "Bash", "PowerShell", "Monitor":
		call.Kind = agent.ShellCall
		call.Canonical = "Bash"
		call.Command = input.Get("command").Str
		call.Dir = cwd
		call.Background = tool == "Monitor" || input.Get("run_in_background").Bool()
	case "Read":
		call.Kind = agent.ReadCall
		call.Path = path("file_path")
	case "Glob", "Grep":
		call.Kind = agent.ReadCall
		call.Path = cmp.Or(path("path"), cwd)
	case "Skill":
		call.Kind = agent.SkillCall
	case "Task":
		call.Canonical = "Agent"
	default:
		if !harmless().Has(tool) {
			native.Unlisted(&call, input)
		}
	}
	if edit.Path != "" {
		call.Kind = agent.FileCall
		call.Path = edit.Path
		call.Edits = []agent.FileEdit{edit}
	}
	return call
}

func replacement(input gjson.Result) agent.Replacement {
	return agent.Replacement{Old: input.Get("old_string").Str, New: input.Get("new_string").Str, All: input.Get("replace_all").Bool()}
}

// addOutcome completes a call from the tool's structured result.
func addOutcome(call *agent.Call, result gjson.Result) {
	switch call.Kind {
	case agent.ShellCall:
		// A slow command can be sent to the background after it began.
		call.Background = (call.Background && !call.Failed) || result.Get("backgroundTaskId").Str != ""
	case agent.FileCall:
		edit := &call.Edits[0]
		edit.Original = native.Optional(result.Get("originalFile"))
		if result.Get("userModified").Bool() {
			// The person changed the proposal before accepting it, so the input holds their lines.
			edit.Content = nil
			edit.Replacements = nil
		}
	}
}

// Unwrap takes the line numbers off a whole file that Read returned.
func (provider) Unwrap(result string) (string, bool) {
	numbered, _, _ := strings.Cut(result, "\n\n<system-reminder>")
	lines := strings.Split(strings.TrimSuffix(numbered, "\n"), "\n")
	for i, line := range lines {
		rest, inOrder := strings.CutPrefix(strings.TrimLeft(line, " "), strconv.Itoa(i+1))
		text, marked := strings.CutPrefix(rest, "\t")
		if !marked {
			text, marked = strings.CutPrefix(rest, "→")
		}
		// The copy sent to the model loses the tab after the last, empty line's number.
		if trimmed := rest == "" && i > 0 && i == len(lines)-1; !inOrder || (!marked && !trimmed) {
			return "", false
		}
		lines[i] = text
	}
	return strings.Join(lines, "\n"), true
}
