package project

import (
	"context"
	"errors"
	"slices"

	"github.com/trace/trace/evidence/audit"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/workspace"
)

// Audit is what the agents did in some sessions.
type Audit struct {
	Sessions []string    `json:"sessions"`
	Rows     []audit.Row `json:"rows"`
	// Unread are the sessions that no row speaks of, and Limits what the evidence of the others lacks.
	Unread []Remark `json:"unread"`
	Limits []Remark `json:"limits"`
}

// Remark is one sentence about a session.
type Remark struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

// SessionsOf lists the sessions that added or removed lines in a range, or may have.
func (p *Project) SessionsOf(ctx context.Context, r Range) ([]string, error) {
	commits, _, err := p.RecordedCommits(ctx, r)
	var ids []string
	for _, commit := range commits {
		for _, file := range commit.Record.Files {
			for _, span := range slices.Concat(file.Added, file.Removed) {
				call, _ := span.PossibleAI()
				if call.Session != "" && !slices.Contains(ids, call.Session) {
					ids = append(ids, call.Session)
				}
			}
		}
	}
	return ids, err
}

// Audit reads sessions one at a time. With all set, it adds every other session that this clone holds.
func (p *Project) Audit(ctx context.Context, ids []string, all bool) (Audit, error) {
	if _, err := p.redactor(); err != nil {
		return Audit{}, err
	}
	if all {
		ids = slices.Concat(ids, p.sessions.IDs(ctx))
	}
	slices.Sort(ids)
	result := Audit{Sessions: []string{}, Rows: []audit.Row{}, Unread: []Remark{}, Limits: []Remark{}}
	progress := p.start("Reading sessions")
	defer progress.Done()
	for i, id := range slices.Compact(ids) {
		progress.Set(i)
		rows, limits, err := audit.Session(ctx, p.sessions.Stream, id)
		if err != nil {
			result.Unread = append(result.Unread, Remark{id, p.whyUnread(id, err)})
			continue
		}
		result.Sessions = append(result.Sessions, id)
		result.Rows = append(result.Rows, rows...)
		for _, limit := range limits {
			result.Limits = append(result.Limits, Remark{id, limit})
		}
	}
	audit.Sort(result.Rows)
	return result, ctx.Err()
}

func (p *Project) whyUnread(id string, err error) string {
	switch {
	case p.Workspace.Withheld(id) == workspace.Forgotten:
		return "it was forgotten"
	case errors.Is(err, session.ErrUnknown):
		return "this clone lacks its conversation: if its author shares it, trace sync fetches it"
	}
	return err.Error()
}
