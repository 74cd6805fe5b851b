// Package talk reduces a conversation to the steps that lessons are learnt from.
package talk

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/patch"
	"github.com/tidwall/gjson"
)

const (
	maxOutput  = 32 << 10
	maxWritten = 16 << 10
	// bytesPerToken is the usual estimate.
	bytesPerToken = 4
)

// Conversation is the steps of a session's main conversation, or of one subagent's.
type Conversation struct {
	Session string
	// Dir is the project's folder.
	Dir   string
	Steps []*Step
	// Shown lists the lessons that a hook gave the agent.
	Shown []Shown

	waiting map[string]*Step
}

// Step is a tool call with its result, or a person's prompt.
type Step struct {
	Time time.Time
	// Prompt is set for a person's message, and nothing below is then.
	Prompt string

	Call string
	// Tool is the canonical name.
	Tool    string
	Command string
	Files   []File

	Answered bool
	Output   string
	// Failed is what the agent's result or the exit status says.
	Failed bool
	// Tokens estimates the size of the call and its result.
	Tokens int
}

// File is a file that a call names, with the text that it replaces and writes there.
type File struct{ Path, Replaced, Written string }

// Shown is a lesson's summary, with the moment at which the agent got it.
type Shown struct {
	Summary string
	Time    time.Time
}

// Add takes the next entry. A subagent's instructions are no prompts.
func (c *Conversation) Add(stream string, entry []byte) {
	c.noteShown(entry)
	m, ok := conversation.Decode(stream, entry)
	if !ok {
		return
	}
	if prompt := m.Prompt(); prompt != "" && !gjson.GetBytes(entry, "isSidechain").Bool() {
		c.Steps = append(c.Steps, &Step{Time: m.Timestamp, Prompt: text.Fit(prompt, maxWritten)})
	}
	for _, block := range m.Body.Content {
		switch block.Type {
		case agent.ToolUseBlock:
			c.addCall(block, m.Timestamp)
		case agent.ToolResultBlock:
			c.addResult(block)
		}
	}
}

func (c *Conversation) addCall(block agent.Block, at time.Time) {
	step := &Step{Time: at, Call: block.ID, Tool: conversation.Tool(block.Name), Tokens: len(block.Input) / bytesPerToken}
	input := gjson.ParseBytes(block.Input)
	if step.Tool == conversation.Bash {
		step.Command = text.Fit(text.Command(field(input, "command", "cmd").Value()), maxWritten)
	} else {
		step.Files = filesOf(input, c.Dir)
	}
	if c.waiting == nil {
		c.waiting = map[string]*Step{}
	}
	c.waiting[block.ID] = step
	c.Steps = append(c.Steps, step)
}

func field(input gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := input.Get(key); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func filesOf(input gjson.Result, dir string) []File {
	var files []File
	edits := patch.Parse(text.Command(field(input, "command", "patch", "patchText", "input").Value()), dir)
	for _, edit := range append(edits, listedChanges(input.Get("changes"), dir)...) {
		file := File{Path: edit.Path}
		if edit.Content != nil {
			file.Written = *edit.Content
		}
		for _, replacement := range edit.Replacements {
			file.Replaced += replacement.Old
			file.Written += replacement.New
		}
		files = append(files, file)
	}
	if path := field(input, "file_path", "filePath", "notebook_path", "path").Str; path != "" {
		file := File{Path: path}
		for _, edit := range append(input.Get("edits").Array(), input) {
			file.Replaced += field(edit, "old_string", "oldString", "oldText").Str
			file.Written += field(edit, "content", "contents", "new_string", "newString", "newText", "new_source").Str
		}
		files = append(files, file)
	}
	for i, file := range files {
		// Copies let go of the entry, which may be large.
		files[i] = File{
			Path:     strings.Clone(strings.ReplaceAll(file.Path, `\`, "/")),
			Replaced: strings.Clone(text.Fit(file.Replaced, maxWritten)),
			Written:  strings.Clone(text.Fit(file.Written, maxWritten)),
		}
	}
	return files
}

// listedChanges reads a patch that its agent reports as one object a file.
func listedChanges(changes gjson.Result, dir string) []agent.FileEdit {
	if !changes.IsObject() {
		return nil
	}
	var edits []agent.FileEdit
	for path, change := range changes.All() {
		if content := change.Get("content").Str; change.Get("type").Str == "add" {
			edits = append(edits, agent.FileEdit{Path: path.Str, Content: &content})
			continue
		}
		edits = append(edits, patch.Parse("*** Update File: "+path.Str+"\n"+change.Get("unified_diff").Str, dir)...)
	}
	return edits
}

func (c *Conversation) addResult(block agent.Block) {
	step := c.waiting[block.ToolUseID]
	if step == nil {
		return
	}
	delete(c.waiting, block.ToolUseID)
	result := block.Content.Text()
	output, failed := Unwrap(result)
	step.Answered = true
	step.Tokens += len(result) / bytesPerToken
	// Some agents only add a line with the status, before the output or after it.
	edges := text.FirstLine(result) + "\n" + result[strings.LastIndexByte(strings.TrimSpace(result), '\n')+1:]
	step.Failed = failed || block.IsError || (step.Command != "" && failedStatus().MatchString(edges))
	if step.Failed || step.Command != "" {
		step.Output = withoutColours(text.Fit(output, maxOutput))
	}
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

// withoutColours keeps a colour from hiding a message from the search, and a secret from the redactor.
func withoutColours(output string) string {
	if !strings.Contains(output, "\x1b[") {
		return output
	}
	return colours().ReplaceAllString(output, "")
}

// noteShown finds lessons wherever an agent or a hook's note keeps them.
func (c *Conversation) noteShown(entry []byte) {
	const heading = "## Lesson: "
	if !bytes.Contains(entry, []byte(heading)) {
		return
	}
	record := gjson.ParseBytes(entry)
	at := field(record, "timestamp", "time").Time()
	var visit func(value gjson.Result)
	visit = func(value gjson.Result) {
		if value.IsObject() || value.IsArray() {
			for inner := range value.Values() {
				visit(inner)
			}
		}
		for _, lesson := range strings.Split(value.Str, heading)[1:] {
			c.Shown = append(c.Shown, Shown{Summary: strings.Clone(text.FirstLine(lesson)), Time: at})
		}
	}
	visit(record)
}

// Writes reports whether a step changed files with a file tool.
func (s *Step) Writes() bool { return conversation.WritesFiles(s.Tool) && !s.Failed }
