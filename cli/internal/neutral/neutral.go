// Package neutral is the provider for any agent that reports through `trace-hook event`.
//
// The events are also the transcript: each is kept as it came, with its time.
package neutral

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/plugin"
)

type provider struct {
	name string
	now  time.Time // for an event without a time
}

// New returns the provider that reads the sessions of the named agent.
func New(name string) agent.Provider { return provider{name: name} }

// Sender returns the provider of the agent that sent an event just now, or why the event is refused.
func Sender(payload []byte, now time.Time) (agent.Provider, error) {
	e, err := parse(payload)
	return provider{name: e.Agent, now: now}, err
}

func (p provider) Info() agent.Info {
	return agent.Info{Name: p.name, Title: p.name, ContextLimit: plugin.ContextLimit}
}

// Settings has none: whoever writes an adapter installs it.
func (provider) Settings(agent.Options) []agent.SettingsFile { return nil }

func (provider) Launch(agent.LaunchRequest) (agent.Launch, error) {
	return agent.Launch{}, errors.New("an agent that reports through trace-hook event cannot be wrapped")
}

func (provider) Locate(agent.Session, tracecore.Env) ([]agent.Source, error) { return nil, nil }

func (p provider) Decode(payload []byte, _ tracecore.Env) (agent.Event, error) {
	e, err := parse(payload)
	if err != nil {
		return agent.Event{}, err
	}
	e.Time = cmp.Or(e.Time, p.now).UTC()
	kept, err := agent.Marshal(e)
	out := agent.Event{
		Kind:     e.moment(),
		Name:     e.Kind,
		Session:  e.Session,
		Subagent: e.Subagent,
		Cwd:      e.Cwd,
		Model:    e.Model,
		Version:  e.AgentVersion,
		Keep:     []json.RawMessage{kept},
	}
	switch out.Kind {
	case agent.SessionStart:
		out.Start = agent.Startup
	case agent.Prompt:
		out.Prompt = e.Text
	case agent.BeforeTool, agent.AfterTool:
		out.Call = e.Call.translate(e.Cwd)
	}
	return out, err
}

func (e event) moment() agent.EventKind {
	inSubagent := e.Subagent != ""
	ends := e.Kind == turnEnd || e.Kind == sessionEnd
	switch {
	case e.Kind == toolStart:
		return agent.BeforeTool
	case e.Kind == toolEnd:
		return agent.AfterTool
	case inSubagent && e.Kind == sessionStart:
		return agent.SubagentStart
	case inSubagent && ends:
		return agent.SubagentEnd
	case inSubagent, e.Kind == reply, e.Kind == usage:
		return agent.Update
	}
	return agent.EventKind(e.Kind) // The others have the same names.
}

func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	return plugin.Encode(event, reply)
}
