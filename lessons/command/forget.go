package command

import (
	"context"
	"errors"

	"github.com/trace/trace/lessons/internal/scan"
	"github.com/trace/trace/lessons/internal/seen"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/tracecore/git"
)

// Forget removes the text that lessons hold of some sessions: the handoffs in the hook's
// stateDir, the mistakes that scans noted, and the candidates and archived lessons made of
// them. No scan reads those sessions again.
// Lessons that a person kept stay, and it returns their files. It uses the host's Dir and Env.
func Forget(ctx context.Context, host Host, stateDir string, sessions []string) (kept []string, err error) {
	for _, session := range sessions {
		err = errors.Join(err, seen.Forget(stateDir, session))
	}
	library := &store.Library{Paths: settings.Locate(host.Env, host.Dir), Env: host.Env}
	if library.Paths.Data == "" || len(sessions) == 0 {
		return nil, err
	}
	// A scan takes the locks in this order.
	for _, name := range []string{"scan", "store"} {
		unlock, lockErr := library.Lock(ctx, name)
		if lockErr != nil {
			return nil, errors.Join(err, lockErr)
		}
		defer unlock()
	}
	checkout, _ := git.Find(host.Dir) // Outside a repository there are no team lessons.
	library.Team = store.Team(checkout.Root, checkout.Primary)
	library.Load()
	lessons, scanErr := scan.Forget(library, sessions)
	for _, l := range lessons {
		kept = append(kept, l.File)
	}
	return kept, errors.Join(err, scanErr)
}
