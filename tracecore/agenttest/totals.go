package agenttest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Totals returns the true totals of the recordings in a folder, from its expected.json.
func Totals(t testing.TB, dir string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	require.NoError(t, err)
	return gjson.ParseBytes(data)
}
