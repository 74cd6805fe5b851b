// Package login tells at the start of a session whether its upload would fail.
// It is light enough to link into a hook.
package login

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"github.com/trace/trace/evidence/controlplane/internal/program"
	"github.com/trace/trace/tracecore"
)

// limit keeps the check, with the time to stop a hung CLI, within 2 seconds.
const limit = 1900 * time.Millisecond

// Warning returns what to tell the user, or "". A control plane that is slow
// or out of reach gives no warning.
func Warning(ctx context.Context, env tracecore.Env, dir, organization string) string {
	const effect = "Sessions will not be uploaded: "
	if err := program.CheckToken(env, organization); err != nil {
		return effect + err.Error() + "."
	}
	err := program.Describe(ctx, env, dir, limit)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return effect + "the chainloop CLI is not on PATH. Install it, or run trace init --local."
	case program.LoggedOut(err), errors.Is(err, program.ErrNoOrganization):
		return effect + err.Error() + "."
	}
	return ""
}
