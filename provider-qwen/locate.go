package qwen

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

const (
	mainSource     = "main.jsonl"
	subagentPrefix = "subagents/agent-"
)

// Locate finds PROJECT/chats/SESSION.jsonl and the files in PROJECT/subagents/SESSION.
func (provider) Locate(session agent.Session, _ tracecore.Env) ([]agent.Source, error) {
	sources := native.Existing(agent.Source{Name: mainSource, Path: session.Transcript})
	if len(sources) == 0 {
		return nil, nil
	}
	id := strings.TrimSuffix(filepath.Base(session.Transcript), ".jsonl")
	dir := filepath.Join(filepath.Dir(filepath.Dir(session.Transcript)), "subagents", id)
	entries, _ := os.ReadDir(dir) // Most sessions have no subagent.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "agent-") {
			sources = append(sources, agent.Source{Name: "subagents/" + entry.Name(), Path: filepath.Join(dir, entry.Name())})
		}
	}
	return native.Existing(sources...), nil
}

// chats returns the main chat, then those of the subagents.
func chats(sources []agent.Source) []agent.Source {
	return append(native.Named(sources, mainSource, ""), native.Named(sources, subagentPrefix, ".jsonl")...)
}

func streamOf(chat agent.Source) string {
	if chat.Name == mainSource {
		return agent.MainStream
	}
	return strings.TrimSuffix(strings.TrimPrefix(chat.Name, subagentPrefix), ".jsonl")
}

// describeSubagent reads the file that lies beside a subagent's chat.
func describeSubagent(sources []agent.Source, id string) (subagent agent.Subagent, model string) {
	source, _ := native.Find(sources, subagentPrefix+id+".meta.json")
	meta := native.Document(source.Path)
	subagent = agent.Subagent{ID: id, Type: meta.Get("agentType").Str, Description: meta.Get("description").Str}
	return subagent, meta.Get("persistedCliFlags.model").Str
}
