package copilot

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/patch"
	"github.com/tidwall/gjson"
)

// canonical knows the CLI's names, then VS Code's. Hooks with capitalised event names get the canonical ones.
func canonical(tool string) string {
	switch tool {
	case "create", "create_file":
		return "Write"
	case "edit", "str_replace", "apply_patch",
		"replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file":
		return "Edit"
	case "bash", "powershell", "run_in_terminal":
		return "Bash"
	case "view", "read_file":
		return "Read"
	case "glob", "file_search", "list_dir":
		return "Glob"
	case "grep", "rg", "grep_search", "semantic_search":
		return "Grep"
	case "skill":
		return "Skill"
	case "task", "runSubagent":
		return "Agent"
	case "web_fetch", "fetch_webpage":
		return "WebFetch"
	case "web_search":
		return "WebSearch"
	}
	return tool
}

// arguments unwraps an object that came as JSON in a string. A patch stays a string.
func arguments(input gjson.Result) gjson.Result {
	object, err := native.Parse([]byte(input.Str))
	if err != nil {
		return input
	}
	return object
}

// derivedID serves the CLI, whose hooks give no id. A call that is repeated exactly repeats it.
func derivedID(canonical string, input gjson.Result) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(input.Value()) // It sorts the keys.
	return fmt.Sprintf("%s-%x", canonical, sum.Sum(nil)[:10])
}

func newCall(id, tool string, input gjson.Result, cwd string) agent.Call {
	input = arguments(input)
	call := agent.Call{ID: id, Tool: tool, Canonical: canonical(tool)}
	if id == "" {
		call.ID = derivedID(call.Canonical, input)
	}
	switch call.Canonical {
	case "Write", "Edit":
		call.Path = pathOf(input, cwd)
		call.Edits = fileEdits(input, cwd)
		if len(call.Edits) > 0 {
			call.Kind = agent.FileCall
		}
	case "Bash":
		call.Kind = agent.ShellCall
		call.Command = input.Get("command").Str
		call.Dir = cwd
		call.Background = input.Get("mode").Str == "async" || input.Get("detach").Bool() || input.Get("isBackground").Bool()
	case "Read", "Glob", "Grep":
		call.Kind = agent.ReadCall
		call.Path = pathOf(input, cwd)
	case "Skill":
		call.Kind = agent.SkillCall
	}
	if call.Kind == agent.OtherCall && !isHarmless(call.Canonical) {
		native.Unlisted(&call, input)
	}
	return call
}

// isHarmless lists the other tools that write no file. One that is missing here only costs time.
func isHarmless(canonical string) bool {
	return slices.Contains([]string{
		"Agent", "WebFetch", "WebSearch", "read_bash", "list_bash", "stop_bash", "read_powershell", "read_agent", "list_agents", "write_agent",
		"sql", "session_store_sql", "report_intent", "update_todo", "ask_user", "fetch_copilot_cli_documentation",
		"manage_todo_list", "get_errors", "get_terminal_output", "get_changed_files", "list_code_usages", "create_directory",
	}, canonical)
}

func pathOf(input gjson.Result, cwd string) string {
	return native.Abs(cwd, cmp.Or(input.Get("path").Str, input.Get("filePath").Str))
}

// fileEdits goes by the arguments, since one tool name can stand for several tools.
func fileEdits(input gjson.Result, cwd string) []agent.FileEdit {
	patchText := cmp.Or(input.Str, input.Get("input").Str, input.Get("patch").Str)
	if patchText != "" {
		return patch.Parse(patchText, cwd)
	}
	var edits []agent.FileEdit
	for _, item := range append(input.Get("replacements").Array(), input) {
		edit := fileEdit(item, cwd)
		last := len(edits) - 1
		switch {
		case edit.Path == "":
		case last >= 0 && edits[last].Path == edit.Path:
			edits[last].Replacements = append(edits[last].Replacements, edit.Replacements...)
		default:
			edits = append(edits, edit)
		}
	}
	return edits
}

func fileEdit(input gjson.Result, cwd string) agent.FileEdit {
	edit := agent.FileEdit{
		Path:    pathOf(input, cwd),
		Content: cmp.Or(native.Optional(input.Get("file_text")), native.Optional(input.Get("content"))),
	}
	replacement := agent.Replacement{
		Old: cmp.Or(input.Get("old_str").Str, input.Get("oldString").Str),
		// A notebook's cell comes without the text that it replaces.
		New: cmp.Or(input.Get("new_str").Str, input.Get("newString").Str, input.Get("newCode").Str),
	}
	if replacement != (agent.Replacement{}) {
		edit.Replacements = []agent.Replacement{replacement}
	}
	edit.Replacements = append(edit.Replacements, insertions(input.Get("code").Str)...)
	return edit
}

// insertions splits the code of insert_edit_into_file at the comments that stand for unchanged lines.
func insertions(code string) []agent.Replacement {
	pieces := []agent.Replacement{{}}
	for line := range strings.Lines(code) {
		if strings.Contains(line, "...existing code...") {
			pieces = append(pieces, agent.Replacement{})
		} else {
			pieces[len(pieces)-1].New += line
		}
	}
	return slices.DeleteFunc(pieces, func(piece agent.Replacement) bool { return strings.TrimSpace(piece.New) == "" })
}

// addOutcome reads the status line that ends a command's output. A command that outlasts its wait goes on.
func addOutcome(call *agent.Call, output string) {
	if call.Kind != agent.ShellCall {
		return
	}
	status := output[max(0, strings.LastIndex(output, "<")):]
	_, code, exited := strings.Cut(status, "with exit code ")
	call.Failed = call.Failed || (exited && !strings.HasPrefix(code, "0"))
	call.Background = call.Background || (!exited && strings.Contains(status, "shellId"))
}

// findSkill looks where Copilot does, because a skill's hooks do not name its folder.
func findSkill(skill string, event agent.Event, env tracecore.Env) string {
	if !filepath.IsLocal(skill) {
		return ""
	}
	var dirs []string
	for _, dir := range []string{
		filepath.Join(event.Home, ".github"), filepath.Join(event.Home, ".agents"), filepath.Join(event.Home, ".claude"),
		userDir(env), filepath.Join(env.Home(), ".agents"),
	} {
		dirs = append(dirs, filepath.Join(dir, "skills", skill))
	}
	return native.FindSkill(dirs...)
}
