package recording

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// Unsaved is what only a clone's private state holds.
type Unsaved struct {
	// Sessions have no stored evidence, or have commits that it lacks.
	Sessions []string
	// Uncommitted are the sessions that own lines which no commit has yet.
	Uncommitted []string
}

// Any reports whether deleting the private state would lose something.
func (u Unsaved) Any() bool { return len(u.Sessions)+len(u.Uncommitted) > 0 }

// FindUnsaved first gives the commits that the hooks missed their records, which outlive the private state.
func FindUnsaved(ctx context.Context, w workspace.Workspace, now func() time.Time) (Unsaved, error) {
	sessions, listErr := w.Sessions()
	if len(sessions) == 0 {
		return Unsaved{}, listErr
	}
	checkpointErr := Checkpoint(ctx, w, now)
	uncommitted, journalErr := attribution.Prune(ctx, w, now())
	unpushed, pushErr := unpushedSessions(ctx, w)
	due := Due(w)
	unsaved := Unsaved{Uncommitted: uncommitted}
	for _, session := range sessions {
		_, err := os.Stat(w.EvidenceDir(session.ID))
		if err != nil || unpushed[session.ID] || slices.Contains(due, session.ID) {
			unsaved.Sessions = append(unsaved.Sessions, session.ID)
		}
	}
	return unsaved, errors.Join(listErr, checkpointErr, journalErr, pushErr)
}

// Interrupt notes that recording is off in a clone that keeps its journal, so that nothing written meanwhile passes for a person's.
func Interrupt(w workspace.Workspace, now time.Time) error {
	if _, err := os.Stat(w.Journal().Dir); err != nil {
		return nil
	}
	return attribution.NoteUnrecorded(w, record.ReasonDisabled, now)
}

// TakeUp settles what happened while recording was off, in a clone that has kept its journal.
func TakeUp(ctx context.Context, w workspace.Workspace, now time.Time) error {
	if _, err := os.Stat(w.Journal().Dir); err != nil {
		return nil
	}
	return errors.Join(Interrupt(w, now), attribution.RecordMissed(ctx, w))
}
