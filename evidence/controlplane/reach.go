package controlplane

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/trace/trace/evidence/controlplane/internal/program"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	defaultReach = 20 * time.Second
	// slowAnswer is the least that is worth remembering.
	slowAnswer = 1500 * time.Millisecond
)

// reach returns what would stop every upload. It comes first because the
// attestation commands retry an unreachable server for minutes, in silence.
func reach(ctx context.Context, ws workspace.Workspace, options Options) error {
	// A server that was slow last time gets longer, or no push could ever reach it.
	memo := ws.Private("slow-control-plane")
	text, _ := os.ReadFile(memo)
	last, _ := time.ParseDuration(string(text))
	limit := max(cmp.Or(options.Reach, options.Timeout, defaultReach), 2*last)

	start := time.Now()
	err := program.Describe(ctx, ws.Env, ws.Root, limit)
	took := time.Since(start)
	if err == nil && took >= slowAnswer {
		_ = files.WriteAtomic(memo, []byte(took.String()), files.PrivateFile) // It only tunes a limit.
	} else {
		_ = os.Remove(memo)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the control plane did not answer in time: check the network, or run trace sync, which waits longer than a push")
	case program.StopsAll(err):
		return err
	}
	return nil
}
