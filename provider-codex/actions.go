package codex

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/patch"
	"github.com/tidwall/gjson"
)

// action is what a tool really did. In code mode the model's own call holds only a script.
type action struct {
	call agent.Call
	item gjson.Result
}

// parseAction reads the payload of an event_msg row, if it reports a finished call.
func parseAction(payload gjson.Result) (action, bool) {
	item := payload.Get("item")
	if payload.Get("type").Str != "item_completed" {
		item = payload // Older rollouts have an event for each kind.
	}
	var call agent.Call
	switch item.Get("type").Str {
	case "CommandExecution", "exec_command_end":
		call = agent.Call{Kind: agent.ShellCall, Tool: shellTool, Canonical: shellTool, Dir: localPath(item.Get("cwd").Str)}
		call.Command = commandLine(item.Get("command"))
		call.Failed = item.Get("exit_code").Int() != 0
	case "FileChange", "patch_apply_end":
		call = agent.Call{Tool: patchTool, Failed: item.Get("success").Type == gjson.False}
		setEdits(&call, changedFiles(item.Get("changes")))
	case "ImageView":
		call = agent.Call{Kind: agent.ReadCall, Tool: imageTool, Canonical: "Read", Path: localPath(item.Get("path").Str)}
	default:
		return action{}, false
	}
	status := item.Get("status").Str
	call.ID = cmp.Or(item.Get("id").Str, item.Get("call_id").Str)
	call.Failed = call.Failed || status == "failed"
	call.Refused = status == "declined"
	return action{call, item}, call.ID != "" && item.Get("source").Str != "user_shell"
}

// commandLine returns the script of [shell, -c, script], and otherwise the words.
func commandLine(argv gjson.Result) string {
	var words []string
	for _, word := range argv.Array() {
		words = append(words, word.Str)
	}
	if n := len(words); n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, words[n-2]) {
		return words[n-1]
	}
	return strings.Join(words, " ")
}

func localPath(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Scheme != "file" {
		return location
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(parsed.Path)
}

func changedFiles(changes gjson.Result) []agent.FileEdit {
	var edits []agent.FileEdit
	for path, change := range changes.All() {
		edit := agent.FileEdit{Path: localPath(path.Str), MoveTo: localPath(change.Get("move_path").Str)}
		switch change.Get("type").Str {
		case "add":
			edit.Content = native.Optional(change.Get("content"))
		case "delete":
			edit.Delete = true
		default:
			// A unified diff has the hunks of a patch.
			edit.Replacements = patch.Parse("*** Update File: file\n"+change.Get("unified_diff").Str, "")[0].Replacements
		}
		edits = append(edits, edit)
	}
	slices.SortFunc(edits, func(a, b agent.FileEdit) int { return strings.Compare(a.Path, b.Path) })
	return edits
}

// reads returns the files that a command printed, by Codex's own parse of it.
func (a action) reads() []string {
	var paths []string
	for _, step := range a.item.Get("parsed_cmd").Array() {
		if step.Get("type").Str == "read" {
			paths = append(paths, native.Abs(a.call.Dir, step.Get("path").Str))
		}
	}
	return paths
}

// Calls lists failed patches too, since one may have written its first files.
func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	var ran native.Timeline
	visit := func(row gjson.Result) {
		at := native.Time(row.Get("timestamp"))
		if at.Before(since.Truncate(time.Millisecond)) || row.Get("type").Str != "event_msg" {
			return
		}
		if done, ok := parseAction(row.Get("payload")); ok && done.call.Writes() {
			ran.Add(at, done.call)
		}
	}
	for _, source := range rollouts(transcript.Sources) {
		var err error
		if strings.HasSuffix(source.Name, compressedSuffix) {
			err = eachRow(context.Background(), source, &agent.Summary{}, func(_ []byte, row gjson.Result) error { visit(row); return nil })
		} else {
			err = native.Since(source.Path, since, visit)
		}
		if err != nil {
			return nil, err
		}
	}
	return ran.Calls(), nil
}
