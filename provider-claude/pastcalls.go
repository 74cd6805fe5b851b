package claude

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// PastCalls lists the calls that have a result, but for those that a fork copied and file calls that failed.
func (provider) PastCalls(ctx context.Context, transcript agent.Transcript) ([]agent.PastCall, error) {
	list := pastList{asked: map[string]agent.PastCall{}, done: map[string]bool{}}
	for _, source := range conversations(transcript.Sources) {
		if err := eachRowWith(ctx, source, `"tool_use`, list.visit); err != nil {
			return nil, err
		}
	}
	start := forkPoint(ctx, transcript)
	ran := slices.DeleteFunc(list.ran, func(call agent.PastCall) bool { return call.Asked.IsZero() || call.Asked.Before(start) })
	slices.SortStableFunc(ran, func(a, b agent.PastCall) int { return a.Asked.Compare(b.Asked) })
	return ran, nil
}

type pastList struct {
	asked map[string]agent.PastCall
	done  map[string]bool
	ran   []agent.PastCall
}

func (l *pastList) visit(row row, record gjson.Result) {
	if row.kind == "progress" {
		// Older versions keep a subagent's rows inside their parent's.
		inner := parseRow(record.Get("data.message"))
		inner.cwd = cmp.Or(inner.cwd, row.cwd)
		inner.at = cmp.Or(inner.at, row.at)
		row = inner
	}
	for _, block := range blocks(row.message.Get("content")) {
		switch block.Get("type").Str {
		case agent.ToolUseBlock:
			id := native.Keep(block.Get("id"))
			call := newCall(id, block.Get("name").Str, block.Get("input"), row.cwd)
			if (call.Kind == agent.FileCall || call.Kind == agent.ShellCall) && !l.done[id] {
				l.asked[id] = agent.PastCall{Call: call, Asked: row.at, Asker: native.Keep(row.message.Get("model"))}
			}
		case agent.ToolResultBlock:
			l.result(row, block)
		}
	}
}

func (l *pastList) result(row row, block gjson.Result) {
	call, known := l.asked[block.Get("tool_use_id").Str]
	if !known {
		return
	}
	delete(l.asked, call.ID)
	l.done[call.ID] = true
	text := cmp.Or(block.Get("content").Str, block.Get("content.0.text").Str)
	call.Failed = block.Get("is_error").Bool()
	if call.Failed && (call.Kind == agent.FileCall || !strings.HasPrefix(text, "Exit code ")) {
		return
	}
	addOutcome(&call.Call, row.result)
	// A subagent's result has only the text. A null originalFile can also mean a large file.
	call.Created = row.result.Get("type").Str == "create" || strings.HasPrefix(text, "File created successfully")
	if call.Kind == agent.FileCall && call.Edits[0].Original == nil {
		call.Hunks = hunksOf(row.result.Get("structuredPatch"))
	}
	l.ran = append(l.ran, call)
}

func hunksOf(patch gjson.Result) []agent.Hunk {
	var hunks []agent.Hunk
	for _, part := range patch.Array() {
		hunk := agent.Hunk{OldStart: int(part.Get("oldStart").Int())}
		for _, line := range part.Get("lines").Array() {
			if strings.IndexAny(line.Str, " -+") == 0 {
				hunk.Lines = append(hunk.Lines, line.Str)
			}
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}
