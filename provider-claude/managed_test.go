package claude

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

func TestManagedSettingsThatSwitchHooksOff(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(name, content string) []agent.Problem {
		require.NoError(t, files.WriteAtomic(filepath.Join(dir, name), []byte(content), files.PrivateFile))
		return managedProblems(dir)
	}
	assert.Empty(t, managedProblems(dir))
	assert.Contains(t, write("managed-settings.json", "\ufeff{\"allowManagedHooksOnly\": true}\r\n")[0].Cause, "allowManagedHooksOnly")
	ours, err := New().Settings(agent.Options{})[0].Add(nil)
	require.NoError(t, err)
	assert.Empty(t, write("managed-settings.d/10-trace.json", string(ours)))
	assert.Contains(t, write("managed-settings.d/20-off.json", `{"disableAllHooks": true}`)[0].Cause, "20-off.json")
	assert.Empty(t, write("managed-settings.d/30-on.json", `{"disableAllHooks": false}`))
}
