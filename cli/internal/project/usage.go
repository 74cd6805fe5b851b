package project

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/prices"
)

// UsageQuery selects and groups requests.
type UsageQuery struct {
	Since time.Time
	// By is day, model, agent, repo or session.
	By   string
	Zone *time.Location
}

// Usage is what the sessions on this machine cost.
type Usage struct {
	UsageGroup
	Since  time.Time    `json:"since,omitzero"`
	By     string       `json:"by"`
	Groups []UsageGroup `json:"groups"`
}

// UsageGroup adds up some requests.
type UsageGroup struct {
	Name     string `json:"name,omitempty"`
	Sessions int    `json:"sessions"`
	// Total has the requests that ccusage counts, and Extra the others that were paid for.
	prices.Total
	// Reasoning is output that the agent reports apart. The cost has it, and Output does not.
	Reasoning int64        `json:"reasoning_tokens"`
	Extra     prices.Total `json:"extra"`

	counted map[string]bool
}

func (g *UsageGroup) add(request past.Request, price prices.Total) {
	if g.counted == nil {
		g.counted = map[string]bool{}
	}
	g.counted[request.Session.ID] = true
	g.Sessions = len(g.counted)
	if request.Extra {
		g.Extra.Add(price)
		return
	}
	price.Output -= request.Reasoning
	g.Reasoning += request.Reasoning
	g.Add(price)
}

func (g *UsageGroup) round() {
	g.CostUSD = math.Round(g.CostUSD*1e4) / 1e4
	g.Extra.CostUSD = math.Round(g.Extra.CostUSD*1e4) / 1e4
}

// ReadUsage reads every agent's transcripts. It needs no project, and writes nothing.
func ReadUsage(ctx context.Context, env tracecore.Env, query UsageQuery, progress Progress) (Usage, []string) {
	table, priceErr := prices.Load(env)
	sessions, findErr := past.Find(ctx, registry.All(), env)
	var read atomic.Int64
	requests, readErr := past.AllRequests(ctx, sessions, env, func() { progress.Set(int(read.Add(1))) })
	var warnings []string
	if priceErr != nil {
		warnings = append(warnings, priceErr.Error()+": the built-in prices are used")
	}
	for _, err := range []error{findErr, readErr} {
		if err != nil && ctx.Err() == nil {
			warnings = append(warnings, strings.Split(err.Error(), "\n")...)
		}
	}
	return query.addUp(requests, table), append(warnings, uncounted(sessions, requests)...)
}

// uncounted names the agents that have sessions here, but no token count in any.
func uncounted(sessions []past.Session, requests []past.Request) []string {
	counts := map[string]int{}
	for _, s := range sessions {
		counts[s.Agent]++
	}
	for _, request := range requests {
		delete(counts, request.Session.Agent)
	}
	var notes []string
	for _, provider := range registry.All() {
		info := provider.Info()
		if counts[info.Name] > 0 {
			notes = append(notes, fmt.Sprintf("the sessions of %s (%d) are not counted: their transcripts hold no token counts", info.Title, counts[info.Name]))
		}
	}
	return notes
}

func (q UsageQuery) addUp(requests []past.Request, table prices.Table) Usage {
	usage := Usage{Since: q.Since, By: q.By, Groups: []UsageGroup{}}
	places := map[string]int{}
	repositories := map[string]string{}
	for _, request := range requests {
		if request.Time.Before(q.Since) {
			continue
		}
		name := cmp.Or(q.nameOf(request, repositories), "(unknown)")
		if _, listed := places[name]; !listed {
			places[name] = len(usage.Groups)
			usage.Groups = append(usage.Groups, UsageGroup{Name: name})
		}
		price := table.Price(*request.Response)
		usage.Groups[places[name]].add(request, price)
		usage.add(request, price)
	}
	usage.round()
	for n := range usage.Groups {
		usage.Groups[n].round()
	}
	slices.SortFunc(usage.Groups, func(a, b UsageGroup) int {
		if q.By == "day" {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(a.Name, b.Name))
	})
	return usage
}

func (q UsageQuery) nameOf(request past.Request, repositories map[string]string) string {
	home := request.Session.Home
	switch q.By {
	case "model":
		return request.Model
	case "agent":
		return request.Session.Agent
	case "session":
		return request.Session.ID
	case "repo":
		if _, known := repositories[home]; !known && home != "" {
			checkout, _ := git.Find(home) // A folder in no repository stands for itself.
			repositories[home] = cmp.Or(checkout.Primary, home)
		}
		return repositories[home]
	}
	if request.Time.IsZero() {
		return ""
	}
	return request.Time.In(q.Zone).Format(time.DateOnly)
}

// GapOf returns what the cost of a session leaves out.
func GapOf(s session.Summary) prices.Total {
	return prices.Total{Unpriced: s.UnpricedTokens, UnpricedModels: s.UnpricedModels, Fast: s.FastTokens}
}
