package intake

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzItems(f *testing.F) {
	f.Add([]byte("\xff\xfe[\x00{\x00}\x00]\x00"))
	f.Add([]byte(`{"lessons":{"a":{"message":"m","pathRegexSources":[{"source":"a"}]},"b":7}}`))
	f.Add([]byte("{}\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		items, _ := Items(data)
		for _, item := range items {
			assert.True(t, len(item.Faults) > 0 || len(item.Lesson.Broken()) == 0, "what is accepted can be served")
		}
	})
}
