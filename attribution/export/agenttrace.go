package export

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/agent"
)

type traceRecord struct {
	Version   string            `json:"version"`
	ID        string            `json:"id"`
	Timestamp string            `json:"timestamp"`
	VCS       map[string]string `json:"vcs"`
	Tool      map[string]string `json:"tool"`
	Files     []traceFile       `json:"files"`
}

type traceFile struct {
	Path          string              `json:"path"`
	Conversations []traceConversation `json:"conversations"`
}

type traceConversation struct {
	Contributor traceContributor `json:"contributor"`
	Ranges      []traceRange     `json:"ranges"`
	Related     []traceRelated   `json:"related,omitempty"`
}

type traceContributor struct {
	Type  record.Kind `json:"type"`
	Model string      `json:"model_id,omitempty"`
}

type traceRange struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

type traceRelated struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// AgentTrace returns a commit's Agent Trace 0.1.0 record, on one line, unless
// the commit adds no line. The release is that of the exporting tool.
func AgentTrace(commit attribution.Commit, release string) (json.RawMessage, bool) {
	trace := traceRecord{
		Version: "0.1.0", ID: uuidOf(commit.ID), Timestamp: commit.Time.UTC().Format(time.RFC3339),
		VCS:  map[string]string{"type": "git", "revision": commit.ID},
		Tool: map[string]string{"name": "trace", "version": release},
	}
	for _, file := range commit.Record.Files {
		if len(file.Added) > 0 {
			trace.Files = append(trace.Files, traceFile{file.Path, conversations(file.Added)})
		}
	}
	if trace.Files == nil {
		return nil, false
	}
	encoded, _ := agent.Marshal(trace) // Strings and numbers always encode.
	return encoded, true
}

func conversations(spans []record.Span) []traceConversation {
	var list []traceConversation
	index := map[record.Owner]int{}
	for _, span := range spans {
		span.Call = ""
		if _, started := index[span.Owner]; !started {
			index[span.Owner] = len(list)
			conversation := traceConversation{Contributor: traceContributor{span.Kind, modelID(span.Model)}}
			if span.Kind == record.AI {
				// The format has no field for a session's id.
				conversation.Related = []traceRelated{{"session", "urn:trace:session:" + url.QueryEscape(span.Agent) + ":" + url.QueryEscape(span.Session)}}
			}
			list = append(list, conversation)
		}
		ranges := &list[index[span.Owner]].Ranges
		if last := len(*ranges) - 1; last >= 0 && (*ranges)[last].End+1 == span.Start {
			(*ranges)[last].End = span.End
		} else {
			*ranges = append(*ranges, traceRange{span.Start, span.End})
		}
	}
	return list
}

// modelID puts the vendor before a model's name. A model of no known family keeps its bare name.
func modelID(model string) string {
	const longest = 250
	for _, family := range [][2]string{
		{"claude-", "anthropic"}, {"gpt-", "openai"}, {"codex-", "openai"}, {"o1", "openai"}, {"o3", "openai"}, {"o4", "openai"},
		{"gemini-", "google"}, {"gemma-", "google"}, {"grok-", "xai"}, {"deepseek-", "deepseek"}, {"kimi-", "moonshotai"},
		{"glm-", "zai"}, {"qwen", "alibaba"}, {"mistral-", "mistral"}, {"codestral-", "mistral"}, {"devstral-", "mistral"},
	} {
		if strings.HasPrefix(model, family[0]) && !strings.Contains(model, "/") {
			model = family[1] + "/" + model
		}
	}
	if utf8.RuneCountInString(model) > longest {
		return ""
	}
	return model
}

// uuidOf derives a UUID of version 8, so that a second export gives the same id.
func uuidOf(commit string) string {
	sum := sha256.Sum256([]byte("agent-trace:" + commit))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
