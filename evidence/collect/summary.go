package collect

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

type (
	pricer func(model string, tokens agent.Tokens) (usd float64, known bool)
	warner func(format string, args ...any)
)

// describe joins what the transcript tells with what the hooks told.
func describe(state workspace.Session, read agent.Summary, price pricer, warn warner) stream.Summary {
	summary := stream.Summary{
		SchemaVersion: cmp.Or(read.SchemaVersion, "v1"),
		Agent:         stream.Agent{Name: state.Agent, Version: cmp.Or(read.AgentVersion, state.AgentVersion)},
		Session: stream.Session{
			ID: state.ID, Slug: read.Slug, Mode: "coding",
			StartedAt: startOf(state, read), EndedAt: read.Ended.UTC(),
		},
		Model: models(read, state.Model),
		Usage: usage(read.Responses, price, warn),
		Tools: tools(read.Tools),
		Conversation: stream.Conversation{
			Total: read.UserMessages + read.AssistantMessages + read.OtherMessages,
			User:  read.UserMessages, Assistant: read.AssistantMessages,
		},
		Subagents: subagents(read),
	}
	if state.Wrapped {
		summary.Session.Mode = "generic"
	}
	summary.Session.DurationSeconds = max(0, int64(read.Ended.Sub(summary.Session.StartedAt)/time.Second))
	return summary
}

func startOf(state workspace.Session, read agent.Summary) time.Time {
	if read.Started.IsZero() {
		return state.FirstSeen.UTC()
	}
	return read.Started.UTC()
}

// models takes as primary the model that answered most often in the main conversation.
func models(read agent.Summary, fromHooks string) stream.Model {
	inMain := map[string]int{}
	for _, response := range read.Responses {
		count := inMain[response.Model]
		if cmp.Or(response.Stream, agent.MainStream) == agent.MainStream {
			count++
		}
		inMain[response.Model] = count
	}
	delete(inMain, "")
	model := stream.Model{Provider: read.Vendor}
	for _, name := range slices.Sorted(maps.Keys(inMain)) {
		if inMain[name] > inMain[model.Primary] {
			model.Primary = name
		}
	}
	model.Primary = cmp.Or(model.Primary, read.Model, fromHooks)
	if model.Primary != "" {
		inMain[model.Primary]++
	}
	model.Used = slices.Sorted(maps.Keys(inMain))
	return model
}

func usage(responses []agent.Response, price pricer, warn warner) *stream.Usage {
	if len(responses) == 0 {
		warn("Token usage is unknown: the session's data holds none.")
		return nil
	}
	var tokens agent.Tokens
	var cost float64
	for _, response := range responses {
		tokens = tokens.Plus(response.Tokens)
		if response.Fast {
			warn("Some requests used fast mode: the cost has them at the standard price, which is lower.")
		}
		if response.CostUSD > 0 {
			cost += response.CostUSD
		} else if usd, known := price(response.Model, response.Tokens); known {
			cost += usd
		} else if response.Tokens != (agent.Tokens{}) {
			warn("No price is known for the model %q: the cost leaves its tokens out.", response.Model)
		}
	}
	return &stream.Usage{
		Input: tokens.Input, Output: tokens.Output, Total: tokens.Input + tokens.Output,
		CacheRead: tokens.CacheRead, CacheWrite: tokens.CacheWrite + tokens.CacheWrite1h,
		CostUSD: math.Round(cost*1e4) / 1e4,
	}
}

func tools(counts map[string]int) stream.Tools {
	var used stream.Tools
	for name, count := range counts {
		used.Summary = append(used.Summary, stream.ToolCount{Name: name, Count: count})
		used.Total += count
	}
	slices.SortFunc(used.Summary, func(a, b stream.ToolCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name))
	})
	return used
}

func subagents(read agent.Summary) []stream.Subagent {
	tokens := map[string]agent.Tokens{}
	for _, response := range read.Responses {
		tokens[response.Stream] = tokens[response.Stream].Plus(response.Tokens)
	}
	var list []stream.Subagent
	for _, child := range read.Subagents {
		list = append(list, stream.Subagent{
			ID: child.ID, Type: child.Type, Description: child.Description,
			Tokens: stream.SubagentTokens{Input: tokens[child.ID].Input, Output: tokens[child.ID].Output},
		})
	}
	return list
}
