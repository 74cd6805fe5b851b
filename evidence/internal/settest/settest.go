// Package settest builds session streams and sets for this module's tests.
package settest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/stream"
)

// Stream returns a whole session, with one more message of the given text.
func Stream(t testing.TB, id, text string, stamped bool) *bytes.Buffer {
	var out bytes.Buffer
	w := stream.NewWriter(&out)
	at := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	skill := func(path string) stream.Material {
		return stream.Material{ID: "spec-2", Kind: "skill", Title: "Deploy", CapturedAt: at, Skill: &stream.SkillCounts{Source: "project", ByModel: 2, ByUser: 1},
			Files: []stream.MaterialFile{{Path: path, Text: "in " + path, Executable: path == "run.sh"}}}
	}
	end := stream.End{}
	if stamped {
		end.Redaction = &stream.Redaction{}
	}
	for _, err := range []error{
		w.Header("claude-code", id),
		w.Write(stream.MaterialType, stream.Material{ID: "spec-1", Kind: "ticket", Title: `Add "a", b`, Description: strings.Repeat("é", 400), CapturedAt: at,
			Files: []stream.MaterialFile{{Path: "My Ticket.md", Text: "the ticket"}}}),
		w.Entry("main", []byte(`{"message":{"content":[{"type":"chainloop.replaced","material":"spec-1"}]}}`)),
		w.Entry("child", []byte(`{"n":1}`)),
		w.Entry("main", []byte(`{"message":{"content":"`+text+`"}}`)),
		w.Write(stream.MaterialType, skill("run.sh")), w.Write(stream.MaterialType, skill("SKILL.md")),
		w.Write(stream.SummaryType, stream.Summary{SchemaVersion: "v1", Agent: stream.Agent{Name: "claude-code"}, Session: stream.Session{ID: id, Mode: "coding", StartedAt: at}}),
		w.Write(stream.GitType, stream.Git{Branch: "old", Repository: "old", Head: &stream.Commit{ID: strings.Repeat("a", 40)}}),
		w.Write(stream.GitType, stream.Git{Branch: "main", Head: &stream.Commit{ID: strings.Repeat("b", 64)}}),
		w.Write(stream.ChangesType, stream.Changes{Commits: []stream.CommitRef{{ID: "c1", Subject: "One"}, {ID: "c2", Subject: "Two"}},
			Code: stream.CodeChanges{Files: []stream.FileChange{{Path: "a", Status: "created", Ranges: []stream.LineRange{{Start: 1, End: 2, Attribution: "ai"}, {Start: 3, End: 3, Attribution: "human"}}}}}}),
		w.Write("from-the-future", struct{}{}),
		w.Write(stream.EndType, end),
	} {
		require.NoError(t, err)
	}
	return &out
}

// Validate checks a document against one of Chainloop's schemas, in a subtest that skips without it.
func Validate(t *testing.T, checkout, schemaName string, document []byte) {
	t.Run(schemaName, func(t *testing.T) { validate(t, checkout, schemaName, document) })
}

func validate(t *testing.T, checkout, schemaName string, document []byte) {
	path, err := filepath.Abs(filepath.Join(checkout, "..", "shared", "facts", "schemas", schemaName))
	require.NoError(t, err)
	if _, err := os.Stat(path); err != nil {
		t.Skip("Chainloop's schemas are not beside the checkout")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	require.NoError(t, err)
	var envelope struct{ Data any }
	require.NoError(t, json.Unmarshal(document, &envelope))
	require.NoError(t, schema.Validate(envelope.Data))
}
