package native

import (
	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/agent"
)

// Unlisted marks the call of a tool that may write any file, such as an MCP tool.
// The strings and numbers of its input are the text that the model gave it.
func Unlisted(call *agent.Call, input gjson.Result) {
	call.MayWrite = true
	call.Input = values(nil, input, 0)
}

func values(list []string, value gjson.Result, depth int) []string {
	const maxDepth = 16
	if !value.IsObject() && !value.IsArray() {
		if text := value.String(); text != "" {
			return append(list, text)
		}
		return list
	}
	if depth == maxDepth {
		return list
	}
	for _, item := range value.ForEach {
		list = values(list, item, depth+1)
	}
	return list
}
