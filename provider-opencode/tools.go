package opencode

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/patch"
	"github.com/tidwall/gjson"
)

// describe fills in what a call does. Where two names stand together, the first is OpenCode 1's.
func describe(call *agent.Call, input gjson.Result, dir string) {
	path := native.Abs(dir, either(input, "filePath", "path").Str)
	switch call.Tool {
	case "write":
		call.Kind = agent.FileCall
		call.Canonical = "Write"
		call.Path = path
		if path != "" {
			call.Edits = []agent.FileEdit{{Path: path, Content: native.Optional(input.Get("content"))}}
		}
	case "edit", "multiedit":
		call.Kind = agent.FileCall
		call.Canonical = "Edit"
		call.Path = path
		if path != "" {
			call.Edits = []agent.FileEdit{replace(path, input)}
		}
	case "apply_patch", "patch":
		call.Kind = agent.FileCall
		call.Canonical = "Edit"
		call.Edits = patch.Parse(input.Get("patchText").Str, dir)
	case "bash", "shell":
		call.Kind = agent.ShellCall
		call.Canonical = "Bash"
		call.Command = input.Get("command").Str
		call.Dir = cmp.Or(native.Abs(dir, input.Get("workdir").Str), dir)
		call.Background = call.Background || input.Get("background").Bool()
	case "background_process": // Kilo's. Only starting one takes a command.
		call.Canonical = call.Tool
		if command := input.Get("command").Str; command != "" {
			call.Kind = agent.ShellCall
			call.Canonical = "Bash"
			call.Command = command
			call.Dir = cmp.Or(native.Abs(dir, input.Get("workdir").Str), dir)
			call.Background = true
		}
	case "read":
		call.Kind = agent.ReadCall
		call.Canonical = "Read"
		call.Path = path
	case "glob", "list":
		call.Kind = agent.ReadCall
		call.Canonical = "Glob"
		call.Path = path
	case "grep":
		call.Kind = agent.ReadCall
		call.Canonical = "Grep"
		call.Path = path
	case "skill":
		call.Kind = agent.SkillCall
		call.Canonical = "Skill"
	case "task", "subagent":
		call.Canonical = "Agent"
	case "webfetch":
		call.Canonical = "WebFetch"
	case "websearch":
		call.Canonical = "WebSearch"
	case "todowrite", "todoread", "question", "lsp", "codesearch", "invalid", "batch", "plan_enter", "plan_exit":
		call.Canonical = call.Tool
	default:
		call.Canonical = call.Tool
		native.Unlisted(call, input)
	}
}

func replace(path string, input gjson.Result) agent.FileEdit {
	edit := agent.FileEdit{Path: path}
	for _, item := range append(input.Get("edits").Array(), input) {
		old := item.Get("oldString")
		replacement := item.Get("newString")
		switch {
		case old.Type != gjson.String:
		case old.Str == "": // It creates the file.
			edit.Content = native.Optional(replacement)
		default:
			edit.Replacements = append(edit.Replacements, agent.Replacement{Old: old.Str, New: replacement.Str, All: item.Get("replaceAll").Bool()})
		}
	}
	return edit
}

// either returns the first of the fields that the record has.
func either(record interface{ Get(string) gjson.Result }, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := record.Get(path); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// skillFolder reads the note that OpenCode puts under the text of a skill.
func skillFolder(text string) string {
	_, rest, _ := strings.Cut(text, "\nBase directory for this skill: ")
	dir, rest, _ := strings.Cut(rest, "\n")
	if !filepath.IsAbs(dir) || !strings.HasPrefix(rest, "Relative paths in this skill") {
		return ""
	}
	return strings.Clone(dir)
}

// Unwrap takes the envelope and line numbers off a read of a whole file. Neither
// version tells whether the file ends in a line break, so the usual case is assumed.
func (provider) Unwrap(result string) (string, bool) {
	if strings.HasPrefix(result, "<path>") {
		_, body, _ := strings.Cut(result, "</path>\n<type>file</type>\n<content>\n")
		body, footer, _ := strings.Cut(body, "\n\n(End of file - total ")
		if !strings.HasSuffix(footer, " lines)\n</content>") {
			return "", false
		}
		return withoutNumbers(body)
	}
	header, body, _ := strings.Cut(result, "\n")
	if strings.HasPrefix(header, "Read file ") && strings.Contains(header, ", lines 1-") {
		return withoutNumbers(body)
	}
	return "", false
}

func withoutNumbers(body string) (string, bool) {
	var text strings.Builder
	for i, line := range strings.Split(body, "\n") {
		line, ok := strings.CutPrefix(line, strconv.Itoa(i+1)+": ")
		if !ok {
			return "", false
		}
		text.WriteString(line + "\n")
	}
	return text.String(), true
}
