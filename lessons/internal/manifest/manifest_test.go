package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/internal/settings"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"version":1,"config":{"minPriority":2},"lessons":{"b":{"type":"guard","commandRegexSources":[{"source":"a<b","flags":"i"}],"future":1},"a":{}}}`))
	f.Add([]byte("\xef\xbb\xbf" + `{"lessons":{"bad":{"priority":"high"},"":null,"bad":7}}`))
	f.Add([]byte(`{"version":2,"config":{"minPriority":2}}`))
	f.Add([]byte(`{"lessons":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Decode(data)
		if err != nil {
			assert.Equal(t, Manifest{Config: settings.Defaults()}, m)
			return
		}
		encoded, err := m.Encode()
		require.NoError(t, err)
		again, err := Decode(encoded)
		require.NoError(t, err)
		require.Len(t, again.Lessons, len(m.Lessons))
		for i, entry := range m.Lessons {
			assert.True(t, entry.Fault == nil || entry.Disabled, "an entry that did not decode is served")
			assert.NotEmpty(t, entry.Text())
			for _, e := range []*Entry{&m.Lessons[i], &again.Lessons[i]} {
				e.raw, e.Fault = nil, nil // These follow the indentation.
			}
		}
		assert.Equal(t, m, again)
	})
}
