package neutral

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// call is one use of a tool. Its end repeats what its start said, and adds the outcome.
type call struct {
	ID   string `json:"id"`
	Tool string `json:"tool,omitempty"`
	Kind string `json:"kind"`

	Path       string          `json:"path,omitempty"`
	Content    *string         `json:"content,omitempty"`
	Edits      []replacement   `json:"edits,omitempty"`
	Command    string          `json:"command,omitempty"`
	Background bool            `json:"background,omitempty"`
	Input      json.RawMessage `json:"input,omitempty"`

	Output string `json:"output,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

type replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
}

func (c call) check() error {
	needs := func(member string, given bool) error {
		if given {
			return nil
		}
		return fmt.Errorf(`a call of the kind %q needs "call.%s", at its start and at its end`, c.Kind, member)
	}
	if c.ID == "" {
		return errors.New(`"call.id" is missing: give the same id at the call's start and end`)
	}
	switch c.Kind {
	case "write":
		return cmp.Or(needs("path", c.Path != ""), needs("content", c.Content != nil))
	case "edit":
		return cmp.Or(needs("path", c.Path != ""), needs("edits", len(c.Edits) > 0))
	case "delete":
		return needs("path", c.Path != "")
	case "shell":
		return needs("command", c.Command != "")
	case "read", "other":
		return nil
	}
	return fmt.Errorf(`"call.kind" is %.80q: use one of write, edit, delete, shell, read, other`, c.Kind)
}

// translate returns the call in the terms of every provider.
func (c call) translate(cwd string) agent.Call {
	path := native.Abs(cwd, c.Path)
	out := agent.Call{ID: c.ID, Tool: cmp.Or(c.Tool, c.Kind), Path: path, Failed: c.Failed, Background: c.Background}
	out.Canonical = out.Tool
	edit := agent.FileEdit{Path: path}
	switch c.Kind {
	case "shell":
		out.Kind = agent.ShellCall
		out.Canonical = "Bash"
		out.Command = c.Command
		out.Dir = cwd
		return out
	case "read":
		out.Kind = agent.ReadCall
		if path != "" {
			out.Canonical = "Read"
		}
		return out
	case "other":
		native.Unlisted(&out, gjson.ParseBytes(c.Input))
		return out
	case "write":
		out.Canonical = "Write"
		edit.Content = c.Content
	case "edit":
		out.Canonical = "Edit"
		for _, r := range c.Edits {
			edit.Replacements = append(edit.Replacements, agent.Replacement(r))
		}
	case "delete":
		edit.Delete = true
	}
	out.Kind = agent.FileCall
	out.Edits = []agent.FileEdit{edit}
	return out
}

// request returns the call as the conversation shows it, under the names that views and lessons know.
func (c call) request(cwd string) agent.Block {
	type edit struct {
		Old string `json:"old_string"`
		New string `json:"new_string"`
	}
	translated := c.translate(cwd)
	input := struct {
		Path    string  `json:"file_path,omitempty"`
		Content *string `json:"content,omitempty"`
		Edits   []edit  `json:"edits,omitempty"`
		Command string  `json:"command,omitempty"`
	}{Path: translated.Path, Content: c.Content, Command: c.Command}
	for _, r := range c.Edits {
		input.Edits = append(input.Edits, edit{r.Old, r.New})
	}
	encoded, _ := agent.Marshal(input) // Strings always encode.
	if string(encoded) == "{}" {
		encoded = native.Input(string(c.Input))
	}
	return agent.Block{Type: agent.ToolUseBlock, ID: c.ID, Name: translated.Canonical, Input: encoded}
}
