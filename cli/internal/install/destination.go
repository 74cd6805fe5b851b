package install

import (
	"cmp"
	"fmt"

	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// Destination says where a push puts the evidence, and all that leaves the machine.
func Destination(w workspace.Workspace) string {
	text := "Each git push stores redacted evidence in " + w.EvidenceRoot() + "."
	if w.Config.Storage == config.ControlPlane {
		text = fmt.Sprintf("Each git push uploads redacted evidence to the Chainloop project %q.", w.Config.Project)
	}
	clone, _ := w.Clone() // A file that does not open gives no consent.
	remote := "the git remote"
	if clone.ShareRemote != "" {
		remote += " " + clone.ShareRemote
	}
	switch {
	case w.Config.Share != config.ShareNothing:
		text += fmt.Sprintf(" It sends to %s: %s.", remote, Shared(w.Config, clone))
	case w.Config.Storage == config.ControlPlane:
	case w.SetUp.Personal() && !w.Config.Trailer:
		text += " Nothing leaves this machine."
	default:
		text += " Only session ids leave this machine, in commit messages."
	}
	if clone.RetentionDays > 0 {
		text += fmt.Sprintf(" Conversations are forgotten after day %d.", clone.RetentionDays)
	}
	return text
}

// Shared says what a clone sends to the git remote, where the repository shares.
func Shared(settings config.Config, clone workspace.Clone) string {
	what := "which lines the AI wrote"
	if settings.ShareTotals {
		what += ", each session's tokens and cost"
	}
	var text string
	switch {
	case settings.Share != config.ShareEvidence:
	case clone.ShareEvidence:
		text = "the whole redacted conversation, with tool results"
	case clone.ShareConversation:
		text = "your redacted prompts, replies and calls, without tool results"
	}
	return what + ", and " + cmp.Or(text, "no prompt or code")
}
