package opencode

import (
	"cmp"
	"context"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Usage leaves the text of a database's messages where it is.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	var summary agent.Summary
	x, err := indexOf(ctx, transcript, &summary, false)
	if err != nil {
		return nil, err
	}
	defer x.close()
	root := x.session(x.root)
	r := reader{Writer: native.Writer{Summary: &summary}, created: root.created(), vendors: map[string]string{}}
	for _, c := range append([]*conversation{root}, x.children()...) {
		r.stream = c.id
		if c == root {
			r.stream = agent.MainStream
		}
		if err := r.charged(ctx, c, func(message) error { return nil }); err != nil {
			return nil, err
		}
	}
	for n, response := range summary.Responses {
		summary.Responses[n].Time = cmp.Or(response.Time, r.created)
	}
	return summary.Responses, nil
}

// exportedCalls is Calls for a session that no plugin has seen.
func exportedCalls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	x, err := buildIndex(context.Background(), transcript, &agent.Summary{})
	if err != nil {
		return nil, err
	}
	defer x.close()
	var ran native.Timeline
	for _, c := range append(x.children(), x.session(x.root)) {
		dir := cmp.Or(either(c.info, "directory", "location.directory").Str, transcript.Session.Home)
		for _, p := range c.messages {
			m, err := p.read()
			if err != nil {
				return nil, err
			}
			for _, tool := range m.tools() {
				call := tool.call(dir)
				if tool.status == "completed" && call.Writes() && !tool.ended.Before(since) {
					ran.Add(tool.ended, call)
				}
			}
		}
	}
	return ran.Calls(), nil
}
