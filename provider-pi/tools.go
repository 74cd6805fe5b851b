package pi

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// folders are what a tool's paths are relative to.
type folders struct {
	cwd  string
	home string
}

// resolve reads a path as Pi's tools do: they accept "@path", "~/path" and file URLs.
func (f folders) resolve(path string) string {
	path = strings.TrimPrefix(path, "@")
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		if f.home == "" {
			return ""
		}
		return filepath.Join(f.home, rest)
	}
	if link, err := url.Parse(path); err == nil && link.Scheme == "file" {
		path = link.Path
		if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
			path = drive
		}
	}
	return native.Abs(f.cwd, path)
}

// describe fills in what a call does.
func (f folders) describe(call *agent.Call, input gjson.Result) {
	path := f.resolve(input.Get("path").Str)
	call.Canonical = call.Tool
	switch call.Tool {
	case "write":
		call.Kind = agent.FileCall
		call.Canonical = "Write"
		call.Path = path
		call.Edits = []agent.FileEdit{{Path: path, Content: native.Optional(input.Get("content"))}}
	case "edit":
		call.Kind = agent.FileCall
		call.Canonical = "Edit"
		call.Path = path
		call.Edits = []agent.FileEdit{{Path: path, Replacements: replacements(input)}}
	case "bash", "powershell":
		call.Kind = agent.ShellCall
		call.Canonical = "Bash"
		call.Command = input.Get("command").Str
		call.Dir = f.cwd
	case "read":
		call.Kind = agent.ReadCall
		call.Canonical = "Read"
		call.Path = path
		call.SkillDir = native.SkillDir(path)
	case "grep":
		call.Kind = agent.ReadCall
		call.Canonical = "Grep"
		call.Path = path
	case "find", "ls":
		call.Kind = agent.ReadCall
		call.Canonical = "Glob"
		call.Path = path
	default:
		native.Unlisted(call, input) // An extension's tool.
	}
	if path == "" {
		call.Edits = nil
	}
}

// replacements reads each form that Pi accepts: a list, a single edit, either
// of them inside a string, and the top-level keys of older versions.
func replacements(input gjson.Result) []agent.Replacement {
	edits := input.Get("edits")
	if edits.Type == gjson.String {
		edits = gjson.Parse(edits.Str)
	}
	var list []agent.Replacement
	for _, edit := range append(edits.Array(), input) {
		if old := edit.Get("oldText"); old.Type == gjson.String {
			list = append(list, agent.Replacement{Old: old.Str, New: edit.Get("newText").Str})
		}
	}
	return list
}

// invokedSkill reads the start of a prompt that Pi expanded from /skill:NAME.
func invokedSkill(prompt string) (agent.SkillUse, bool) {
	rest, isSkill := strings.CutPrefix(prompt, `<skill name="`)
	tag, _, _ := strings.Cut(rest, "\">\n")
	skill, location, _ := strings.Cut(tag, `" location="`)
	dir := native.SkillDir(location)
	if !isSkill || !filepath.IsAbs(dir) {
		return agent.SkillUse{}, false
	}
	return agent.SkillUse{Name: strings.Clone(skill), Dir: strings.Clone(dir), ByUser: true}, true
}
