package export_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/export"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/gittest"
)

var (
	claude = record.Owner{Kind: record.AI, Session: "abc", Agent: "claude-code", Model: "claude-sonnet-4-5", Call: "1"}
	person = record.Owner{Kind: record.Human}
	mixed  = []record.Span{{Start: 1, End: 10, Owner: claude}, {Start: 11, End: 13, Owner: person}, {Start: 14, End: 14, Owner: claude}}
)

func commitOf(files ...record.File) attribution.Commit {
	return attribution.Commit{ID: "c0ffee", Author: "Dev", Email: "dev@example.com", Time: time.Unix(0, 0), Record: record.Record{Files: files}}
}

// The key s_2ce06946efc032 is what git-ai itself computes for "claude:abc".
func ExampleGitAINote() {
	note, _ := export.GitAINote(commitOf(record.File{Path: "src/main.go", Added: mixed}), map[string]string{"claude-code": "claude"})
	fmt.Print(string(note))
	// Output:
	// src/main.go
	//   s_2ce06946efc032::t_bfcf0b9cbe9d82 1-10,14
	// ---
	// {"schema_version":"authorship/3.0.0","base_commit_sha":"c0ffee","prompts":{},"sessions":{"s_2ce06946efc032":{"agent_id":{"tool":"claude","id":"abc","model":"claude-sonnet-4-5"},"human_author":"Dev <dev@example.com>"}}}
}

func TestGitAIPaths(t *testing.T) {
	t.Parallel()
	unfit := []string{"---", "a\nb", `a"b`, "\xff"}
	files := []record.File{{Path: "by hand", Added: mixed[1:2]}, {Path: "a\tb", Added: mixed[:1]}}
	for _, path := range unfit {
		files = append(files, record.File{Path: path, Added: mixed})
	}
	note, skipped := export.GitAINote(commitOf(files...), nil)
	assert.Regexp(t, `^"a\tb"\n  \S+ 1-10\n---\n.*"tool":"claude-code"`, string(note))
	assert.Equal(t, unfit, skipped)
	note, _ = export.GitAINote(commitOf(files[0]), nil)
	assert.Nil(t, note)
}

func TestNotesAreAddedAndKept(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		repo := gittest.New(t, "--object-format="+format)
		notes := map[string][]byte{}
		for i := range 3 {
			repo.Write("a", fmt.Sprint(i))
			notes[repo.Commit("Change")] = []byte("ours\n")
		}
		repo.Git("notes", "--ref=ai", "add", "-m", "theirs", "HEAD~1")
		for _, want := range []int{2, 0} {
			added, err := export.AddGitAINotes(t.Context(), repo.Runner(), notes)
			require.NoError(t, err)
			assert.Equal(t, want, added)
		}
		assert.Equal(t, []string{"ours", "theirs", "ours"}, strings.Fields(repo.Git("log", "--notes=ai", "--format=%N")))
		_, err := export.AddGitAINotes(t.Context(), repo.Runner(), map[string][]byte{"HEAD": nil})
		assert.ErrorContains(t, err, "full id")
	}
}

func TestAgentTrace(t *testing.T) {
	t.Parallel()
	again, other := claude, record.Owner{Kind: record.AI, Session: "x y", Agent: "pi", Model: "local"}
	again.Call = "2"
	spans := append(mixed[:3:3], record.Span{Start: 15, End: 16, Owner: again}, record.Span{Start: 17, End: 17, Owner: other})
	line, ok := export.AgentTrace(commitOf(record.File{Path: "a.go", Added: spans}, record.File{Path: "deleted"}), "1.2.3")
	require.True(t, ok)
	var head struct{ ID string }
	require.NoError(t, json.Unmarshal(line, &head))
	assert.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, head.ID)
	assert.JSONEq(t, `{"version":"0.1.0","id":"`+head.ID+`","timestamp":"1970-01-01T00:00:00Z",
		"vcs":{"type":"git","revision":"c0ffee"},"tool":{"name":"trace","version":"1.2.3"},
		"files":[{"path":"a.go","conversations":[
			{"contributor":{"type":"ai","model_id":"anthropic/claude-sonnet-4-5"},"ranges":[{"start_line":1,"end_line":10},{"start_line":14,"end_line":16}],
			 "related":[{"type":"session","url":"urn:trace:session:claude-code:abc"}]},
			{"contributor":{"type":"human"},"ranges":[{"start_line":11,"end_line":13}]},
			{"contributor":{"type":"ai","model_id":"local"},"ranges":[{"start_line":17,"end_line":17}],
			 "related":[{"type":"session","url":"urn:trace:session:pi:x+y"}]}]}]}`, string(line))
	_, ok = export.AgentTrace(commitOf(record.File{Path: "deleted"}), "1.2.3")
	assert.False(t, ok)
}
