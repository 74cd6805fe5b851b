package attribution

import (
	"context"
	"strings"
)

// agentAt returns the agent that commits under an address, or "". Names and
// domains say nothing: people are called Claude and Jules, and work at these vendors.
func agentAt(address string) string {
	const gitHub = "@users.noreply.github.com"
	switch strings.ToLower(address) {
	case "noreply@anthropic.com", "41898282+claude[bot]" + gitHub:
		return "claude-code"
	case "198982749+copilot" + gitHub, "223556219+copilot" + gitHub:
		return "copilot"
	case "cursoragent@cursor.com":
		return "cursor"
	case "codex@openai.com", "noreply@openai.com":
		return "codex"
	case "158243242+devin-ai-integration[bot]" + gitHub:
		return "devin"
	case "161369871+google-labs-jules[bot]" + gitHub:
		return "jules"
	case "138933559+factory-droid[bot]" + gitHub:
		return "droid"
	case "qwen-coder@alibabacloud.com":
		return "qwen"
	case "amp@ampcode.com":
		return "amp"
	case "openhands@all-hands.dev":
		return "openhands"
	case "noreply@aider.chat", "aider@aider.chat":
		return "aider"
	}
	return ""
}

// withNames adds who vouched for each range, and the agent that is the author of an unknown one's commit.
func (v *view) withNames(ctx context.Context, ranges []Range) []Range {
	for n, r := range ranges {
		switch {
		case r.Basis == Vouched:
			ranges[n].Signer = v.inferred.Of(ctx, r.Commit)[0].Signer
		case r.Kind == Unknown && r.Commit != "":
			ranges[n].Declared = v.declarer(ctx, r.Commit)
		}
	}
	return ranges
}

func (v *view) declarer(ctx context.Context, id string) string {
	commit, err := v.Objects.Commit(ctx, id)
	if err != nil || agentAt(commit.Author.Email) == "" {
		return ""
	}
	for _, parent := range commit.Parents {
		if _, err := v.Objects.Commit(ctx, parent); err != nil {
			return "" // All older lines end up in the last commit of a shallow clone.
		}
	}
	return agentAt(commit.Author.Email)
}
