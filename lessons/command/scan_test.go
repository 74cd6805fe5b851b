package command_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/agent"
)

func said(text string) string {
	return encode(fields{"type": "assistant", "message": fields{"content": text}}) + "\n"
}

var tagged = said("#lesson\ntool: Bash\ntrigger: git stash -k\nproblem: the stash with key hush lost new files\nfix: pass the flag that includes untracked ones whenever they must be set aside\ntags: tool:git\n#/lesson")

const (
	called = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make"}}]}}` + "\n"
	failed = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","is_error":true,"content":"make: command not found"}]}}` + "\n"
	mended = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"2","name":"Bash","input":{"command":"mise exec make"}}]}}` + "\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"2","content":"built"}]}}` + "\n"
)

func TestScanIsIncremental(t *testing.T) {
	d := newDesk(t)
	d.Write("logs/a.jsonl", called+failed+tagged[:40])
	assert.Contains(t, d.run(0, "scan", "logs"), "0 new")
	d.Write("logs/a.jsonl", called+failed+tagged+mended)
	assert.Contains(t, d.run(0, "scan", "logs", "--dry-run", "--tier2-only"), "1 new")
	assert.Contains(t, d.run(0, "scan", "logs"), "2 new", "the torn line and the failure survive")
	assert.Contains(t, d.run(0, "scan", "logs"), "Read 0 sources, 1 unchanged")
	assert.Contains(t, d.run(0, "scan", "logs", "--full"), "0 new candidates, 0 repeats")
	assert.Equal(t, "{}", d.call("s", "git stash -k"), "nothing mined is active")

	d.Write("logs/b.jsonl", tagged)
	require.NoError(t, os.WriteFile(filepath.Join(d.data, "scan-state.json"), []byte("{"), 0o600))
	assert.Empty(t, d.run(0, "scan", "--auto", "logs/b.jsonl"))
	top := d.stored()[0]
	assert.Equal(t, []any{2, 2, 5, 0.9}, []any{top.OccurrenceCount, top.SessionCount, top.Priority, top.Confidence})
	assert.Equal(t, []string{`\bgit\s+stash\s+-k\b`}, top.CommandPatterns, "the block has given the trigger")
	assert.NotContains(t, encode(top), "hush")
	assert.Regexp(t, `(?s)PASS the-stash.*PASS run-mise`, d.run(0, "review"))
	assert.Contains(t, d.run(0, "scan", "aggregate"), `"totalCandidates":2`)
	assert.Contains(t, d.run(0, "purge", "--below-conf", "0.6"), "archived  run-mise")
	d.run(0, "promote", top.Slug, "--archive", d.stored()[1].Slug+":noise")
	assert.Contains(t, d.call("s", "git stash -k"), "lost new files")
}

func TestALaterCancelArchives(t *testing.T) {
	d := newDesk(t)
	d.Write("a.jsonl", tagged)
	d.run(0, "scan", "a.jsonl")
	d.Write("a.jsonl", said("#lesson:cancel\nproblem: The stash\n#/lesson:cancel"))
	d.run(0, "scan", "a.jsonl")
	assert.Equal(t, lesson.Archived, d.stored()[0].Status)
}

func TestScanFailsClosed(t *testing.T) {
	d := newDesk(t)
	d.Write("a.jsonl", tagged)
	broken := d
	broken.host.Redact = func([]string) ([]string, error) { return nil, errors.New("no scanner") }
	assert.Contains(t, broken.run(1, "scan", "a.jsonl"), "no scanner")
	assert.Empty(t, d.stored())
	assert.Contains(t, d.run(1, "scan", "a.jsonl", "missing"), "1 new")
}

func TestScanStreamsSessionsAndRewrites(t *testing.T) {
	d := newDesk(t)
	stream := `{"type":"header","format":"trace-session-stream","version":1,"session":"s1"}` + "\n" + `{"type":"entry","stream":"main","entry":` + strings.TrimSpace(tagged) + "}\n"
	assert.Contains(t, d.input(stream).run(1, "scan", "-"), "no end record")
	d.Write("s.jsonl", stream+`{"type":"end"}`)
	assert.Contains(t, d.run(0, "scan", "s.jsonl"), "1 new")

	reads, asked := 0, []string{}
	d.host.Sessions = func() ([]command.Session, error) {
		return []command.Session{{ID: "s2", Revision: "1", Read: func(emit func(agent.Entry) error) error {
			reads++
			return emit(agent.Entry{JSON: []byte(tagged)})
		}}}, nil
	}
	d.host.Rewrites = func(since string) ([]mine.Rewrite, string, error) {
		asked = append(asked, since)
		return []mine.Rewrite{{Path: "a.go", Before: "panic(err)", After: "return err"}}, "head", nil
	}
	assert.Contains(t, d.run(0, "scan"), "1 new candidate, 1 repeat")
	assert.Contains(t, d.run(0, "scan"), "0 new")
	assert.Equal(t, []any{1, []string{"", "head"}}, []any{reads, asked})
	assert.Regexp(t, `(?s)panic\(err\).*return err`, d.run(0, "review"))
}
