package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/patch"
	"github.com/tidwall/gjson"
)

// The names that hooks give the main tools.
const (
	shellTool = "Bash"
	patchTool = "apply_patch"
	imageTool = "view_image"
)

func harmless() native.Harmless {
	return native.Harmless{"Agent", "close_", "collab", "list_", "read_", "request_", "resume_", "send_", "spawn_", "tool_s", "update_p", "view_", "wait", "web"}
}

func newCall(id, tool string, input gjson.Result, cwd string) agent.Call {
	call := agent.Call{ID: id, Tool: tool, Canonical: tool}
	command := input.Get("command").Str
	switch {
	case tool == patchTool:
		setEdits(&call, patch.Parse(command, cwd))
	case tool == shellTool:
		call.Kind = agent.ShellCall
		call.Command = command
		call.Dir = cwd
		call.SkillDir = readSkill(command, cwd)
		if text, dir, ok := heredocPatch(command, cwd); ok {
			setEdits(&call, patch.Parse(text, dir))
		}
	case tool == imageTool:
		call.Kind = agent.ReadCall
		call.Canonical = "Read"
		call.Path = native.Abs(cwd, input.Get("path").Str)
	case strings.HasSuffix(tool, "spawn_agent") && !strings.HasPrefix(tool, "mcp__"):
		call.Canonical = "Agent"
	case tool == "web_search":
		call.Canonical = "WebSearch"
	case !harmless().Has(tool):
		native.Unlisted(&call, input)
	}
	return call
}

func setEdits(call *agent.Call, edits []agent.FileEdit) {
	if len(edits) > 0 {
		call.Kind = agent.FileCall
		call.Canonical = "Edit"
		call.Edits = edits
		call.Path = edits[0].Path
	}
}

// heredocPatch recognises "[cd DIR &&] apply_patch <<EOF", with nothing after
// it. Codex applies such a patch itself and starts no shell.
func heredocPatch(command, cwd string) (text, dir string, ok bool) {
	first, text, _ := strings.Cut(strings.TrimSpace(command), "\n")
	first, delimiter, redirected := strings.Cut(first, "<<")
	dir = cwd
	if change, rest, chained := strings.Cut(first, "&&"); chained {
		target, moves := strings.CutPrefix(change, "cd ")
		if !moves || strings.ContainsAny(target, "$`~;|") {
			return "", "", false
		}
		first = rest
		dir = native.Abs(cwd, strings.Trim(target, ` "'`))
	}
	end := "\n" + strings.Trim(delimiter, ` "'-`)
	text, closed := strings.CutSuffix(text, end)
	isPatch := slices.Contains([]string{patchTool, "applypatch"}, strings.TrimSpace(first))
	return text, dir, redirected && closed && isPatch && !strings.Contains(text, end+"\n")
}

// readSkill returns the skill whose definition a command prints. The model has no tool for loading one.
func readSkill(command, cwd string) string {
	if !strings.Contains(command, "SKILL.md") {
		return ""
	}
	words := strings.Fields(command)
	if !slices.Contains([]string{"cat", "sed", "head", "nl", "Get-Content"}, words[0]) || slices.Contains(words, "-i") || strings.Contains(command, ">") {
		return ""
	}
	for _, word := range words {
		if dir := skillAt(native.Abs(cwd, strings.Trim(word, `"';`))); dir != "" {
			return dir
		}
	}
	return ""
}

// skillAt returns the folder of an installed skill's definition, and "" for any other path.
func skillAt(path string) string {
	if !strings.Contains(filepath.ToSlash(path), "/skills/") || !filepath.IsAbs(path) {
		return ""
	}
	return native.SkillDir(path)
}

// mentionedSkill returns the folder of the first skill that a prompt names as $name.
func mentionedSkill(prompt, cwd string, env tracecore.Env) string {
	const most = 8 // A pasted script can hold any number of dollar signs.
	parts := strings.SplitN(prompt, "$", most+1)
	for _, part := range parts[1:] {
		skill := part[:len(part)-len(strings.TrimLeft(part, "abcdefghijklmnopqrstuvwxyz0123456789-_"))]
		if skill == "" {
			continue
		}
		var dirs []string
		for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			dirs = append(dirs, filepath.Join(dir, ".agents", "skills", skill), filepath.Join(dir, ".codex", "skills", skill))
		}
		dirs = append(dirs, filepath.Join(env.Home(), ".agents", "skills", skill), filepath.Join(userDir(env), "skills", skill))
		if dir := native.FindSkill(dirs...); dir != "" {
			return dir
		}
	}
	return ""
}

// Unwrap returns a command's output without the status lines or the JSON envelope round it.
func (provider) Unwrap(result string) (string, bool) {
	head, text, found := strings.Cut(result, "\nOutput:\n")
	wrapped := found && strings.Contains(head, "Wall time") && strings.Count(head, "\n") < 6
	if !wrapped {
		text = result
	}
	if envelope, err := native.Parse([]byte(text)); err == nil && (envelope.Get("chunk_id").Exists() || envelope.Get("metadata.exit_code").Exists()) {
		return envelope.Get("output").Str, true
	}
	if !wrapped {
		return "", false
	}
	return text, true
}
