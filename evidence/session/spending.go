package session

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/prices"
	"github.com/trace/trace/tracecore/workspace"
)

// Spending is when a session paid for what. It holds no text.
type Spending struct {
	Requests []agent.Response `json:"requests"`
	// Calls has the time at which the model asked for each call that can write.
	Calls map[string]time.Time `json:"calls"`
}

// Total adds up all the requests.
func (s Spending) Total(table prices.Table) prices.Total {
	var total prices.Total
	for _, request := range s.Requests {
		total.Add(table.Price(request))
	}
	return total
}

func spendingOf(ctx context.Context, provider agent.Provider, transcript agent.Transcript) (Spending, error) {
	requests, err := past.Requests(ctx, provider, transcript)
	if err != nil {
		return Spending{}, err
	}
	spending := Spending{Requests: slices.DeleteFunc(requests, func(r agent.Response) bool { return r.Copied }), Calls: map[string]time.Time{}}
	calls, err := past.Calls(ctx, provider, transcript)
	for _, call := range calls {
		spending.Calls[call.ID] = call.Asked
	}
	return spending, err
}

// spender is a holder that still has the single requests.
type spender interface {
	spending(ctx context.Context) (Spending, error)
	// modified is no earlier than the last request.
	modified() time.Time
}

// Spending returns the requests of a session, if this clone has its transcript. An evidence set has only their total.
func (r *Reader) Spending(ctx context.Context, id string) (Spending, bool) {
	for place := range r.holders(ctx, id) {
		if source, ok := place.(spender); ok {
			spending, err := source.spending(ctx)
			return spending, err == nil && len(spending.Requests) > 0
		}
	}
	return Spending{}, false
}

func (r recorded) spending(ctx context.Context) (Spending, error) {
	const version = 1
	var kept struct {
		Version     int    `json:"version"`
		Fingerprint string `json:"fingerprint"`
		Spending
	}
	path := r.session.Workspace.Private("cache", "spending", workspace.SafeName(r.session.State.ID)+".json")
	fingerprint := r.fingerprint()
	if workspace.ReadJSON(path, version, &kept) == nil && kept.Fingerprint == fingerprint {
		return kept.Spending, nil
	}
	transcript, _ := r.session.Transcript(ctx) // What was copied before still counts.
	spending, err := spendingOf(ctx, r.session.Provider, transcript)
	if err == nil {
		kept.Version = version
		kept.Fingerprint = fingerprint
		kept.Spending = spending
		_ = workspace.WriteJSON(path, kept) // It only saves time.
	}
	return spending, err
}

// noteUnpriced says what a summary's cost leaves out.
func (r *Reader) noteUnpriced(ctx context.Context, summary *Summary, place holder) {
	table := r.cache().prices
	if source, ok := place.(spender); ok {
		spending, _ := source.spending(ctx) // Reading the summary has reported any fault.
		total := spending.Total(table)
		summary.UnpricedTokens = total.Unpriced
		summary.UnpricedModels = total.UnpricedModels
		summary.FastTokens = total.Fast
		return
	}
	// A total does not say how many tokens each model had.
	for _, model := range summary.Model.Used {
		if _, known := table.Cost(model, agent.Tokens{}); !known && summary.Usage != nil {
			summary.UnpricedModels = append(summary.UnpricedModels, model)
		}
	}
	if usage := summary.Usage; usage != nil && usage.CostUSD == 0 {
		summary.UnpricedTokens = usage.Total + usage.CacheRead + usage.CacheWrite
	} else if len(summary.UnpricedModels) == len(summary.Model.Used) {
		summary.UnpricedModels = nil // The cost is the agent's own figure.
	}
}

// ActiveSince lists the sessions that ran on this machine and may have made a request since a time. It reads no transcript.
func (r *Reader) ActiveSince(ctx context.Context, since time.Time) []string {
	return slices.DeleteFunc(r.ids(ctx), func(id string) bool {
		for place := range r.holders(ctx, id) {
			if source, ok := place.(spender); ok {
				return source.modified().Before(since)
			}
		}
		return true
	})
}

func (r recorded) modified() time.Time {
	live, _ := r.session.Live() // A session without files has made no request lately.
	latest := r.session.State.FirstSeen
	for _, source := range live.Sources {
		if info, err := os.Stat(source.Path); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

func (i imported) modified() time.Time {
	info, err := os.Stat(importedPath(i.w, i.id, importedState))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
