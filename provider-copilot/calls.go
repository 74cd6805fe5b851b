package copilot

import (
	"cmp"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// pending follows the calls of one log from their requests to their results.
type pending struct {
	inEditor bool
	cwd      string
	calls    map[string]agent.Call // by the log's id
}

func newPending(log agent.Source, session agent.Session) *pending {
	return &pending{inEditor: log.Name == editorLog, cwd: session.Home, calls: map[string]agent.Call{}}
}

// moveTo takes the working folder from a record that names one.
func (p *pending) moveTo(data gjson.Result) {
	p.cwd = cmp.Or(native.Keep(data.Get("context.cwd")), p.cwd)
}

// ask returns a requested call with the id that its hooks give it.
func (p *pending) ask(request gjson.Result) agent.Call {
	logged := request.Get("toolCallId").Str
	id := ""
	if p.inEditor {
		id = logged
	}
	call := newCall(id, cmp.Or(request.Get("name").Str, "unknown"), request.Get("arguments"), p.cwd)
	p.calls[logged] = call
	return call
}

// answer returns the call that a result belongs to.
func (p *pending) answer(result gjson.Result) (agent.Call, bool) {
	logged := result.Get("toolCallId").Str
	call, asked := p.calls[logged]
	delete(p.calls, logged)
	addOutcome(&call, result.Get("result.content").Str)
	return call, asked
}

// Calls lists what succeeded, which includes a command that exited with an error.
func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	log, found := findLog(transcript.Sources)
	if !found {
		return nil, nil
	}
	var ran []agent.Call
	asked := newPending(log, transcript.Session)
	// A request lies before its result by however long the person took to allow it.
	err := native.Since(log.Path, since.Add(-time.Hour), func(record gjson.Result) {
		data := record.Get("data")
		switch record.Get("type").Str {
		case "session.start", "session.resume":
			asked.moveTo(data)
		case "assistant.message":
			for _, request := range data.Get("toolRequests").Array() {
				asked.ask(request)
			}
		case "tool.execution_complete":
			call, _ := asked.answer(data)
			if call.Writes() && data.Get("success").Bool() && !native.Time(record.Get("timestamp")).Before(since) {
				ran = append(ran, call)
			}
		}
	})
	return ran, err
}
