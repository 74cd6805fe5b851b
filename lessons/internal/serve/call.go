package serve

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

const maxEdited = 16 << 20

// actions returns what the call does: one action, or one for each file that it edits.
func (s server) actions() []*match.Action {
	call := s.Event.Call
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
			action.Tools = append(slices.Clone(tools), "Write")
			written = []string{*edit.Content}
			if added, ok := s.asEdit(edit); ok {
				action.Tools = append(action.Tools, "Edit")
				written = []string{added}
			}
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

// asEdit returns what a Write adds, where it may stand for an edit. A guard thus
// never refuses an edit for lines that the file already has. After the call the
// old text is gone, so hints go by all of the new.
func (s server) asEdit(edit agent.FileEdit) (added string, ok bool) {
	if !s.Agent.EditsAsWrites {
		return "", false
	}
	if s.Event.Kind == agent.AfterTool {
		return *edit.Content, true
	}
	old, err := files.ReadLimited(edit.Path, maxEdited)
	return addedLines(agent.Replacement{Old: string(old), New: *edit.Content}), !errors.Is(err, fs.ErrNotExist)
}

// addedLines leaves out a hunk's context, which the agent did not write.
func addedLines(hunk agent.Replacement) string {
	before := map[string]int{}
	for line := range strings.Lines(hunk.Old) {
		before[strings.TrimRight(line, "\r\n")]++
	}
	var added strings.Builder
	for line := range strings.Lines(hunk.New) {
		bare := strings.TrimRight(line, "\r\n")
		before[bare]--
		if before[bare] < 0 {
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
