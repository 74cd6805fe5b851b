package qwen

import (
	"context"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Usage marks as extra every request that is no reply in the main chat.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	r := reader{Writer: native.Writer{Summary: &agent.Summary{}}}
	wanted := native.Holding(`Metadata"`, `.api_response"`)
	for _, chat := range chats(transcript.Sources) {
		r.stream = streamOf(chat)
		if r.stream != agent.MainStream {
			_, r.model = describeSubagent(transcript.Sources, r.stream)
		}
		err := native.EachWanted(ctx, chat, wanted, func(_ []byte, record gjson.Result) error {
			r.charge(record)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	replies := map[agent.Tokens]int{}
	for _, reply := range r.fromMessages {
		if reply.Stream == agent.MainStream {
			replies[reply.Tokens]++
		}
	}
	responses := r.responses()
	for n, response := range responses {
		responses[n].Extra = replies[response.Tokens] <= 0
		replies[response.Tokens]--
	}
	return responses, nil
}
