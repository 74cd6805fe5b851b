package stored

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Document is the part of Chainloop's session document that the suite looks at.
type Document struct {
	Agent   struct{ Name, Version string }
	Session struct{ ID, Mode string }
	Git     struct{ Commits []string } `json:"git_context"`
	Changes struct {
		Lines
		GeneratedAdded   int `json:"ai_generated_lines_added"`
		GeneratedRemoved int `json:"ai_generated_lines_removed"`
		Files            []File
	} `json:"code_changes"`
	Model struct {
		Primary string
		Used    []string `json:"models_used"`
	}
	Usage struct {
		Input      int     `json:"input_tokens"`
		Output     int     `json:"output_tokens"`
		CacheRead  int     `json:"cache_read_input_tokens"`
		CacheWrite int     `json:"cache_creation_input_tokens"`
		Cost       float64 `json:"estimated_cost_usd"`
	}
	Subagents []struct {
		ID     string
		Tokens struct{ Input, Output int }
	}
	Streams  map[string][]json.RawMessage `json:"raw_session"`
	Specs    []Spec                       `json:"spec"`
	Warnings []string
}

// Lines are net line counts.
type Lines struct {
	AIAdded      int `json:"ai_lines_added"`
	AIRemoved    int `json:"ai_lines_removed"`
	HumanAdded   int `json:"human_lines_added"`
	HumanRemoved int `json:"human_lines_removed"`
}

// File is a session's share of one file.
type File struct {
	Lines
	Path, Status string
	Ranges       []Range `json:"line_ranges"`
}

// Range is a run of lines of one owner.
type Range struct {
	Start, End  int
	Attribution string
}

// Spec is a capture, a pasted image or a skill.
type Spec struct {
	Kind, Role, Title, Description, URI, Digest string
	Metadata                                    struct {
		Uses
		Source  string
		Package string `json:"package_digest"`
	}
}

// Uses counts who started a skill.
type Uses struct {
	ByModel     int `json:"by_model"`
	ByUser      int `json:"by_user"`
	InSubagents int `json:"in_subagents"`
}

// Block is one part of a message, in the shape that Chainloop's viewer renders.
type Block struct {
	Role                     string
	Type, Text, Thinking, ID string
	Answers                  string `json:"tool_use_id"`
	Input, Content           json.RawMessage
	// Converted is set when the entry keeps the agent's own record.
	Converted bool
}

// File returns the entry of a path, or a zero one.
func (d Document) File(path string) File {
	if at := slices.IndexFunc(d.Changes.Files, func(f File) bool { return f.Path == path }); at >= 0 {
		return d.Changes.Files[at]
	}
	return File{}
}

// Spec returns the entry with a title, or a zero one.
func (d Document) Spec(title string) Spec {
	if at := slices.IndexFunc(d.Specs, func(s Spec) bool { return s.Title == title }); at >= 0 {
		return d.Specs[at]
	}
	return Spec{}
}

// Transcript returns the JSON of all streams.
func (d Document) Transcript() string {
	var all bytes.Buffer
	for _, entries := range d.Streams {
		for _, entry := range entries {
			all.Write(entry)
		}
	}
	return all.String()
}

// Blocks returns what a viewer would show of a stream.
func (d Document) Blocks(stream string) []Block {
	var all []Block
	for _, raw := range d.Streams[stream] {
		var entry struct {
			Type    string
			Message struct{ Content json.RawMessage }
			Source  json.RawMessage `json:"source_event"`
		}
		if json.Unmarshal(raw, &entry) != nil || (entry.Type != "user" && entry.Type != "assistant") {
			continue
		}
		var blocks []Block
		if text := ""; json.Unmarshal(entry.Message.Content, &text) == nil {
			blocks = []Block{{Type: "text", Text: text}}
		} else if json.Unmarshal(entry.Message.Content, &blocks) != nil {
			continue
		}
		for _, block := range blocks {
			block.Role = entry.Type
			block.Converted = entry.Source != nil
			all = append(all, block)
		}
	}
	return all
}
