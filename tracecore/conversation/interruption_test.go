package conversation

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnInterruptionIsTheAgentsOwnMark(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]bool{
		`{"type":"user","message":{"content":"[Request interrupted by user for tool use]"}}`:         true,
		`{"type":"user","isMeta":true,"message":{"content":"<turn_aborted>Stopped</turn_aborted>"}}`: true,
		`{"type":"user","message":{"content":"Why does it say [Request interrupted by user]?"}}`:     false,
		`{"type":"assistant","message":{"content":"[Request interrupted by user]"}}`:                 false,
	} {
		m, _ := Decode("main", []byte(entry))
		assert.Equal(t, want, m.Interruption(), entry)
	}
}
