package project

import (
	"context"
	"fmt"
	"sync"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/past"
)

// KeepSessions stores redacted copies of sessions that no hook saw, so that they outlive their transcripts.
// One that cannot be read costs a warning.
func (p *Project) KeepSessions(ctx context.Context, sessions []past.Session) error {
	redactor, err := p.redactor()
	if err != nil {
		return err
	}
	progress := p.start("Keeping sessions")
	defer progress.Done()
	var lock sync.Mutex
	done := 0
	past.Each(ctx, len(sessions), func(n int) {
		err := session.Import(ctx, p.Workspace, sessions[n], sessionRedactor{redactor})
		lock.Lock()
		defer lock.Unlock()
		if err != nil && ctx.Err() == nil {
			p.warn(fmt.Sprintf("session %s could not be kept: %v", sessions[n].ID, err))
		}
		done++
		progress.Set(done)
	})
	return ctx.Err()
}
