package model_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const withTools = `"model": "m", "tools": [{"name": "run"}]`

func start(t *testing.T) *model.Server {
	server := model.Start(func(step model.Step, _ model.Request) []model.Call {
		if step.Kind == model.TextStep {
			return nil
		}
		return []model.Call{{Name: string(step.Kind), Input: map[string]any{"text": step.Text}}}
	})
	t.Cleanup(server.Close)
	return server
}

func ask(t *testing.T, url, fields, prompt string) string {
	response, err := http.Post(url, "application/json", strings.NewReader(`{`+fields+`, "prompt": "`+prompt+`"}`))
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestEachAPIPlaysTheScript(t *testing.T) {
	t.Parallel()
	for path, firstUsage := range map[string]string{
		"/v1/messages":                           `"input_tokens":101`,
		"/v1/responses":                          `"input_tokens":2418`,
		"/v1/chat/completions":                   `"prompt_tokens":2111`,
		"/v1beta/models/m:streamGenerateContent": `"promptTokenCount":2111`,
	} {
		server := start(t)
		marker := server.Load(model.Shell("make"), model.Text("Built."))

		first := ask(t, server.URL+path, withTools, marker)
		for _, part := range []string{model.Thought, "make", firstUsage} {
			assert.Contains(t, first, part, path)
		}
		assert.False(t, server.Played())
		assert.Contains(t, ask(t, server.URL+path, withTools, marker), "Built.", path)
		assert.True(t, server.Played())
		assert.Equal(t, 101+102, model.Total(server.Requests()).Input)
	}
}

func TestATitleTakesNoStepAndNoTokens(t *testing.T) {
	t.Parallel()
	server := start(t)
	marker := server.Load(model.Shell("make"))

	assert.NotContains(t, ask(t, server.URL+"/v1/messages", `"model": "m"`, marker), "make")
	assert.NotContains(t, ask(t, server.URL+"/v1/responses", withTools+`, "text": {"format": {}}`, marker), "make")
	assert.Zero(t, model.Total(server.Requests()))
	assert.Contains(t, ask(t, server.URL+"/v1/messages", withTools, marker), "make")
}

func TestASubagentHasItsOwnScript(t *testing.T) {
	t.Parallel()
	server := start(t)
	url, acted := server.URL+"/v1/messages", false
	marker := server.Load(model.Subagent(model.Shell("inner")), model.Meanwhile(func() { acted = true }), model.Shell("outer"))

	ask(t, url, withTools, marker)
	task := server.Requests()[0].Call.Input["text"].(string)
	assert.Contains(t, ask(t, url, withTools, task), "inner")
	assert.True(t, server.Requests()[1].Subagent)
	assert.False(t, acted)
	assert.Contains(t, ask(t, url, withTools, marker+task), "outer")
	assert.Len(t, server.Requests(), 3)
	assert.True(t, acted)
}
