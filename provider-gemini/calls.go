package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// loggedCall is one of a message's toolCalls.
type loggedCall struct {
	call              agent.Call
	id, status, child string
	at                time.Time
	args, result      gjson.Result
}

func parseCall(raw gjson.Result, root string) loggedCall {
	fields := raw.Map()
	logged := loggedCall{
		call: newCall(cmp.Or(fields["name"].Str, "unknown"), fields["args"], root),
		id:   fields["id"].Str, status: fields["status"].Str, child: fields["agentId"].Str,
		at: native.Time(fields["timestamp"]), args: fields["args"], result: fields["result"],
	}
	logged.call.Failed = logged.status != "success"
	addOutcome(&logged.call, logged.response("output"), fields["resultDisplay"])
	return logged
}

func (c loggedCall) response(field string) string {
	return c.result.Get("0.functionResponse.response." + field).Str
}

// byUser recognises the id that a slash command gives its call.
func (c loggedCall) byUser() bool {
	return strings.HasPrefix(c.id, c.call.Tool+"-")
}

// resultMessage returns the result of a call that no later message repeats.
func (c loggedCall) resultMessage(raw gjson.Result) agent.Message {
	blocks, _ := userBlocks(c.result, nil)
	if len(blocks) != 1 || blocks[0].Type != agent.ToolResultBlock {
		blocks = agent.Blocks{{Type: agent.ToolResultBlock, Content: append(agent.Blocks{}, blocks...), IsError: c.call.Failed}}
	}
	blocks[0].ToolUseID = c.call.ID
	return agent.Message{Type: agent.User, UUID: c.id + "-result", Timestamp: c.at, Body: agent.Body{Content: blocks}, SourceEvent: json.RawMessage(raw.Raw)}
}

// refused tells a call that was denied from one that was cancelled while it ran.
func refused(raw gjson.Result) bool {
	reason := raw.Get("result.0.functionResponse.response.error").Str
	return strings.Contains(reason, "denied") || strings.Contains(reason, "did not allow")
}

// Calls lists what succeeded, which includes a command that exited with an error, and what was refused.
func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	var ran native.Timeline
	seen := map[string]bool{}
	visit := func(record gjson.Result) {
		for _, raw := range record.Get("toolCalls").Array() {
			decided := raw.Get("status").Str == "success" || refused(raw)
			if !decided || native.Time(raw.Get("timestamp")).Before(since.Truncate(time.Millisecond)) {
				continue
			}
			logged := parseCall(raw, transcript.Session.Home)
			key := record.Get("id").Str + " " + logged.id
			logged.call.Refused = refused(raw)
			if logged.call.Writes() && !seen[key] {
				seen[key] = true
				ran.Add(logged.at, logged.call)
			}
		}
	}
	for _, source := range chats(transcript.Sources) {
		var err error
		if filepath.Ext(source.Name) == ".json" {
			err = eachRecord(context.Background(), source, &agent.Summary{}, func(_ []byte, record gjson.Result) error { visit(record); return nil })
		} else {
			// A message keeps its time when it is written again, after however long a wait for permission.
			err = native.Since(source.Path, since.Add(-time.Hour), visit)
		}
		if err != nil {
			return nil, err
		}
	}
	return ran.Calls(), nil
}
