package agenttest

import (
	"strings"
	"testing"

	"github.com/trace/trace/tracecore/agent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s Suite) checkUserSettings(t *testing.T, configurer agent.UserConfigurer) {
	env := homeEnv(t)
	dir, file := configurer.UserSettings(agent.Options{}, env)
	assert.True(t, strings.HasPrefix(dir, env.Home()), dir)
	added, err := file.Add(nil)
	require.NoError(t, err)
	assert.Regexp(t, "trace-hook.{1,3}"+s.Provider.Info().Name+".{1,3}"+agent.UserFlag, string(added))
	removed, err := file.Remove(added)
	require.NoError(t, err)
	assert.Nil(t, removed)
}
