package opencode_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agenttest"
)

func TestACommandThatExitsWithAnErrorHasFailed(t *testing.T) {
	t.Parallel()
	for status, failed := range map[string]bool{"0": false, "2": true} {
		part := `{"type":"tool","tool":"bash","callID":"c","state":{"status":"completed","input":{"command":"make"},"output":"x","metadata":{"exit":` + status + `}}}`
		entries, _ := agenttest.Read(t, opencode.New(), kept(t, "r", `{"session":"r","message":{"info":{"id":"1","role":"assistant"},"parts":[`+part+`]}}`))
		messages := agenttest.Messages(entries, "main")
		assert.Equal(t, failed, messages[len(messages)-1].Body.Content[0].IsError)
	}
}
