package agenttest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/trace/trace/tracecore/agent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s Suite) checkNoTranscript(t *testing.T) {
	session := agent.Session{ID: "unwritten", Transcript: filepath.Join(t.TempDir(), "unwritten.jsonl")}
	sources, err := s.Provider.Locate(session, homeEnv(t))
	require.NoError(t, err)
	assert.Empty(t, sources)
	entries, summary := Read(t, s.Provider, agent.Transcript{Session: session})
	assert.Empty(t, entries)
	assert.Empty(t, summary.Responses)
}

func (s Suite) checkSession(t *testing.T, session Session) {
	entries, summary := Read(t, s.Provider, session.Transcript)
	require.NotEmpty(t, entries)
	checkEntries(t, entries)
	checkSummary(t, entries, summary)
	if session.Tokens != nil {
		assert.Equal(t, session.Tokens, Tokens(summary))
	}
	if reader, ok := s.Provider.(agent.UsageReader); ok {
		responses, err := reader.Usage(t.Context(), session.Transcript)
		require.NoError(t, err)
		own := slices.DeleteFunc(responses, func(r agent.Response) bool { return r.Copied })
		assert.Equal(t, Tokens(summary), Tokens(agent.Summary{Responses: own}), "Usage must count what Read counts")
	}
	if session.Tools != nil {
		assert.Equal(t, session.Tools, summary.Tools)
	}

	t.Run("copy", func(t *testing.T) {
		again, same := Read(t, s.Provider, copyOf(t, session.Transcript, ""))
		assert.Equal(t, entries, again, "our copy reads like the agent's own files")
		assert.Equal(t, summary, same)
	})
	t.Run("torn", func(t *testing.T) {
		torn, after := Read(t, s.Provider, copyOf(t, session.Transcript, "\n{\"type\":\"from-the-future\"}\n{\"type\":\"us"))
		checkEntries(t, torn)
		assert.GreaterOrEqual(t, len(torn), len(entries))
		assert.Equal(t, summary.Responses, after.Responses)
	})
	t.Run("stop", func(t *testing.T) { s.checkStopping(t, session.Transcript) })
	t.Run("schema", func(t *testing.T) { checkSchema(t, entries) })
	if lister, lists := s.Provider.(agent.CallLister); lists {
		t.Run("calls", func(t *testing.T) { checkCalls(t, lister, session.Transcript, entries, summary) })
	}
}

// copyOf copies the sources under their names, and adds a tail to those that are JSON Lines.
func copyOf(t *testing.T, transcript agent.Transcript, tail string) agent.Transcript {
	dir := t.TempDir()
	copied := agent.Transcript{Session: transcript.Session}
	for _, source := range transcript.Sources {
		require.True(t, filepath.IsLocal(source.Name), source.Name)
		data, err := os.ReadFile(source.Path)
		require.NoError(t, err)
		if strings.HasSuffix(source.Name, ".jsonl") {
			data = append(data, tail...)
		}
		copied.Sources = append(copied.Sources, agent.Source{Name: source.Name, Path: Write(t, dir, source.Name, string(data))})
	}
	return copied
}

func checkEntries(t *testing.T, entries []agent.Entry) {
	var streams []string
	for _, entry := range entries {
		require.True(t, json.Valid(entry.JSON) && entry.JSON[0] == '{' && !bytes.Contains(entry.JSON, []byte("\n")), "not one object on one line: %s", entry.JSON)
		if len(streams) == 0 || streams[len(streams)-1] != entry.Stream {
			require.NotContains(t, streams, entry.Stream, "streams come one after the other")
			streams = append(streams, entry.Stream)
		}
	}
	require.LessOrEqual(t, slices.Index(streams, agent.MainStream), 0, "the main stream comes first")
}

func checkSummary(t *testing.T, entries []agent.Entry, summary agent.Summary) {
	assert.Positive(t, summary.AssistantMessages)
	assert.False(t, summary.Ended.Before(summary.Started))
	streams := []string{agent.MainStream}
	for _, subagent := range summary.Subagents {
		streams = append(streams, subagent.ID)
	}
	for _, entry := range entries {
		require.Contains(t, streams, entry.Stream)
	}
	for _, response := range summary.Responses {
		assert.Contains(t, streams, response.Stream)
		n := response.Tokens
		assert.GreaterOrEqual(t, min(n.Input, n.Output, n.CacheRead, n.CacheWrite, n.CacheWrite1h), int64(0))
	}
	for _, path := range summary.Files {
		assert.True(t, filepath.IsAbs(path), path)
	}
	for _, skill := range summary.Skills {
		assert.True(t, skill.Name != "" && filepath.IsAbs(skill.Dir), "%+v", skill)
	}
	for _, warning := range summary.Warnings {
		assert.NotRegexp(t, `(^|\s)/\w`, warning, "a warning holds no local path")
	}
}

func (s Suite) checkStopping(t *testing.T, transcript agent.Transcript) {
	stop := errors.New("stop")
	calls := 0
	_, err := s.Provider.Read(t.Context(), transcript, func(agent.Entry) error { calls++; return stop })
	require.ErrorIs(t, err, stop)
	assert.Equal(t, 1, calls)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = s.Provider.Read(ctx, transcript, func(agent.Entry) error { return nil })
	assert.ErrorIs(t, err, context.Canceled)
}

func checkSchema(t *testing.T, entries []agent.Entry) {
	path := Shared(t, "facts/schemas/ai-coding-session.strict-transcript.schema.json")
	schema, err := jsonschema.NewCompiler().Compile(path + "#/definitions/transcriptEntry")
	require.NoError(t, err)
	for _, entry := range entries {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(entry.JSON))
		require.NoError(t, err)
		require.NoError(t, schema.Validate(value), "%.500s", entry.JSON)
	}
}

// Messages returns the entries of a stream that are messages.
func Messages(entries []agent.Entry, stream string) []agent.Message {
	var messages []agent.Message
	for _, entry := range entries {
		var m agent.Message
		if entry.Stream == stream && json.Unmarshal(entry.JSON, &m) == nil && (m.Type == agent.User || m.Type == agent.Assistant) {
			messages = append(messages, m)
		}
	}
	return messages
}

// Prompts returns what a person typed in the main stream.
func Prompts(entries []agent.Entry) []string {
	var prompts []string
	for _, m := range Messages(entries, agent.MainStream) {
		if text := m.Body.Content.Text(); m.Type == agent.User && !m.IsMeta && text != "" {
			prompts = append(prompts, text)
		}
	}
	return prompts
}

func checkCalls(t *testing.T, lister agent.CallLister, transcript agent.Transcript, entries []agent.Entry, summary agent.Summary) {
	var used []string
	for _, subagent := range append(slices.Clone(summary.Subagents), agent.Subagent{ID: agent.MainStream}) {
		for _, m := range Messages(entries, subagent.ID) {
			for _, block := range m.Body.Content {
				used = append(used, block.ID)
			}
		}
	}
	calls, err := lister.Calls(transcript, time.Time{})
	require.NoError(t, err)
	for _, call := range calls {
		assert.True(t, call.Writes(), "%s cannot write", call.Tool)
		assert.NotEmpty(t, call.ID)
		assert.True(t, slices.Contains(used, call.ID), "no tool_use block has the id %q", call.ID)
	}
	calls, err = lister.Calls(transcript, summary.Ended.Add(time.Hour))
	require.NoError(t, err)
	assert.Empty(t, calls)
}

// FuzzRead checks that no content of the named source crashes the provider, fails the reading or gives a broken entry.
func FuzzRead(f *testing.F, provider agent.Provider, sourceName string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		transcript := agent.Transcript{Sources: []agent.Source{{Name: sourceName, Path: Write(t, t.TempDir(), sourceName, string(content))}}}
		entries, _ := Read(t, provider, transcript)
		checkEntries(t, entries)
		if lister, lists := provider.(agent.CallLister); lists {
			_, err := lister.Calls(transcript, time.Time{})
			require.NoError(t, err)
		}
	})
}

// BenchmarkRead reads a transcript made of a file repeated to 20 MB, with
// idPrefix made unique in each copy. It reports the time as a multiple of what
// encoding/json takes only to validate the same lines.
func BenchmarkRead(b *testing.B, provider agent.Provider, path, idPrefix string) {
	one := bytes.Join(Lines(b, path), []byte("\n"))
	var all []byte
	for i := 0; len(all) < 20<<20; i++ {
		unique, _ := json.Marshal(i)
		all = append(append(all, bytes.ReplaceAll(one, []byte(idPrefix), append([]byte(idPrefix), unique...))...), '\n')
	}
	transcript := Locate(b, provider, Write(b, b.TempDir(), filepath.Base(path), string(all)))
	began := time.Now()
	for line := range bytes.Lines(all) {
		json.Valid(line)
	}
	baseline := time.Since(began)
	b.SetBytes(int64(len(all)))
	for b.Loop() {
		_, err := provider.Read(b.Context(), transcript, func(agent.Entry) error { return nil })
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(baseline), "x-json.Valid")
}
