package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/prices"
)

// addCosts gives a history the usage of its sessions, the cost of its commits, and what was spent meanwhile on no commit.
func (p *Project) addCosts(ctx context.Context, r Range, history *History) error {
	table, err := prices.Load(p.Workspace.Env)
	if err != nil {
		p.warn(err.Error() + ": the built-in prices are used")
	}
	ofRange := history.Sessions()
	span := p.periodOf(ctx, r)
	ids := ofRange
	if len(r.Paths) == 0 {
		ids = slices.Concat(ofRange, p.sessions.ActiveSince(ctx, span.from))
	}
	summaries := p.Summaries(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	ids = slices.Sorted(maps.Keys(summaries))
	work, err := p.repository.WorkOf(ctx, ids)
	if err != nil {
		return err
	}
	earlier := p.earlierCommits(ctx, r, history.History, work)
	for _, id := range ids {
		summary := summaries[id]
		if summary.Usage == nil {
			continue
		}
		bill := p.billOf(ctx, summary, table)
		bill.Work = work[id]
		_, counts := slices.BinarySearch(ofRange, id)
		if counts {
			history.Usage[id] = usageOf(summary)
		}
		for _, payment := range history.Charge(id, bill, earlier) {
			if len(r.Paths) == 0 && span.holds(cmp.Or(payment.Time, summary.Session.StartedAt)) {
				history.NoCommitUSD += payment.USD
				counts = true
			}
		}
		if counts {
			history.Gap.Add(GapOf(summary))
		}
	}
	history.NoCommitUSD = math.Round(history.NoCommitUSD*1e4) / 1e4
	return nil
}

func usageOf(s session.Summary) stats.Usage {
	u := s.Usage
	return stats.Usage{
		Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite,
		CostUSD: u.CostUSD, Unpriced: s.UnpricedTokens, Partial: GapOf(s).Partial(),
	}
}

// billOf has one payment without a time for a session of which only the total is known.
func (p *Project) billOf(ctx context.Context, summary session.Summary, table prices.Table) stats.Bill {
	spending, itemised := p.sessions.Spending(ctx, summary.Session.ID)
	if !itemised {
		return stats.Bill{Payments: []stats.Payment{{USD: summary.Usage.CostUSD}}}
	}
	bill := stats.Bill{Calls: spending.Calls}
	for _, request := range spending.Requests {
		bill.Payments = append(bill.Payments, stats.Payment{Time: request.Time, USD: table.Price(request).CostUSD})
	}
	return bill
}

// period is the time that a range covers. A zero end is open.
type period struct{ from, until time.Time }

func (p period) holds(at time.Time) bool {
	return !at.Before(p.from) && (p.until.IsZero() || at.Before(p.until))
}

// periodOf runs from the range's base to its tip, or until now if the tip is checked out.
func (p *Project) periodOf(ctx context.Context, r Range) period {
	describe := func(revs ...string) (string, time.Time) {
		line, _ := p.Workspace.Git().Line(ctx, slices.Concat([]string{"rev-list", "-1", "--timestamp"}, revs, []string{"--"})...)
		stamp, id, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64)
		return id, time.Unix(seconds+1, 0)
	}
	span := period{from: r.Since}
	if r.Base() != "" {
		// The base branch may have gone on since the range left it.
		fork, _ := p.Workspace.Git().Line(ctx, "merge-base", r.Base(), r.Tip)
		if _, at := describe(cmp.Or(fork, r.Base())); at.After(span.from) {
			span.from = at
		}
	}
	if head, _ := describe("HEAD"); head != r.Tip {
		_, span.until = describe(r.Tip)
	}
	return span
}

// earlierCommits tells the ancestors of the tip that are not in the range, as far back as any work lies.
func (p *Project) earlierCommits(ctx context.Context, r Range, history *stats.History, work map[string][]attribution.Work) func(string) bool {
	oldest := int64(math.MaxInt64)
	for _, list := range work {
		for _, w := range list {
			oldest = min(oldest, w.Time)
		}
	}
	earlier := map[string]bool{}
	if oldest < math.MaxInt64 && (r.Base() != "" || !r.Since.IsZero()) {
		ids, _ := p.Workspace.Git().Line(ctx, "rev-list", fmt.Sprintf("--since=@%d +0000", oldest), r.Tip, "--")
		for id := range strings.FieldsSeq(ids) {
			earlier[id] = true
		}
	}
	for _, commit := range history.Commits {
		delete(earlier, commit.ID)
	}
	return func(commit string) bool { return earlier[commit] }
}
