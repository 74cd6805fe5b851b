package driver

import (
	"fmt"
	"strings"

	"github.com/trace/trace/e2e/agents/internal/model"
)

func changesFiles(step model.Step) bool {
	return step.Kind == model.WriteStep || step.Kind == model.EditStep || step.Kind == model.MoveStep || step.Kind == model.PatchStep
}

// patchText writes a step that changes files in the patch format of Codex and OpenCode.
func patchText(step model.Step) string {
	return "*** Begin Patch\n" + hunks(step) + "*** End Patch\n"
}

func hunks(step model.Step) string {
	switch step.Kind {
	case model.WriteStep:
		return "*** Add File: " + step.Path + "\n" + prefixed("+", step.Text)
	case model.EditStep:
		return "*** Update File: " + step.Path + "\n@@\n" + prefixed("-", step.Old) + prefixed("+", step.Text)
	case model.MoveStep:
		return "*** Update File: " + step.Path + "\n*** Move to: " + step.Text + "\n@@\n" + prefixed(" ", step.Old)
	}
	var all strings.Builder
	for _, part := range step.Steps {
		all.WriteString(hunks(part))
	}
	return all.String()
}

func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

// withoutPatches completes the dialect of an agent that has no tool for patches and moves.
func withoutPatches(dialect model.Dialect) model.Dialect {
	return func(step model.Step, request model.Request) []model.Call {
		switch step.Kind {
		case model.MoveStep:
			return dialect(model.Shell(fmt.Sprintf("mv '%s' '%s'", step.Path, step.Text)), request)
		case model.PatchStep:
			var calls []model.Call
			for _, part := range step.Steps {
				calls = append(calls, withoutPatches(dialect)(part, request)...)
			}
			return calls
		}
		return dialect(step, request)
	}
}
