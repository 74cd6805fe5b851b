package hook

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPayloadIsTakenOnceForEachTimeThatItIsSent(t *testing.T) {
	t.Parallel()
	var unpaired []string
	var echoes []bool
	// Both hooks, in either order, then the user's alone with the same payload.
	for _, fromUser := range []bool{true, false, false, true, true, true} {
		var echo bool
		unpaired, echo = pair(unpaired, []byte("same"), fromUser)
		echoes = append(echoes, echo)
	}
	assert.Equal(t, []bool{false, true, false, true, false, false}, echoes)
	for i := range 2 * maxUnpaired {
		unpaired, _ = pair(unpaired, []byte{byte(i)}, true)
	}
	assert.Len(t, unpaired, maxUnpaired)
}
