package checkup

import (
	"context"
	"strings"
	"time"

	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

func sharing(settings config.Config, clone workspace.Clone) string {
	least := string(config.ShareAttribution)
	if settings.ShareTotals {
		least = install.ShareTotals
	}
	switch {
	case settings.Share == config.ShareNothing:
		return "off"
	case settings.Share != config.ShareEvidence:
		return least
	case clone.ShareEvidence:
		return string(config.ShareEvidence)
	case clone.ShareConversation:
		return install.ShareConversation
	}
	return least + " (evidence needs your consent: trace init --share evidence)"
}

// checkGate says why this clone's pushes will fail the team's gate.
func checkGate(ctx context.Context, w workspace.Workspace, now time.Time) (problems []agent.Problem) {
	for _, finding := range team.Standing(ctx, w, now) {
		problems = append(problems, problem("Your pushes will fail trace verify: "+strings.TrimSuffix(finding.Cause, ".")+".", "To mend it: "+finding.Remedy+".")...)
	}
	return problems
}

// whyOff says what keeps a clone that has opted in from recording, or gives "".
func whyOff(w workspace.Workspace) (cause, fix string) {
	switch {
	case w.Paused():
		return "paused in this clone", "trace resume turns it on"
	case workspace.Disabled(w.Env):
		return "off in this shell, because " + workspace.DisableVariable + " is set", "unset it to record"
	}
	return "", ""
}

func checkOff(w workspace.Workspace) []agent.Problem {
	if cause, fix := whyOff(w); cause != "" {
		return note("Recording is "+cause+".", "New lines are unknown; "+fix+".")
	}
	return nil
}
