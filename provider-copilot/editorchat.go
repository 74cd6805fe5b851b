package copilot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// The kinds of line in VS Code's log of changes to a chat.
const (
	firstState = 0
	setValue   = 1
	pushValues = 2
)

// chatRequests holds the usage of each prompt of a chat in VS Code.
type chatRequests []agent.Response

// editorResponses reads the chat that VS Code keeps beside the agent's log. It has no cache counts.
func editorResponses(ctx context.Context, sources []agent.Source, summary *agent.Summary) ([]agent.Response, error) {
	var requests chatRequests
	var err error
	changes, isLog := native.Find(sources, editorChat+".jsonl")
	whole, isDocument := native.Find(sources, editorChat+".json")
	if isLog {
		err = native.Each(ctx, changes, summary, requests.apply)
	} else if isDocument {
		requests.push(native.Document(whole.Path).Get("requests"))
	}
	return slices.DeleteFunc(requests, func(r agent.Response) bool { return r.Tokens == agent.Tokens{} }), err
}

// apply replays one change, if it concerns a request's model or result.
func (c *chatRequests) apply(_ []byte, change gjson.Result) error {
	kind := change.Get("kind")
	path := change.Get("k").Array()
	value := change.Get("v")
	switch {
	case kind.Exists() && kind.Int() == firstState:
		*c = nil
		c.push(value.Get("requests"))
	case len(path) == 0 || path[0].Str != "requests":
	case len(path) == 1 && kind.Int() == setValue:
		*c = nil
		c.push(value)
	case len(path) == 1 && kind.Int() == pushValues:
		if keep := change.Get("i"); keep.Exists() && keep.Uint() < uint64(len(*c)) {
			*c = (*c)[:keep.Uint()]
		}
		c.push(value)
	case len(path) == 3 && kind.Int() == setValue && path[1].Uint() < uint64(len(*c)):
		setMember(&(*c)[path[1].Uint()], path[2].Str, value)
	}
	return nil
}

func (c *chatRequests) push(requests gjson.Result) {
	for _, request := range requests.Array() {
		response := agent.Response{Stream: agent.MainStream, Time: native.Time(request.Get("timestamp"))}
		setMember(&response, "modelId", request.Get("modelId"))
		setMember(&response, "result", request.Get("result"))
		*c = append(*c, response)
	}
}

func setMember(response *agent.Response, member string, value gjson.Result) {
	switch member {
	case "modelId":
		response.Model = strings.TrimPrefix(native.Keep(value), "copilot/")
	case "result":
		metadata := value.Get("metadata")
		response.Model = cmp.Or(native.Keep(metadata.Get("resolvedModel")), response.Model)
		response.Tokens = agent.Tokens{Input: max(0, metadata.Get("promptTokens").Int()), Output: max(0, metadata.Get("outputTokens").Int())}
	}
}
