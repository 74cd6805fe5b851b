package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

func TestUnlistedKeepsEveryValueOfTheInput(t *testing.T) {
	t.Parallel()
	var call agent.Call
	native.Unlisted(&call, gjson.Parse(`{"path":"a.py","edits":[{"new":"x = 1\n","line":7}],"note":null}`))
	assert.Equal(t, agent.Call{MayWrite: true, Input: []string{"a.py", "x = 1\n", "7"}}, call)
}
