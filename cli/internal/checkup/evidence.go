package checkup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/evidence/controlplane/login"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// UsableKey returns the absolute path of a key that loads, or "" for "".
func UsableKey(c console.Console, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	file = c.Path(file)
	if _, err := sign.LoadSigner(file, c.Env); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot sign: there is no key %s (ssh-keygen -t ed25519 makes one)", file)
	} else if err != nil {
		return "", fmt.Errorf("cannot sign: %w", err)
	}
	return file, nil
}

func checkSigning(c console.Console, w workspace.Workspace) []agent.Problem {
	clone, _ := w.Clone() // Consent reports a file that does not open.
	if _, err := UsableKey(c, clone.SignKey); err != nil {
		return problem(err.Error()+".", "Make the key available, or choose another with trace init --sign-key.")
	}
	return nil
}

func checkRedaction(w workspace.Workspace) []agent.Problem {
	if _, err := redaction.For(w); err != nil {
		return problem(err.Error()+".", "Until it is corrected, a push stores no evidence.")
	}
	return nil
}

// ControlPlane finds what would keep evidence from being uploaded.
func ControlPlane(ctx context.Context, w workspace.Workspace) []agent.Problem {
	if w.Config.Storage != config.ControlPlane {
		return nil
	}
	if w.Config.Project == "" {
		return problem("The config names no Chainloop project.", "Run trace init --project NAME, or trace init --local.")
	}
	if err := controlplane.TargetOf(w.Config).Check(); err != nil {
		return problem(err.Error()+".", "Run trace init with that flag; until then the sets wait on this machine.")
	}
	if _, err := w.Env.LookPath("chainloop"); err != nil {
		return problem("The chainloop CLI, which uploads the evidence, is not on PATH.", "Install it and log in; until then the sets wait on this machine.")
	}
	if warning := login.Warning(ctx, w.Env, w.Root, w.Config.Organization); warning != "" {
		return problem(warning, "Until then the sets wait on this machine.")
	}
	return nil
}
