//go:build linux

// Package platforms runs the tools on imitations of macOS and Windows.
package platforms

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

func code(tag string) string {
	return fmt.Sprintf("%[1]s_a = load(1)\n%[1]s_b = load(2)\n%[1]s_c = load(3)\n", tag)
}

// owners returns the owner of each run of lines.
func owners(w tools.World, name string) string {
	var blame struct{ Ranges []struct{ Owner string } }
	require.NoError(w.T, json.Unmarshal([]byte(w.Must("trace", "blame", "--json", name).Stdout), &blame))
	var kinds []string
	for _, r := range blame.Ranges {
		kinds = append(kinds, r.Owner)
	}
	return strings.Join(kinds, " ")
}

func build(t testing.TB, system, output string, packages ...string) {
	cmd := exec.Command("go", append([]string{"build", "-o", output}, packages...)...)
	cmd.Env = append(os.Environ(), "GOOS="+system)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
