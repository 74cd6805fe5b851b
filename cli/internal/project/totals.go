package project

import (
	"context"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/stream"
)

// sharedTotals is the last store: a session is read from it only if no other has the conversation.
func (p *Project) sharedTotals() session.TotalsFrom {
	var totals map[string]stream.Summary
	return func(ctx context.Context) (_ map[string]stream.Summary, err error) {
		if totals == nil {
			totals, err = share.Totals(ctx, p.Workspace)
		}
		return totals, err
	}
}
