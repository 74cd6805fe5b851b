package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

// recording holds the hook payloads and conversation rows of Claude Code
// 2.1.358, run against a scripted model. Words between at signs are filled in at replay.
//
//go:embed recording.jsonl
var recording string

// step is a hook's payload, or a row with the transcript file that it goes to.
type step struct {
	Hook fakeclaude.Fields
	File string
	Row  json.RawMessage
}

// player replays the recording in a scratch repository.
type player struct {
	*scratch
	lines  []string
	secret string
}

func newPlayer(s *scratch, secret string) *player {
	return &player{scratch: s, secret: secret, lines: strings.Split(strings.TrimSpace(recording), "\n")}
}

// turn replays one run of the agent, and returns its prompt.
func (p *player) turn() (prompt string) {
	for len(p.lines) > 0 && p.err == nil {
		next := p.next()
		if next.Row != nil {
			p.append(next.File, string(next.Row)+"\n")
			continue
		}
		event, _ := next.Hook["hook_event_name"].(string)
		id, _ := next.Hook["session_id"].(string)
		if event == "PostToolUse" {
			p.perform(next.Hook)
		}
		fatalf := func(format string, args ...any) { p.fail(fmt.Errorf(format, args...)) }
		fakeclaude.New(id, p.project, p.environment(), fatalf).Fire(event, next.Hook)
		switch event {
		case "UserPromptSubmit":
			prompt, _ = next.Hook["prompt"].(string)
		case "SessionEnd":
			return prompt
		}
	}
	return prompt
}

func (p *player) next() (next step) {
	p.now = p.now.Add(4 * time.Second)
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(bytes.Trim(quoted, `"`))
	}
	line := strings.NewReplacer(
		"@PROJECT@", inJSON(p.project),
		"@SESSIONS@", inJSON(filepath.Join(p.home, ".claude", "projects", "courier")),
		"@TIME@", p.now.UTC().Format(time.RFC3339),
		"@SECRET@", p.secret,
	).Replace(p.lines[0])
	p.lines = p.lines[1:]
	p.fail(json.Unmarshal([]byte(line), &next))
	return next
}

// perform does what the agent's tool did between its two hooks.
func (p *player) perform(hook fakeclaude.Fields) {
	input, _ := hook["tool_input"].(map[string]any)
	field := func(name string) string {
		value, _ := input[name].(string)
		return value
	}
	began := time.Now()
	switch path := field("file_path"); hook["tool_name"] {
	case "Write":
		p.write(path, field("content"))
	case "Edit":
		before, err := os.ReadFile(path)
		p.fail(err)
		p.write(path, strings.Replace(string(before), field("old_string"), field("new_string"), 1))
	case "Bash":
		p.run("sh", "-c", field("command"))
	}
	// The hook takes what was saved before the call really began for the person's.
	hook["duration_ms"] = time.Since(began).Milliseconds() + 1
}
