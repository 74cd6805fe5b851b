package claude

import (
	"cmp"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Calls lists the calls that have a result, since only that tells one that ran
// from one that was refused. Refused ones are marked, not left out: a person's
// own "!" command looks like the agent's, and must not pass for such a call.
func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	var ran native.Timeline
	for _, source := range conversations(transcript.Sources) {
		// A call can wait long for its turn, so its request may lie further back than its result.
		var list callList
		for _, from := range []time.Time{since, since.Add(-time.Hour), {}} {
			list = callList{since: since.Truncate(time.Second), asked: map[string]request{}}
			if err := native.Since(source.Path, from, list.visit); err != nil {
				return nil, err
			}
			if !list.orphans {
				break
			}
		}
		ran = append(ran, list.ran...)
	}
	return ran.Calls(), nil
}

type callList struct {
	since   time.Time
	asked   map[string]request
	ran     native.Timeline
	orphans bool // a result came without its request
}

// request is a call as the transcript has it. Most lie before the time that is asked for, and are never decoded.
type request struct {
	block gjson.Result
	cwd   string
}

func (l *callList) visit(record gjson.Result) {
	row := parseRow(record)
	if row.kind != agent.User && row.kind != agent.Assistant {
		return
	}
	for _, block := range blocks(row.message.Get("content")) {
		switch block.Get("type").Str {
		case agent.ToolUseBlock:
			l.asked[block.Get("id").Str] = request{block: block, cwd: row.cwd}
		case agent.ToolResultBlock:
			l.result(row, block)
		}
	}
}

// showsThatItRan reads an error result. That of an interruption starts with the same words as a refusal.
func showsThatItRan(text string) bool {
	if strings.HasPrefix(text, "The user doesn't want") {
		return strings.Contains(text, "stopped while running")
	}
	return strings.HasPrefix(text, "Exit code ") || strings.HasPrefix(text, "Command timed out") || strings.Contains(text, "[Request interrupted by user")
}

func (l *callList) result(row row, block gjson.Result) {
	id := block.Get("tool_use_id").Str
	asked, known := l.asked[id]
	delete(l.asked, id)
	if row.at.Before(l.since) {
		return
	}
	if !known {
		l.orphans = true
		return
	}
	call := newCall(id, asked.block.Get("name").Str, asked.block.Get("input"), asked.cwd)
	call.Failed = block.Get("is_error").Bool()
	text := cmp.Or(block.Get("content").Str, block.Get("content.0.text").Str)
	ran := row.permitted || showsThatItRan(text)
	// A file tool that fails has written nothing.
	call.Refused = call.Failed && (call.Kind == agent.FileCall || !ran)
	if call.Writes() {
		addOutcome(&call, row.result)
		l.ran.Add(row.at, call)
	}
}
