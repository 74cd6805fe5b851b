package hook

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPayloadIsReadWholeUpToTheLimit(t *testing.T) {
	data := bytes.Repeat([]byte("1234567"), maxPayload/7+1)
	for _, size := range []int{0, usualPayload - 1, usualPayload, usualPayload + 1, maxPayload} {
		got, err := readPayload(bytes.NewReader(data[:size]))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(data[:size], got), "%d bytes", size)
	}
	_, err := readPayload(bytes.NewReader(data[:maxPayload+1]))
	assert.ErrorContains(t, err, "larger than 64 MiB")
}
