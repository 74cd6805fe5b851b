package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

const payloadVersion = 1

// Decode reads a payload of bridge.ts. What a call does is for the provider to
// fill in, from the tool's name and the input that is returned.
func Decode(payload []byte) (event agent.Event, input gjson.Result, err error) {
	record, err := native.Parse(payload)
	if err != nil {
		return event, input, err
	}
	version := int64(0)
	for key, value := range record.ForEach {
		switch key.Str {
		case "version":
			version = value.Int()
		case "call":
			event.Call, input = decodeCall(value)
		default:
			setField(&event, key.Str, value)
		}
	}
	event.Kind = kindOf(event.Name)
	event.Cwd = event.Home
	switch {
	case version > payloadVersion:
		return agent.Event{}, input, fmt.Errorf("the plugin sends version %d payloads: upgrade Trace", version)
	case event.Kind == agent.Ignored:
		return agent.Event{Name: event.Name}, gjson.Result{}, nil
	case event.Session == "":
		return agent.Event{}, input, errors.New("the payload names no session")
	}
	return event, input, nil
}

func setField(event *agent.Event, name string, value gjson.Result) {
	switch name {
	case "event":
		event.Name = value.Str
	case "session":
		event.Session = value.Str
	case "subagent":
		event.Subagent = value.Str
	case "home":
		event.Home = value.Str
	case "transcript":
		event.Transcript = value.Str
	case "model":
		event.Model = value.Str
	case "agentVersion":
		event.Version = value.Str
	case "start":
		event.Start = agent.StartReason(value.Str)
	case "prompt":
		event.Prompt = value.Str
	case "finished":
		for _, id := range value.Array() {
			event.Finished = append(event.Finished, id.Str)
		}
	case "keep":
		for _, record := range value.Array() {
			if record.IsObject() {
				event.Keep = append(event.Keep, json.RawMessage(native.OneLine(record.Raw)))
			}
		}
	}
}

func decodeCall(call gjson.Result) (agent.Call, gjson.Result) {
	return agent.Call{
		ID:         call.Get("id").Str,
		Tool:       call.Get("tool").Str,
		Failed:     call.Get("failed").Bool(),
		Background: call.Get("background").Bool(),
		SkillDir:   call.Get("skillDir").Str,
		Duration:   time.Duration(call.Get("durationMs").Int()) * time.Millisecond,
	}, call.Get("input")
}

func kindOf(name string) agent.EventKind {
	switch kind := agent.EventKind(name); kind {
	case agent.SessionStart, agent.Prompt, agent.BeforeTool, agent.AfterTool, agent.SubagentStart,
		agent.SubagentEnd, agent.BeforeCompact, agent.TurnEnd, agent.SessionEnd, agent.Update:
		return kind
	}
	return agent.Ignored
}

// Encode returns the reply that bridge.ts reads, or nil when there is nothing to say.
func Encode(event agent.Event, reply agent.Reply) []byte {
	if event.Kind != agent.BeforeTool {
		reply.Deny = ""
	}
	if event.Kind == agent.Ignored || reply == (agent.Reply{}) {
		return nil
	}
	out, _ := agent.Marshal(struct { // Strings always encode.
		Notice  string `json:"notice,omitempty"`
		Context string `json:"context,omitempty"`
		Deny    string `json:"deny,omitempty"`
	}{reply.Notice, reply.Context, reply.Deny})
	return out
}
