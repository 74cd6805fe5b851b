package clone

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/trace/trace/attribution/internal/githook/reflog"
	"github.com/trace/trace/tracecore/workspace"
)

const beginningFile = "begun.json"

// beginning says when recording began in a clone.
type beginning struct {
	Version int   `json:"version"`
	Time    int64 `json:"time"`
	// Before lists the earlier commits that the time alone does not rule out.
	Before []string `json:"before,omitempty"`
	// guessed is set where only the first fact tells. That cannot place a commit of the same second.
	guessed bool
}

// Begin notes that recording is on in this clone, unless that is known already.
func Begin(ctx context.Context, ws workspace.Workspace) error {
	path := statePath(ws, beginningFile)
	if !ws.InGit() || exists(path) {
		return nil
	}
	begun := beginning{Version: stateVersion, Time: time.Now().Unix()}
	if first, ok := firstFact(ws); ok && first < begun.Time {
		begun.Time = first
		return workspace.WriteJSON(path, begun)
	}
	for _, gitDir := range gitDirs(ws) {
		for _, entry := range reflog.Read(ctx, ws.Git(), gitDir, wholeLog) {
			if entry.Time >= begun.Time {
				begun.Before = append(begun.Before, entry.New)
			}
		}
	}
	return errors.Join(notePendingAtInit(ctx, ws), workspace.WriteJSON(path, begun))
}

// readBeginning gives false where nothing was ever recorded.
func readBeginning(ws workspace.Workspace) (beginning, bool) {
	var begun beginning
	if workspace.ReadJSON(statePath(ws, beginningFile), stateVersion, &begun) == nil {
		return begun, true
	}
	first, ok := firstFact(ws)
	return beginning{Time: first, guessed: true}, ok
}

// covers reports whether recording was on when a commit was made.
func (b beginning) covers(commit string, when int64) bool {
	return when >= b.Time && !slices.Contains(b.Before, commit)
}

func firstFact(ws workspace.Workspace) (int64, bool) {
	facts, _, _, _ := ws.Journal().Read(nil)
	if len(facts) == 0 {
		return 0, false
	}
	return facts[0].Time.Unix(), true
}
