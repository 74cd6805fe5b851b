package session

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// Arguments are what a call acts on.
type Arguments struct {
	Command string
	Paths   []string
}

// ArgumentsOf goes by the names of a call's arguments, which all agents choose alike.
func ArgumentsOf(call agent.Block) Arguments {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(call.Input, &fields) // A patch may be one bare text.
	var found Arguments
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
		case "command", "cmd":
			found.Command = words(fields[name])
		case "path", "filepath", "absolutepath", "notebookpath", "targetfile":
			if path := words(fields[name]); path != "" {
				found.Paths = append(found.Paths, path)
			}
		}
	}
	if len(found.Paths) == 0 && conversation.WritesFiles(call.Name) {
		for line := range strings.Lines(inputText(call)) {
			if _, path, named := strings.Cut(line, " File: "); named && strings.HasPrefix(line, "*** ") {
				found.Paths = append(found.Paths, strings.TrimSpace(path))
			}
		}
	}
	return found
}

// words reads a text, or a list of texts.
func words(value json.RawMessage) string {
	return strings.TrimSpace(inputText(agent.Block{Input: value}))
}

// Relative returns a function that drops the folder of the author's checkout from the paths in a text.
// Known are paths from the root that the session wrote: the folder is what a call put before one.
// Without them, it is the one that was recorded.
func (s *Session) Relative(known ...string) func(text string) string {
	root := cmp.Or(s.rootBefore(known), s.WorkDir)
	return func(text string) string { return withoutFolder(text, root) }
}

func (s *Session) rootBefore(known []string) string {
	root := ""
	for _, m := range s.Messages {
		for _, block := range m.Body.Content {
			if len(known) == 0 || !conversation.WritesFiles(block.Name) {
				continue
			}
			for _, full := range ArgumentsOf(block).Paths {
				slashed := strings.ReplaceAll(full, `\`, "/")
				isAbsolute := strings.HasPrefix(slashed, "/") || strings.Contains(slashed, ":/")
				for _, path := range known {
					folder, holds := strings.CutSuffix(slashed, "/"+path)
					// Of src/a.go and a.go, the longer path leaves the shorter folder, which is the root.
					if holds && isAbsolute && (root == "" || strings.HasPrefix(root, full[:len(folder)])) {
						root = full[:len(folder)]
					}
				}
			}
		}
	}
	return root
}

// withoutFolder leaves alone a longer path that only holds the folder's name.
func withoutFolder(text, folder string) string {
	if folder == "" {
		return text
	}
	const before, after = " \t\n\"'`=:([<>", " \t\n\"'`;:,)]&|"
	var out strings.Builder
	for {
		head, rest, found := strings.Cut(text, folder)
		out.WriteString(head)
		if !found {
			return out.String()
		}
		starts := head == "" || strings.IndexByte(before, head[len(head)-1]) >= 0
		switch {
		case starts && (rest == "" || strings.IndexByte(after, rest[0]) >= 0):
			out.WriteString(".")
		case starts && (rest[0] == '/' || rest[0] == '\\'):
			rest = rest[1:]
		default:
			out.WriteString(folder)
		}
		text = rest
	}
}
