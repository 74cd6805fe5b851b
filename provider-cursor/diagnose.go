package cursor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
)

func knownEvent(event string) bool {
	return slices.Contains([]string{
		"sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure",
		"afterFileEdit", "beforeShellExecution", "afterShellExecution", "beforeMCPExecution", "afterMCPExecution",
		"beforeReadFile", "subagentStart", "subagentStop", "afterAgentResponse", "afterAgentThought", "stop",
		"preCompact", "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen",
	}, event)
}

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	// A missing or broken file is reported with the settings.
	for event := range hookfile.Read(filepath.Join(site.Root, hooksPath)).Get("hooks").ForEach {
		if !knownEvent(event.Str) {
			problems = append(problems, agent.Problem{
				Cause: fmt.Sprintf("%s names the event %q, and Cursor ignores the whole file if it does not know one.", hooksPath, event.Str),
				Fix:   "Correct or remove that event.",
			})
		}
	}
	if files.Resolve(site.Dir) != files.Resolve(site.Root) {
		problems = append(problems, agent.Problem{
			Cause:    "Cursor reads hooks from the root of its workspace, so it records nothing when this subfolder is the workspace.",
			Fix:      fmt.Sprintf("Open %s as the workspace.", site.Root),
			Advisory: true,
		})
	}
	return append(problems, agent.Problem{
		Cause:    "Cursor runs project hooks only in a trusted workspace, and Trace cannot see which those are.",
		Fix:      trustHint,
		Advisory: true,
	})
}
