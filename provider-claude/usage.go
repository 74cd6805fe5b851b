package claude

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// bill holds each response of a session once.
type bill struct {
	responses []agent.Response
	places    map[string]int // by id
}

// add counts a response, and those of the advisors that it consulted, which its own figures leave out.
func (b *bill) add(response agent.Response, usage gjson.Result) {
	if !usage.IsObject() || response.Model == "<synthetic>" {
		return
	}
	response.Tokens = tokensOf(usage)
	response.Fast = usage.Get("speed").Str == "fast"
	b.put(response)
	for n, step := range usage.Get("iterations").Array() {
		if step.Get("type").Str != "advisor_message" {
			continue
		}
		advice := response
		advice.Model = step.Get("model").Str
		advice.Tokens = tokensOf(step)
		advice.Fast = false
		if response.ID != "" {
			advice.ID = fmt.Sprintf("%s/advisor/%d", response.ID, n)
		}
		b.put(advice)
	}
}

// put keeps the last figures of a response: each of its blocks has a row, and the output grows.
func (b *bill) put(response agent.Response) {
	if at, seen := b.places[response.ID]; seen && response.ID != "" {
		// A copy that compaction or a subagent makes can have its usage zeroed.
		if first := &b.responses[at]; first.Stream == response.Stream && response.Tokens != (agent.Tokens{}) {
			first.Tokens = response.Tokens
			first.Fast = response.Fast
		}
		return
	}
	if b.places == nil {
		b.places = map[string]int{}
	}
	response.ID = strings.Clone(response.ID)
	response.Model = strings.Clone(response.Model)
	b.places[response.ID] = len(b.responses)
	b.responses = append(b.responses, response)
}

func tokensOf(usage gjson.Result) agent.Tokens {
	written := usage.Get("cache_creation_input_tokens").Int()
	split := usage.Get("cache_creation")
	forAnHour := split.Get("ephemeral_1h_input_tokens").Int()
	return agent.Tokens{
		Input:        usage.Get("input_tokens").Int(),
		Output:       usage.Get("output_tokens").Int(),
		CacheRead:    usage.Get("cache_read_input_tokens").Int(),
		CacheWrite:   max(written-forAnHour, split.Get("ephemeral_5m_input_tokens").Int()),
		CacheWrite1h: forAnHour,
	}
}

// addRow bills an assistant's row.
func (b *bill) addRow(stream string, row row) {
	response := agent.Response{Stream: stream, Time: row.at}
	var usage gjson.Result
	for key, value := range row.message.All() {
		switch key.Str {
		case "id":
			response.ID = value.Str
		case "model":
			response.Model = value.Str
		case "usage":
			usage = value
		}
	}
	b.add(response, usage)
}

// Usage parses only the rows that can hold any, which are a small part of a transcript.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	var r reader
	for _, source := range conversations(transcript.Sources) {
		err := eachRowWith(ctx, source, `usage"`, func(row row, _ gjson.Result) {
			if row.kind == agent.Assistant {
				r.bill.addRow(streamOf(source), row)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	inConversation := len(r.bill.responses)
	for _, source := range native.Named(transcript.Sources, subagentPrefix, requestsSuffix) {
		if err := r.sideRequests(ctx, source); err != nil {
			return nil, err
		}
	}
	r.forkPoint = forkPoint(ctx, transcript)
	for n, response := range r.bill.responses {
		r.bill.responses[n].Copied = r.inherited(response.Time)
		r.bill.responses[n].Extra = n >= inConversation
	}
	return r.bill.responses, nil
}

// eachRowWith visits the rows that hold a text. A line can hold several rows, or a torn one.
func eachRowWith(ctx context.Context, source agent.Source, text string, visit func(row, gjson.Result)) error {
	file, err := os.Open(source.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	lines := files.NewLines(file)
	wanted := []byte(text)
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, files.ErrLineTooLong):
			continue
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case !bytes.Contains(line, wanted):
			continue
		}
		visitWhole := func(record gjson.Result) bool {
			if record.IsObject() && strings.HasSuffix(record.Raw, "}") {
				visit(parseRow(record), record)
			}
			return true
		}
		// Finding where each object ends costs one more pass, and few lines need it.
		if bytes.Contains(line, []byte(`}{"`)) {
			gjson.ForEachLine(string(line), visitWhole)
		} else {
			visitWhole(gjson.Result{Type: gjson.JSON, Raw: string(line)})
		}
	}
}
