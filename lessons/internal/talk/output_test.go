package talk

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUnwrap(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`{"stdout":"a","stderr":"b","exitCode":0}`:                                                           "a\nb",
		`{"output":"a","metadata":{"exit_code":0}}`:                                                          "a",
		"Exit code: 0\nWall time: 1 seconds\nOutput:\na\n":                                                   "a",
		"<untrusted_context>\nOutput: a\nProcess Group PGID: 14519\n</untrusted_context>":                    "a",
		"Command: echo Output: a\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)": "a",
	} {
		output, failed := Unwrap(result)
		assert.Equal(t, want, output)
		assert.False(t, failed)
	}
	for _, own := range []string{`{"output":"a","error":"b"}`, "{torn", "error\nOutput: a", "Exit code: 1"} {
		output, _ := Unwrap(own)
		assert.Equal(t, own, output)
	}
	for _, result := range []string{`{"output":"a","exitCode":2}`, "Output: a\nExit Code: 1", "Chunk ID: 1\nProcess exited with code 2\nOutput:\na"} {
		_, failed := Unwrap(result)
		assert.True(t, failed, result)
	}
}
