package cursor

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/patch"
	"github.com/tidwall/gjson"
)

// path returns an absolute path. On Windows, Cursor also writes "/c:/Users/x" for `C:\Users\x`.
func (p provider) path(dir, given string) string {
	drive := strings.TrimPrefix(strings.ReplaceAll(given, `\`, "/"), "/")
	if !p.windows || len(drive) < 2 || drive[1] != ':' {
		return native.Abs(dir, given)
	}
	return strings.ToUpper(drive[:2]) + strings.ReplaceAll(path.Clean("/"+drive[2:]), "/", `\`)
}

// harmless leaves out Read unless it is given, since a skill is loaded by reading it.
func harmless(more ...string) native.Harmless {
	return append(native.Harmless{"Ask", "Await", "Fetch", "Glob", "Grep", "LS", "List", "Sem", "Switch", "Task", "Todo", "Web"}, more...)
}

// describe reads a call from a hook or from the transcript, whose input keys differ.
func (p provider) describe(tool string, input gjson.Result, cwd string) agent.Call {
	call := agent.Call{Tool: tool, Canonical: tool}
	call.Path = p.path(cwd, firstText(input, "file_path", "path", "filePath", "target_directory"))
	edit := agent.FileEdit{Path: call.Path}
	switch tool {
	case "Write":
		call.Kind = agent.FileCall
		edit.Content = cmp.Or(native.Optional(input.Get("content")), native.Optional(input.Get("contents")))
	case "StrReplace":
		call.Kind = agent.FileCall
		call.Canonical = "Edit"
		edit.Replacements = []agent.Replacement{{Old: input.Get("old_string").Str, New: input.Get("new_string").Str, All: input.Get("replace_all").Bool()}}
	case "Delete":
		call.Kind = agent.FileCall
		edit.Delete = true
	case "ApplyPatch":
		call.Kind = agent.FileCall
		call.Canonical = "Edit"
		call.Edits = p.patchEdits(cmp.Or(input.Str, firstText(input, "patch", "input")), cwd)
		return call
	case "Shell":
		call.Kind = agent.ShellCall
		call.Canonical = "Bash"
		call.Command = input.Get("command").Str
		call.Dir = cmp.Or(p.path(cwd, firstText(input, "working_directory", "cwd")), cwd)
	case "Read":
		call.Kind = agent.ReadCall
		call.SkillDir = native.SkillDir(call.Path)
	case "Glob", "Grep":
		call.Kind = agent.ReadCall
	case "Task":
		call.Canonical = "Agent"
	default:
		if !harmless("Read").Has(tool) {
			native.Unlisted(&call, input)
		}
	}
	if call.Kind == agent.FileCall && edit.Path != "" {
		call.Edits = []agent.FileEdit{edit}
	}
	return call
}

func (p provider) patchEdits(text, cwd string) []agent.FileEdit {
	edits := patch.Parse(text, "")
	for i, edit := range edits {
		edits[i].Path = p.path(cwd, edit.Path)
		edits[i].MoveTo = p.path(cwd, edit.MoveTo)
	}
	return edits
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

func callID(parts ...string) string { return "call_" + digest(parts...) }

// callKey is what a hook and the transcript both know of a call that can write, and "" for any other call.
func callKey(call agent.Call) string {
	switch {
	case call.Kind == agent.ShellCall:
		return digest("shell", call.Command)
	case len(call.Edits) > 0:
		return digest("file", call.Edits[0].Path)
	}
	return ""
}

// promptKey is the same for a prompt as typed and as the transcript wraps it.
func promptKey(text string) string {
	return digest("prompt", strings.TrimSpace(cmp.Or(native.Between(text, "user_query"), text)))
}
