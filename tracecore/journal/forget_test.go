package journal

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestForgetLeavesWhatOtherFactsNeed(t *testing.T) {
	t.Parallel()
	j := Journal{Dir: t.TempDir()}
	var large []byte
	for n := range 9000 {
		large = fmt.Appendf(large, "line %d\n", n)
	}
	save := func(text string) Content {
		name, err := j.Save([]byte(text))
		require.NoError(t, err)
		return name
	}
	shared := save("shared")
	kept := save(string(large))
	sizeBefore := j.size(t)
	require.NoError(t, j.Append(Fact{Session: "other", Changes: []Change{{Before: shared, After: kept}}}))
	require.NoError(t, j.Append(Fact{
		Session: "gone", Sources: []Source{{Content: save("a command")}},
		Changes: []Change{{Before: shared, After: save(string(large) + "secret\n")}, {Before: Unread}},
	}))

	require.NoError(t, j.Forget(func(f Fact) bool { return f.Session == "gone" }))
	assert.Equal(t, sizeBefore, j.size(t))
	data, err := j.Load(kept)
	require.NoError(t, err)
	assert.Equal(t, large, data)
}
