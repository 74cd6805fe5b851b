package serve

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

// Actions returns what a call does: one action, or one for each file that it edits.
func Actions(call agent.Call) []*match.Action {
	tools := []string{cmp.Or(call.Canonical, call.Tool), call.Tool}
	if len(call.Edits) == 0 {
		return []*match.Action{{Tools: tools, Command: call.Command, Path: filepath.ToSlash(call.Path)}}
	}
	isPatch := strings.Contains(strings.ToLower(call.Tool), "patch")
	var actions []*match.Action
	for _, edit := range call.Edits {
		action := match.Action{Tools: tools, Path: filepath.ToSlash(edit.Path)}
		var written []string
		if edit.Content != nil {
			action.Tools, written = append(slices.Clone(tools), "Write"), []string{*edit.Content}
		}
		for _, replacement := range edit.Replacements {
			if isPatch {
				replacement.New = addedLines(replacement)
			}
			written = append(written, replacement.New)
		}
		action.Content = strings.Join(written, "\n")
		actions = append(actions, &action)
		if moved := action; edit.MoveTo != "" {
			moved.Path = filepath.ToSlash(edit.MoveTo)
			actions = append(actions, &moved)
		}
	}
	return actions
}

// addedLines leaves out a hunk's context, which the agent did not write.
func addedLines(hunk agent.Replacement) string {
	before := map[string]int{}
	for line := range strings.Lines(hunk.Old) {
		before[line]++
	}
	var added strings.Builder
	for line := range strings.Lines(hunk.New) {
		if before[line]--; before[line] < 0 {
			added.WriteString(line)
		}
	}
	return added.String()
}

// Projects returns the ids of a folder, of its counterpart in the primary checkout, and of all above them.
func Projects(cwd, root, primary string) []string {
	starts := []string{cwd, root, primary}
	if rel, ok := files.Within(root, cwd); ok && primary != "" {
		starts = append(starts, filepath.Join(primary, rel))
	}
	var ids []string
	for _, dir := range slices.Compact(starts) {
		for ; dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			ids = append(ids, lesson.ProjectID(dir))
		}
	}
	return ids
}
