package codex

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// parseUsage makes the counts disjoint. Codex's input holds what was read from the cache or written to it.
func parseUsage(usage gjson.Result) agent.Tokens {
	read := usage.Get("cached_input_tokens").Int()
	written := usage.Get("cache_write_input_tokens").Int()
	return agent.Tokens{
		Input:      max(0, usage.Get("input_tokens").Int()-read-written),
		Output:     usage.Get("output_tokens").Int(),
		CacheRead:  read,
		CacheWrite: written,
	}
}

// counter recovers requests from the cumulative counts that are all an older
// rollout has. They repeat, and in a fork they start at the parent's total.
type counter struct {
	seen  map[agent.Tokens]bool
	total agent.Tokens
}

// next returns the usage of the request behind a token_count row, unless the row is a repeat.
func (c *counter) next(info gjson.Result) (agent.Tokens, bool) {
	total, before := parseUsage(info.Get("total_token_usage")), c.total
	if total == (agent.Tokens{}) || c.seen[total] {
		return agent.Tokens{}, false
	}
	if c.seen == nil {
		c.seen = map[agent.Tokens]bool{}
	}
	c.seen[total] = true
	c.total = total
	// The request's own figure stays right when a counter restarts or two interleave.
	if last := parseUsage(info.Get("last_token_usage")); last != (agent.Tokens{}) {
		return last, true
	}
	if total.Output < before.Output {
		return total, true
	}
	return agent.Tokens{
		Input:      max(0, total.Input-before.Input),
		Output:     total.Output - before.Output,
		CacheRead:  max(0, total.CacheRead-before.CacheRead),
		CacheWrite: max(0, total.CacheWrite-before.CacheWrite),
	}, true
}

// Usage reads as Read does, but passes over the rows that cannot change a count.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	r := reader{emit: func(agent.Entry) error { return nil }, billed: map[string]bool{}}
	for _, source := range rollouts(transcript.Sources) {
		r.enter(source, transcript.Session.Model)
		first := len(r.summary.Responses)
		var err error
		if strings.HasSuffix(source.Name, compressedSuffix) {
			err = eachRow(ctx, source, &r.summary, r.row)
		} else {
			err = native.EachWanted(ctx, source, r.mayCount, r.row)
		}
		if err != nil {
			return nil, err
		}
		branched := r.forked || r.stream != agent.MainStream
		for n := first; branched && n < len(r.summary.Responses); n++ {
			r.summary.Responses[n].Extra = r.opening.holds(r.summary.Responses[n].Time)
		}
	}
	return r.summary.Responses, nil
}

// mayCount goes by the kinds of a row and its payload, which come first in its line.
func (r *reader) mayCount(line []byte) bool {
	// Every row matters until a fork is past its copied history.
	if r.id == "" || r.copying || (r.forked && !r.answered) {
		return true
	}
	const kindsEnd = 200
	head := line[:min(len(line), kindsEnd)]
	_, kinds, _ := bytes.Cut(head, []byte(`type":"`))
	isKind := func(kind string) bool { return bytes.HasPrefix(kinds, []byte(kind)) }
	const event = `event_msg","payload":{"type":"`
	if isKind(event) {
		return isKind(event+`token_count"`) || isKind(event+`thread_settings_applied"`)
	}
	return !isKind(`response_item"`) && !isKind(`compacted"`) && !isKind(`world_state"`)
}

// burst is the token counts at the start of a rollout that follow each other within a second.
// In a fork or a subagent, ccusage takes them all for copies, also where they are not.
type burst struct {
	counts int
	last   time.Time
}

func (b *burst) add(at time.Time) {
	if b.counts == 0 || at.Sub(b.last) <= time.Second {
		b.counts++
		b.last = at
	}
}

func (b *burst) holds(at time.Time) bool { return b.counts > 1 && !at.After(b.last) }
