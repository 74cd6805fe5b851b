package isolate

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLoopbackMayBeUp(t *testing.T) {
	t.Parallel()
	loopback := net.Interface{Name: "lo", Flags: net.FlagUp | net.FlagLoopback}

	assert.NoError(t, onlyLoopback([]net.Interface{loopback, {Name: "tunl0"}}))
	assert.ErrorContains(t, onlyLoopback([]net.Interface{loopback, {Name: "eth0", Flags: net.FlagUp}}), "eth0")
}
