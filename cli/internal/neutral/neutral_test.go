package neutral

import (
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
)

// with completes an event. A member that is given again replaces the usual one.
func with(members string) string {
	return `{"version":1,"agent":"mine","session":"s","cwd":"/p",` + members + "}"
}

func TestTheSchemaAndTheHookAgree(t *testing.T) {
	t.Parallel()
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/event.schema.json")
	require.NoError(t, err)
	const start = `"event":"tool-start","call":`
	for members, reason := range map[string]string{
		`"event":"session-start","later":true`:                              "",
		`"event":"usage","usage":{"input":1}`:                               "",
		start + `{"id":"1","kind":"write","path":"a","content":""}`:         "",
		start + `{"id":"1","kind":"edit","path":"a","edits":[{"new":"x"}]}`: "",
		start + `{"id":"1","kind":"other","input":[1]}`:                     "",
		`"event":"turn-end","version":0`:                                    `"version" must be 1`,
		`"event":"turn-end","agent":"My Agent"`:                             "lower-case",
		`"event":"turn-end","agent":"a/b"`:                                  "lower-case",
		`"event":"turn-end","session":""`:                                   `"session" is missing`,
		`"event":"turn-end","session":7`:                                    `"session" cannot be the JSON number`,
		`"event":"turn-end","cwd":"here"`:                                   "absolute",
		`"event":"stop"`:                                                    "use one of session-start",
		`"event":"prompt"`:                                                  `needs "text"`,
		`"event":"usage"`:                                                   `needs "usage"`,
		`"event":"usage","usage":{"input":-1}`:                              `"usage.input"`,
		`"event":"usage","usage":{"cost_usd":-1}`:                           "negative",
		`"event":"tool-end"`:                                                `needs "call"`,
		start + `{"kind":"read"}`:                                           `"call.id"`,
		start + `{"id":"1","kind":"bash"}`:                                  "use one of write",
		start + `{"id":"1","kind":"write","path":"a"}`:                      `"call.content"`,
		start + `{"id":"1","kind":"edit","path":"a","edits":[]}`:            `"call.edits"`,
		start + `{"id":"1","kind":"delete"}`:                                `"call.path"`,
		start + `{"id":"1","kind":"shell"}`:                                 `"call.command"`,
	} {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(with(members)))
		require.NoError(t, err)
		assert.Equal(t, reason == "", schema.Validate(value) == nil, "the schema on %s", members)
		_, err = Sender([]byte(with(members)), time.Time{})
		if reason == "" {
			assert.NoError(t, err, members)
		} else {
			assert.ErrorContains(t, err, reason, members)
		}
	}
}

func TestALaterVersionAsksForAnUpgrade(t *testing.T) {
	t.Parallel()
	_, err := Sender([]byte(`{"version":2,"session":{}}`), time.Time{})
	assert.ErrorContains(t, err, "upgrade Trace")
}

// The fixture is also the stored form of version 1.
func TestKeptEventsAreTheConversation(t *testing.T) {
	t.Parallel()
	const path = "testdata/kept-v1.jsonl"
	var kinds []agent.EventKind
	for _, line := range agenttest.Lines(t, path) {
		event, err := New("mine").Decode(line, nil)
		require.NoError(t, err)
		assert.JSONEq(t, string(line), string(event.Keep[0]))
		kinds = append(kinds, event.Kind)
	}
	assert.Equal(t, []agent.EventKind{
		agent.SessionStart, agent.Prompt, agent.BeforeTool, agent.Update, agent.AfterTool, agent.Update,
		agent.SubagentEnd, agent.AfterTool, agent.Update, agent.TurnEnd, agent.SessionEnd,
	}, kinds)

	entries, summary := agenttest.Read(t, New("mine"), agent.Transcript{Sources: []agent.Source{{Name: agent.KeptSource, Path: path}}})
	assert.Equal(t, []string{"Greet"}, agenttest.Prompts(entries))
	assert.Equal(t, map[string]int{"Edit": 1, "Bash": 1}, summary.Tools)
	assert.Equal(t, []agent.Subagent{{ID: "helper"}}, summary.Subagents)
	assert.Equal(t, []string{"/p/a"}, summary.Files)
	assert.Equal(t, map[string]agent.Tokens{"big": {Input: 10, Output: 2, CacheRead: 5}, "small": {Input: 1, Output: 1}}, agenttest.Tokens(summary))
	assert.Len(t, agenttest.Messages(entries, "helper"), 3, "its task, and a call whose start was missed")
}
