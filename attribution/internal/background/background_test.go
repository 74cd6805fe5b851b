package background

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWorkStartsUnaskedAndItsPanicGoesToTheCaller(t *testing.T) {
	t.Parallel()
	started := make(chan struct{})
	result := Start(func() int {
		close(started)
		panic("broken")
	})
	<-started
	assert.PanicsWithValue(t, "broken", func() { result() })
	assert.Equal(t, 2, Start(func() int { return 2 })())
}
