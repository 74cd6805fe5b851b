package hookfile

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheUsersCommandIsStillOurs(t *testing.T) {
	command := ForUser(Command("demo"), "demo")
	assert.Contains(t, command, "trace-hook demo --global ")
	assert.True(t, Runs(command, "demo"))
}

func TestTheLongestEntryDecidesTrust(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "trust.json")
	rules := fmt.Sprintf(`{%q: "TRUST_PARENT", %q: "DO_NOT_TRUST"}`, filepath.Join(dir, "a"), filepath.Join(dir, "other"))
	require.NoError(t, os.WriteFile(file, []byte(rules), 0o600))
	assert.True(t, TrustsFolder(file, filepath.Join(dir, "b")))
	assert.False(t, TrustsFolder(file, filepath.Join(dir, "other", "below")))
	assert.False(t, TrustsFolder(file, t.TempDir()))
}
