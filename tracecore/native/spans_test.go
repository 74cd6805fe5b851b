package native_test

import (
	"strings"
	"testing"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestSpansReadTheirRecordsAgain(t *testing.T) {
	t.Parallel()
	long := `{"n":"` + strings.Repeat("x", 600<<10) + `"}`
	file := strings.NewReader("\ufeff{\"n\":1}\r\n\n{torn\n" + long + "\n  {\"n\":3}")
	var summary agent.Summary
	var spans []native.Span
	require.NoError(t, native.Index(t.Context(), file, "log", &summary, func(span native.Span, _ gjson.Result) { spans = append(spans, span) }))

	var again []string
	for _, span := range spans {
		record, err := span.Read()
		require.NoError(t, err)
		again = append(again, record.Raw)
	}
	assert.Equal(t, []string{`{"n":1}`, long, `{"n":3}`}, again)
	assert.Len(t, summary.Warnings, 1)
	_, err := native.Span{File: file, End: file.Size() + 1}.Read()
	assert.Error(t, err)
}

func TestOneLineKeepsStrings(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `{"a":["x  y\n"]}`, native.OneLine("{\r\n \"a\": [ \"x  y\\n\" ]\n}"))
}

func TestMainModelIgnoresSubagentsAndUnnamedModels(t *testing.T) {
	t.Parallel()
	main, child := agent.MainStream, "child"
	assert.Equal(t, "b", native.MainModel([]agent.Response{
		{Stream: main, Model: "a"}, {Stream: main, Model: "b"}, {Stream: main, Model: "b"},
		{Stream: child, Model: "a"}, {Stream: child, Model: "a"}, {Stream: main}, {Stream: main}, {Stream: main},
	}))
}
