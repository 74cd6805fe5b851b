package gemini

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func tokensOf(usage gjson.Result) agent.Tokens {
	cached := usage.Get("cached").Int()
	return agent.Tokens{
		Input:     max(0, usage.Get("input").Int()-cached) + usage.Get("tool").Int(),
		Output:    usage.Get("output").Int() + usage.Get("thoughts").Int(),
		CacheRead: cached,
	}
}

// Usage needs one pass where Read needs two, as it keeps nothing of a message but its counts.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	b := bill{places: map[string]int{}}
	for _, source := range chats(transcript.Sources) {
		b.stream = streamOf(source)
		b.counted = nil
		clear(b.places)
		var err error
		if filepath.Ext(source.Name) == ".json" {
			err = eachRecord(ctx, source, &agent.Summary{}, b.record)
		} else {
			err = native.EachWanted(ctx, source, b.mayCount, b.record)
		}
		if err != nil {
			return nil, err
		}
	}
	return b.responses, nil
}

// bill holds the last counts of each message.
type bill struct {
	responses []agent.Response
	stream    string
	places    map[string]int // by message id
	// counted is the line of the last message with counts, without its closing brace.
	counted []byte
}

// mayCount passes over a message that is written again with only its calls added, as most are twice.
func (b *bill) mayCount(line []byte) bool {
	rest, repeats := bytes.CutPrefix(line, b.counted)
	if repeats && bytes.HasPrefix(rest, []byte(`,"toolCalls":`)) {
		return false
	}
	return bytes.Contains(line, []byte(`kens"`))
}

func (b *bill) record(line []byte, record gjson.Result) error {
	if record.Get("id").Exists() {
		b.counted = b.counted[:0]
		if b.charge(record) {
			b.counted = append(b.counted, line[:len(line)-1]...)
		}
		return nil
	}
	for _, m := range record.Get("$set.messages").Array() {
		if _, charged := b.places[m.Get("id").String()]; !charged {
			b.charge(m)
		}
	}
	return nil
}

// charge reports whether the message has counts, and names its model.
func (b *bill) charge(m gjson.Result) bool {
	usage := m.Get("tokens")
	if !usage.IsObject() || m.Get("type").Str != "gemini" {
		return false
	}
	response := agent.Response{
		Stream: b.stream, Model: native.Keep(m.Get("model")), Time: native.Time(m.Get("timestamp")),
		Tokens: tokensOf(usage), Reasoning: usage.Get("thoughts").Int(),
	}
	id := native.Keep(m.Get("id"))
	if at, charged := b.places[id]; charged {
		b.responses[at] = response
	} else {
		b.places[id] = len(b.responses)
		b.responses = append(b.responses, response)
	}
	return response.Model != ""
}
