package agenttest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

// demo is the least provider that keeps the contract, except for the flaw that it is given.
// Its payloads are events, and its transcript's lines are messages.
type demo struct{ flaw string }

func (d demo) Info() agent.Info {
	info := agent.Info{Name: "demo", Flag: "demo", Title: "Demo", Programs: []string{"demo"}, Markers: []string{".demo"}, ContextLimit: 100}
	if d.flaw == "capital-name" {
		info.Name = "Demo"
	}
	return info
}

func (d demo) Settings(agent.Options) []agent.SettingsFile {
	set := hookfile.Set{Agent: "demo", Hooks: []hookfile.Hook{hookfile.Grouped("Pre", "", hookfile.Handler{Command: hookfile.Command("demo")})}}
	file := agent.SettingsFile{Path: ".demo/settings.json", Add: set.Add, Remove: set.Remove}
	if d.flaw == "removes-users-settings" {
		file.Remove = func([]byte) ([]byte, error) { return nil, nil }
	}
	return []agent.SettingsFile{file}
}

func (d demo) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	dir := request.Scratch
	if d.flaw == "writes-in-project" {
		dir = request.Dir
	}
	launch := agent.Launch{Args: slices.Concat(request.Args, request.Hook), Env: request.Env}
	return launch, os.WriteFile(dir+"/hooks.json", []byte("{}"), 0o600)
}

func (d demo) Decode(payload []byte, _ tracecore.Env) (event agent.Event, err error) {
	if d.flaw != "minds-bom" {
		payload = bytes.TrimLeft(payload, "\uFEFF")
	}
	err = json.Unmarshal(payload, &event)
	switch {
	case d.flaw == "relative-path":
		event.Cwd = "src"
	case d.flaw == "invents-events" && event.Session == "":
		event.Kind = agent.TurnEnd
	}
	return event, err
}

func (d demo) Encode(event agent.Event, reply agent.Reply) []byte {
	if event.Kind != agent.BeforeTool && d.flaw != "refuses-late" {
		reply.Deny = ""
	}
	if d.flaw == "grants-permission" && reply.Deny == "" {
		reply.Deny = "allow"
	}
	data, _ := json.Marshal(reply)
	return data
}

func (d demo) Locate(session agent.Session, _ tracecore.Env) ([]agent.Source, error) {
	if _, err := os.Stat(session.Transcript); err != nil && d.flaw != "lists-missing-file" {
		return nil, nil
	}
	return []agent.Source{{Name: "main.jsonl", Path: session.Transcript}}, nil
}

func (d demo) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (read agent.Summary, err error) {
	for _, source := range transcript.Sources {
		data, err := os.ReadFile(source.Path)
		if err != nil {
			return read, err
		}
		for line := range strings.Lines(string(data)) {
			var m agent.Message
			if err := json.Unmarshal([]byte(line), &m); err != nil && d.flaw == "fails-on-torn-line" {
				return read, err
			} else if err != nil || m.Type != agent.User && m.Type != agent.Assistant {
				continue
			}
			d.count(&read, m, source)
			entry, _ := agent.Marshal(m)
			if err := errors.Join(ctx.Err(), emit(agent.Entry{Stream: agent.MainStream, JSON: entry})); err != nil && d.flaw != "never-stops" {
				return read, err
			}
		}
	}
	return read, nil
}

func (d demo) count(read *agent.Summary, m agent.Message, source agent.Source) {
	read.Count(m)
	if m.Type == agent.Assistant || d.flaw == "bills-prompts" {
		read.Responses = append(read.Responses, agent.Response{Stream: agent.MainStream, Model: m.Body.Model, Tokens: agent.Tokens{Output: 10}})
	}
	if d.flaw == "depends-on-path" {
		read.Slug = source.Path
	}
}

func (d demo) Calls(transcript agent.Transcript, since time.Time) (calls []agent.Call, err error) {
	_, err = demo{}.Read(context.Background(), transcript, func(entry agent.Entry) error {
		var m agent.Message
		err := json.Unmarshal(entry.JSON, &m)
		for _, block := range m.Body.Content {
			if block.Type == agent.ToolUseBlock && (!m.Timestamp.Before(since) || d.flaw == "lists-old-calls") {
				calls = append(calls, agent.Call{ID: block.ID, Kind: agent.ShellCall})
			}
		}
		return err
	})
	return calls, err
}

func (d demo) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	if hookfile.Installed(hookfile.Read(site.Root+"/.demo/settings.json"), "demo") {
		return nil
	}
	return []agent.Problem{{Cause: "no hooks", Fix: "run trace init"}}
}
