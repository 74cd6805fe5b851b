package qwen

import (
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// pending holds the calls that wait for their results, by id.
type pending map[string]agent.Call

// follow notes the calls that a record asks for, and returns those that it shows to have run.
func (p pending) follow(record gjson.Result) []agent.Call {
	var ran []agent.Call
	for _, part := range record.Get("message.parts").Array() {
		request := part.Get("functionCall")
		if request.IsObject() {
			call := newCall(request.Get("id").Str, request.Get("name").Str, request.Get("args"), record.Get("cwd").Str)
			p[call.ID] = call
		}
		id := part.Get("functionResponse.id").Str
		call, asked := p[id]
		if !asked || id == "" {
			continue
		}
		delete(p, id)
		response := part.Get("functionResponse.response")
		call.Failed = response.Get("error").Exists()
		// Any other error is a refusal, or a tool that wrote nothing.
		exited := call.Kind == agent.ShellCall && strings.Contains(response.Get("error").Str, "\nExit Code: ")
		if !call.Failed || exited {
			addOutcome(&call, response.Get("output").Str, record.Get("toolCallResult.resultDisplay"))
			ran = append(ran, call)
		}
	}
	return ran
}

func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	var ran native.Timeline
	for _, chat := range chats(transcript.Sources) {
		asked := pending{}
		// A request lies before its result by however long the person took to allow it.
		err := native.Since(chat.Path, since.Add(-time.Hour), func(record gjson.Result) {
			at := native.Time(record.Get("timestamp"))
			for _, call := range asked.follow(record) {
				if call.Writes() && !at.Before(since) {
					ran.Add(at, call)
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return ran.Calls(), nil
}
