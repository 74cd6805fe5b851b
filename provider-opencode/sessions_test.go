package opencode_test

import (
	"testing"

	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSessionsComeFromTheDatabase(t *testing.T) {
	home := t.TempDir()
	list := func(version, script string) ([]agent.Session, error) {
		return opencode.New().(agent.SessionLister).Sessions(t.Context(), standIn(t, version, script).With("HOME="+home))
	}
	sessions, err := list("1.19.5", "exit 1")
	require.NoError(t, err, "without a database, the program is not started")
	assert.Empty(t, sessions)

	agenttest.Write(t, home, ".local/share/opencode/opencode.db", "")
	sessions, err = list("1.19.5", `echo '[{"id":"ses_1","directory":"/p"},{"id":"--flag"}]'`)
	require.NoError(t, err)
	assert.Equal(t, []agent.Session{{ID: "ses_1", Agent: "opencode", Home: "/p"}}, sessions)
	_, err = list("1.19.5", `echo '[{"id":'`)
	require.ErrorContains(t, err, "cut short")
	_, err = list("opencode v2.2.5", "")
	assert.ErrorContains(t, err, "left out")
}
