package copilot

import (
	"cmp"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// The CLI writes its log late. A model that answers sooner makes the hook wait, for half a second at most.
const (
	logTries = 25
	logPause = 20 * time.Millisecond
)

// latestModel reads the log, because no payload names the model.
func latestModel(event agent.Event) string {
	model, behind := loggedModel(event)
	for try := 0; behind && try < logTries; try++ {
		time.Sleep(logPause)
		model, behind = loggedModel(event)
	}
	return model
}

// loggedModel also tells whether the log has yet to reach the prompt of a resumed session, which may use another model.
func loggedModel(event agent.Event) (model string, behind bool) {
	prompted := false
	model = native.Latest(event.Transcript, func(record gjson.Result) string {
		if record.Get("agentId").Str != event.Subagent {
			return ""
		}
		switch record.Get("type").Str {
		case "user.message":
			prompted = true
		case "session.shutdown", "session.resume":
			behind = !prompted
		}
		data := record.Get("data")
		return cmp.Or(data.Get("model").Str, data.Get("newModel").Str, data.Get("selectedModel").Str)
	})
	return model, behind
}
