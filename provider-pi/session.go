package pi

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const sessionSource = "session.jsonl"

func (provider) Locate(session agent.Session, env tracecore.Env) ([]agent.Source, error) {
	path := session.Transcript
	if path == "" && session.ID != "" {
		path = findSession(session, env)
	}
	return native.Existing(agent.Source{Name: sessionSource, Path: path}), nil
}

// findSession looks where Pi keeps the sessions of a folder by default.
func findSession(session agent.Session, env tracecore.Env) string {
	slug := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(session.Home, "/"))
	dir := filepath.Join(agentDir(env), "sessions", "--"+slug+"--")
	entries, _ := os.ReadDir(dir) // No folder means no session yet.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_"+session.ID+".jsonl") {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

// selectedBranch tells for each record whether it lies on the path from the last entry to the root.
func selectedBranch(ctx context.Context, source agent.Source) ([]bool, error) {
	const none = -1
	var parents []int
	var selected []bool
	places := map[string]int{}
	leaf := none
	err := native.Each(ctx, source, &agent.Summary{}, func(_ []byte, record gjson.Result) error {
		link := record.Get("parentId")
		parent, known := places[link.Str]
		switch {
		case link.Type == gjson.Null:
			parent = none
		case !known:
			parent = leaf // Its parent was torn: the entry before is the likeliest.
		}
		// The header, and each entry of format 1, are outside the tree.
		parents = append(parents, parent)
		selected = append(selected, !link.Exists())
		if link.Exists() {
			leaf = len(parents) - 1
			places[native.Keep(record.Get("id"))] = leaf
		}
		return nil
	})
	for place := leaf; place != none; place = parents[place] {
		selected[place] = true
	}
	return selected, err
}

// pendingCalls pairs the calls of assistant messages with their results.
type pendingCalls map[string]agent.Call

func (p pendingCalls) ask(message gjson.Result, where folders) {
	for _, block := range message.Get("content").Array() {
		if block.Get("type").Str == "toolCall" {
			call := agent.Call{ID: block.Get("id").Str, Tool: block.Get("name").Str}
			where.describe(&call, block.Get("arguments"))
			p[call.ID] = call
		}
	}
}

func (p pendingCalls) answer(result gjson.Result) (agent.Call, bool) {
	id := result.Get("toolCallId").Str
	call, ok := p[id]
	delete(p, id)
	call.Failed = result.Get("isError").Bool()
	call.Duration = time.Duration(result.Get("durationMs").Int()) * time.Millisecond
	return call, ok
}

func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	source, ok := native.Find(transcript.Sources, sessionSource)
	if !ok {
		return nil, nil
	}
	var calls []agent.Call
	where := folders{cwd: transcript.Session.Home}
	pending := pendingCalls{}
	err := native.Since(source.Path, since, func(record gjson.Result) {
		if record.Get("type").Str == "session" {
			where.cwd = record.Get("cwd").Str
		}
		message := record.Get("message")
		switch message.Get("role").Str {
		case "assistant":
			pending.ask(message, where)
		case "toolResult":
			call, known := pending.answer(message)
			// A blocked call is an error that took no time.
			call.Refused = call.Failed && !message.Get("durationMs").Exists()
			if known && call.Writes() && !native.Time(record.Get("timestamp")).Before(since) {
				calls = append(calls, call)
			}
		}
	})
	return calls, err
}
