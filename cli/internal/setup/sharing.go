package setup

import (
	"context"
	"strings"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// The degrees of --share that have no value of their own in the config, because earlier releases would refuse one.
const (
	shareTotals       = "totals"
	shareConversation = "conversation"
)

// shareSettings turns a degree of sharing into the keys that a team commits.
func shareSettings(degree string) ([]install.Setting, error) {
	level := func(value config.Share) install.Setting {
		return install.Setting{Key: config.KeyShare, Value: string(value)}
	}
	noTotals := install.Setting{Key: config.KeyShareTotals}
	switch degree {
	case "none":
		return []install.Setting{{Key: config.KeyShare}, noTotals}, nil
	case string(config.ShareAttribution):
		return []install.Setting{level(config.ShareAttribution), noTotals}, nil
	case shareTotals:
		return []install.Setting{level(config.ShareAttribution), {Key: config.KeyShareTotals, Value: true}}, nil
	case shareConversation, string(config.ShareEvidence):
		return []install.Setting{level(config.ShareEvidence)}, nil
	}
	return nil, console.Usagef("--share takes attribution, totals, conversation, evidence or none, not %q", degree)
}

func sharing(settings config.Config, clone workspace.Clone) string {
	least := string(config.ShareAttribution)
	if settings.ShareTotals {
		least = shareTotals
	}
	switch {
	case settings.Share == config.ShareNothing:
		return "off"
	case settings.Share != config.ShareEvidence:
		return least
	case clone.ShareEvidence:
		return string(config.ShareEvidence)
	case clone.ShareConversation:
		return shareConversation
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
