package stream_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/stream"
)

// pass copies a stream, and returns its entries.
func pass(input string) (output string, entries []stream.Entry, err error) {
	var out bytes.Buffer
	writer := stream.NewWriter(&out)
	reader, err := stream.NewReader(strings.NewReader(input))
	for err == nil {
		var record stream.Record
		if record, err = reader.Next(); errors.Is(err, io.EOF) {
			return out.String(), entries, nil
		}
		if record.Type == stream.EntryType {
			var entry stream.Entry
			entry, err = record.Entry()
			entries = append(entries, stream.Entry{Stream: entry.Stream, Entry: bytes.Clone(entry.Entry)})
		}
		err = errors.Join(err, writer.Copy(record))
	}
	return "", nil, err
}

func stored(t testing.TB) string {
	data, err := os.ReadFile("testdata/v1.jsonl")
	require.NoError(t, err)
	return string(data)
}

func TestVersion1(t *testing.T) {
	t.Parallel()
	good := stored(t)
	output, entries, err := pass(good)
	require.NoError(t, err)
	assert.Equal(t, good, output)
	assert.Len(t, entries, 1)
	for want, input := range map[string]string{
		"input is empty": "", "not a session stream": "{}", "no end record": good[:strings.Index(good, `{"type":"end"`)], "follows its end": good + good,
		"has version 2": strings.Replace(good, `"version":1`, `"version":2`, 1), "bad entry": strings.Replace(good, "]}}}", "]}}", 1),
	} {
		_, _, err := pass(input)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnOddStreamNameSurvives(t *testing.T) {
	t.Parallel()
	const name = `a","entry":\`
	var out bytes.Buffer
	w := stream.NewWriter(&out)
	require.NoError(t, errors.Join(w.Header("pi", "s"), w.Entry(name, []byte(`{}`)), w.Write(stream.EndType, stream.End{})))
	_, entries, err := pass(out.String())
	require.NoError(t, err)
	assert.Equal(t, []stream.Entry{{Stream: name, Entry: []byte(`{}`)}}, entries)
}

func TestDescribeGit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Git("remote", "add", "origin", "https://someone@example.com/a.git")
	id := repo.Commit("First")
	record, err := stream.DescribeGit(t.Context(), repo.Runner(), "HEAD")
	require.NoError(t, err)
	assert.Equal(t, []string{"https://example.com/a.git", "main", id}, []string{record.Repository, record.Branch, record.Head.ID})
	_, err = stream.DescribeGit(t.Context(), repo.Runner(), "missing")
	assert.ErrorContains(t, err, "not a commit")
}

func FuzzReader(f *testing.F) {
	f.Add(stored(f))
	f.Fuzz(func(t *testing.T, input string) {
		_, entries, _ := pass(input)
		for _, entry := range entries {
			assert.True(t, entry.Entry == nil || json.Valid(entry.Entry))
		}
	})
}
