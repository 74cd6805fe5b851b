package audit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/patch"
)

// call is what one call of a tool asked for.
type call struct {
	at        Row
	actions   []action
	refusedBy string
}

// action is a row before its path is placed.
type action struct {
	kind Kind
	what string
	// dir is the folder that a relative path starts in, itself perhaps relative.
	dir string
	// guessed marks a word of a command that is listed only if it is a flagged path.
	guessed bool
}

func readCall(at Row, rawInput []byte) *call {
	input := gjson.ParseBytes(rawInput)
	c := &call{at: at}
	tool := conversation.Tool(at.Tool)
	command := commandIn(input)
	switch server := mcpServer(at.Tool, input); {
	case server != "":
		c.add(MCP, server)
		c.add(Host, hostsIn(input.Get("url").Str)...)
		c.guess(pathsIn(input)...)
	case tool == conversation.Bash && command != "":
		c.add(Command, command)
		c.actions = append(c.actions, shellActions(command, firstText(input, "workdir", "cwd", "directory", "dir_path"))...)
	case conversation.WritesFiles(at.Tool), at.Tool == "create":
		c.add(Written, pathsIn(input)...)
		c.add(Written, patchedIn(input)...)
	case tool == conversation.Read, readsFiles.MatchString(at.Tool):
		c.add(Read, pathsIn(input)...)
	case strings.Contains(strings.ToLower(at.Tool), "fetch"):
		c.add(Host, hostsIn(firstText(input, "url", "prompt"))...)
	default:
		c.guess(pathsIn(input)...)
	}
	if !slices.ContainsFunc(c.actions, func(a action) bool { return !a.guessed }) {
		c.actions = slices.Insert(c.actions, 0, action{kind: Other, what: at.Tool})
	}
	return c
}

var readsFiles = regexp.MustCompile(`(?i)^(view|grep|rg$|search_file|read_many|notebookread)`)

func (c *call) add(kind Kind, names ...string) {
	for _, name := range names {
		c.actions = append(c.actions, action{kind: kind, what: name})
	}
}

func (c *call) guess(paths ...string) {
	for _, path := range paths {
		c.actions = append(c.actions, action{kind: Read, what: path, guessed: true})
	}
}

// rows places the call's files against the repository's root. A refused call did nothing else.
func (c *call) rows(root string) []Row {
	var rows []Row
	for _, a := range c.actions {
		row := c.at
		row.Kind = a.kind
		row.What = a.what
		if a.kind == Read || a.kind == Written {
			row.What, row.Outside = place(root, a.dir, a.what)
			row.Sensitive = usuallySecret(row.What)
		}
		if c.refusedBy != "" {
			return []Row{{Kind: Refused, What: row.What, By: c.refusedBy, Session: row.Session, Call: row.Call, Tool: row.Tool, Time: row.Time}}
		}
		if (row.Flagged() || !a.guessed) && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func firstText(input gjson.Result, keys ...string) (text string) {
	for _, key := range keys {
		text = cmp.Or(text, input.Get(key).Str)
	}
	return text
}

// commandIn reads a shell line, or the words of a program that was started without a shell.
func commandIn(input gjson.Result) string {
	words := input.Get("command")
	if !words.IsArray() {
		return firstText(input, "command", "cmd")
	}
	var quoted []string
	for _, word := range words.Array() {
		text := word.String()
		if strings.ContainsAny(text, " \t\n\"'$&|;<>()*?\\") {
			text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		quoted = append(quoted, text)
	}
	return strings.Join(quoted, " ")
}

func pathsIn(input gjson.Result) (paths []string) {
	for _, key := range []string{"file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file", "dir_path", "paths"} {
		for _, value := range input.Get(key).Array() {
			if value.Str != "" {
				paths = append(paths, value.Str)
			}
		}
	}
	return paths
}

func patchedIn(input gjson.Result) []string {
	paths := slices.Sorted(maps.Keys(input.Get("changes").Map()))
	return append(paths, patchedBy(firstText(input, "input", "patch", "patchText", "command"))...)
}

func patchedBy(text string) (paths []string) {
	for _, edit := range patch.Parse(text, "") {
		paths = append(paths, edit.Path)
		if edit.MoveTo != "" {
			paths = append(paths, edit.MoveTo)
		}
	}
	return paths
}

// mcpServer reads names such as mcp__server__tool and mcp_server_tool.
func mcpServer(tool string, input gjson.Result) string {
	if !strings.Contains(strings.ToLower(tool), "mcp") {
		return ""
	}
	for _, separator := range []string{"__", "_"} {
		if rest, ok := strings.CutPrefix(tool, "mcp"+separator); ok {
			server, _, _ := strings.Cut(rest, separator)
			return cmp.Or(server, tool)
		}
	}
	return cmp.Or(input.Get("server").Str, tool)
}
